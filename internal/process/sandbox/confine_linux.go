package sandbox

import (
	"fmt"
	"os"
	"os/exec"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"

	"tend/internal/process/thread"
)

// The versions of Landlock that first know each right.
const (
	sinceRefer    = 2
	sinceTruncate = 3
	sinceTCP      = 4
	sinceUDP      = 10
)

// devices are written to in ordinary work, and hold nothing that lasts.
var devices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/ptmx", "/dev/pts", "/dev/shm"}

func probe(offline bool) support {
	version, _ := ll.LandlockGetABIVersion() // below 1 if it fails
	return supportOf(version, offline)
}

func supportOf(version int, offline bool) support {
	if version < 1 {
		return support{missing: "this kernel has no Landlock, which needs Linux 5.13 with `landlock` in its lsm= list and a container that allows it"}
	}
	s := support{mechanism: fmt.Sprintf("Landlock (version %d)", version), network: version >= sinceTCP}
	if version < sinceRefer {
		s.gaps = append(s.gaps, "before Linux 5.19 they cannot link or rename a file into another folder")
	}
	if version < sinceTruncate {
		s.gaps = append(s.gaps, "before Linux 6.2 they can truncate any of the user's files")
	}
	if offline && s.network && version < sinceUDP {
		s.gaps = append(s.gaps, "this kernel cuts only TCP, not UDP")
	}
	return s
}

// confine starts the command from a thread that has restricted itself. A child
// inherits that, and the rest of tend does not.
func confine(_ *exec.Cmd, start func() error, writable []string, offline bool) error {
	ruleset, err := newRuleset(writable, offline)
	if err != nil {
		return fmt.Errorf("the sandbox could not be set up: %w", err)
	}
	defer unix.Close(ruleset)
	return thread.Disposable(func() error {
		if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
			return fmt.Errorf("the sandbox could not be entered: %w", err)
		}
		if err := ll.LandlockRestrictSelf(ruleset, 0); err != nil {
			return fmt.Errorf("the sandbox could not be entered: %w", err)
		}
		return start()
	})
}

func newRuleset(writable []string, offline bool) (int, error) {
	version, err := ll.LandlockGetABIVersion()
	if err != nil {
		return 0, err
	}
	var ofFiles, ofFolders landlock.AccessFSSet = ll.AccessFSWriteFile, ll.AccessFSRemoveDir | ll.AccessFSRemoveFile |
		ll.AccessFSMakeDir | ll.AccessFSMakeReg | ll.AccessFSMakeSock | ll.AccessFSMakeFifo | ll.AccessFSMakeSym
	if version >= sinceRefer {
		ofFolders |= ll.AccessFSRefer
	}
	if version >= sinceTruncate {
		ofFiles |= ll.AccessFSTruncate
	}
	// Device nodes are made nowhere: one would open a whole disk to writing.
	config := landlock.Config{HandledAccessFS: ofFiles | ofFolders | ll.AccessFSMakeBlock | ll.AccessFSMakeChar}
	if offline {
		config.HandledAccessNet = landlock.V4.HandledAccessNet
	}
	if offline && version >= sinceUDP {
		config.HandledAccessNet = landlock.V10.HandledAccessNet
	}
	var rules []landlock.Rule
	for _, path := range append(writable[:len(writable):len(writable)], devices...) {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			rules = append(rules, landlock.PathAccess(ofFiles|ofFolders, path).IgnoreIfMissing())
		} else if err == nil {
			rules = append(rules, landlock.PathAccess(ofFiles, path).IgnoreIfMissing())
		}
	}
	ruleset, _, err := config.NewRulesetFD(rules...)
	return ruleset, err
}
