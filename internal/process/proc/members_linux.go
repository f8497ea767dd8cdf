package proc

import (
	"bytes"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"sync"

	"golang.org/x/sys/unix"

	"tend/internal/base/procfs"
)

// A mark is a random, huge value of the limit on file locks. Linux has long
// ignored that limit, and every descendant inherits it, a daemon too.
const leastMark = 1 << 62

// marking is held while tend itself carries a mark, for a child to inherit.
var marking sync.Mutex

// startMarked returns the mark, or 0 if none could be set.
func startMarked(cmd *exec.Cmd) (uint64, error) {
	marking.Lock()
	defer marking.Unlock()
	var usual unix.Rlimit
	mark := leastMark + rand.Uint64N(leastMark)
	if unix.Getrlimit(unix.RLIMIT_LOCKS, &usual) != nil || unix.Setrlimit(unix.RLIMIT_LOCKS, &unix.Rlimit{Cur: mark, Max: usual.Max}) != nil {
		return 0, cmd.Start()
	}
	defer func() { _ = unix.Setrlimit(unix.RLIMIT_LOCKS, &usual) }()
	return mark, cmd.Start()
}

// markOf returns a process's mark, or 0.
func markOf(pid int) uint64 {
	var limit unix.Rlimit
	if unix.Prlimit(pid, unix.RLIMIT_LOCKS, nil, &limit) != nil || limit.Cur/leastMark != 1 {
		return 0
	}
	return limit.Cur
}

func processes() []int { return procfs.PIDs() }

// isZombie is true of what has ended and was not collected, as happens in a container without an init.
func isZombie(pid int) bool {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	return err != nil || bytes.HasPrefix(stat[bytes.LastIndexByte(stat, ')')+1:], []byte(" Z"))
}
