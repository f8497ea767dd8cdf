//go:build amd64 || arm64

package watch

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// caller is a thread that waits in a system call.
type caller struct{ pid int }

func (c caller) proc(name string) string { return "/proc/" + strconv.Itoa(c.pid) + "/" + name }

func (c caller) descriptor(fd uint64) string { return c.proc("fd/" + strconv.Itoa(int(int32(fd)))) }

func (c caller) name() string {
	name, _ := os.ReadFile(c.proc("comm"))
	return strings.TrimSpace(string(name))
}

func (c caller) read(address uint64, into []byte) (int, error) {
	local := []unix.Iovec{{Base: &into[0], Len: uint64(len(into))}}
	return unix.ProcessVMReadv(c.pid, local, []unix.RemoteIovec{{Base: uintptr(address), Len: len(into)}}, 0)
}

// readWords fills words from the caller's memory.
func (c caller) readWords(address uint64, words []uint64) error {
	data := make([]byte, 8*len(words))
	if _, err := c.read(address, data); err != nil {
		return err
	}
	_, err := binary.Decode(data, binary.NativeEndian, words)
	return err
}

func (c caller) readString(address uint64) (string, error) {
	// A piece never crosses a page, as the next one may not be mapped.
	const piece = 256
	var text []byte
	var buffer [piece]byte
	for len(text) < unix.PathMax {
		n, err := c.read(address, buffer[:piece-address%piece])
		if err != nil {
			return "", err
		}
		if end := bytes.IndexByte(buffer[:n], 0); end >= 0 {
			return string(append(text, buffer[:end]...)), nil
		}
		text = append(text, buffer[:n]...)
		address += uint64(n)
	}
	return "", unix.ENAMETOOLONG
}

// change returns what a call would change, or nil.
func (c caller) change(call fileCall, n *notification) (*Change, error) {
	if call.flags != none {
		flags := []uint64{n.arguments[call.flags]}
		if n.number == unix.SYS_OPENAT2 {
			if err := c.readWords(flags[0], flags); err != nil {
				return nil, err
			}
		}
		var changes bool
		call, changes = call.withFlags(flags[0])
		if !changes {
			return nil, nil
		}
	}
	change := &Change{Kind: call.kind}
	var err error
	change.Path, err = c.operand(call.file, n, call.follows)
	if call.kind == Link && errors.Is(err, errNameless) {
		change.Kind = Create
		change.Path, err = c.operand(call.to, n, false)
	} else if err == nil && call.kind >= Link {
		change.To, err = c.operand(call.to, n, false)
	}
	if err != nil {
		return nil, err
	}
	return change, nil
}

// errNameless stands for a pipe, a socket or a deleted file.
var errNameless = errors.New("it has no name")

func (c caller) operand(o operand, n *notification, follows bool) (string, error) {
	folder := c.proc("cwd")
	if o.folder != none && int32(n.arguments[o.folder]) != unix.AT_FDCWD {
		folder = c.descriptor(n.arguments[o.folder])
	}
	if o.path == none || n.arguments[o.path] == 0 {
		return nameOf(folder)
	}
	path, err := c.readString(n.arguments[o.path])
	if err != nil {
		return "", err
	}
	return c.resolve(folder, path, follows)
}

// resolve finds the name that a path stands for, which need not exist. folder is
// the link in /proc that a relative path starts from.
func (c caller) resolve(folder, path string, follows bool) (string, error) {
	const maxLinks = 40
	for range maxLinks {
		resolved, err := c.resolveFolder(folder, path)
		if err != nil || !follows && !strings.HasSuffix(path, "/") {
			return resolved, err
		}
		target, err := os.Readlink(resolved)
		if err != nil {
			return resolved, nil //nolint:nilerr // it is no link, or not there yet
		}
		if strings.HasPrefix(resolved, "/proc/") {
			return nameOf(resolved)
		}
		path = target
		if !filepath.IsAbs(target) {
			path = filepath.Dir(resolved) + "/" + target
		}
	}
	return "", unix.ELOOP
}

// resolveFolder resolves all but the last name of a path, in the caller's own view of the file system.
func (c caller) resolveFolder(folder, path string) (string, error) {
	if filepath.IsAbs(path) {
		folder = c.proc("root")
		// Followed by tend, these would lead to tend's own descriptors.
		for _, own := range [...][2]string{{"/proc/self/", ""}, {"/proc/thread-self/", ""}, {"/dev/fd/", "fd/"}} {
			if rest, ok := strings.CutPrefix(path, own[0]); ok {
				folder, path = "", c.proc(own[1]+rest)
			}
		}
	}
	above, name := filepath.Split(strings.TrimRight(path, "/"))
	if name == "." || name == ".." {
		above, name = above+name, ""
	}
	if above != "" {
		fd, err := unix.Open(folder+"/"+above, unix.O_PATH|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
		if err != nil {
			return "", err
		}
		defer unix.Close(fd)
		folder = "/proc/self/fd/" + strconv.Itoa(fd)
	}
	resolved, err := nameOf(folder)
	if err != nil || name == "" {
		return resolved, err
	}
	return strings.TrimSuffix(resolved, "/") + "/" + name, nil
}

// nameOf returns the path of what a link in /proc stands for.
func nameOf(link string) (string, error) {
	path, err := os.Readlink(link)
	switch {
	case errors.Is(err, unix.EACCES), errors.Is(err, unix.ENAMETOOLONG):
		return "", errUnreadable
	case err != nil:
		return "", err
	case !filepath.IsAbs(path):
		return "", errNameless
	case strings.HasSuffix(path, " (deleted)"):
		if _, err := os.Lstat(path); err != nil {
			return "", errNameless
		}
	}
	return path, nil
}
