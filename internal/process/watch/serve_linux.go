//go:build amd64 || arm64

package watch

import (
	"errors"
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"

	"tend/internal/process/thread"
)

// notification is struct seccomp_notif.
type notification struct {
	id           uint64
	pid          uint32
	_            uint32
	number       uint32
	architecture uint32
	_            uint64
	arguments    [6]uint64
}

// response is struct seccomp_notif_resp.
type response struct {
	id    uint64
	_     int64
	errno int32
	flags uint32
}

// Start calls start, which must start the command, on a thread under the filter.
// disposable says that the calling thread ends afterwards, and may be that one.
func (t *Tree) Start(start func() error, disposable bool) error {
	if !disposable {
		return thread.Disposable(func() error { return t.Start(start, true) })
	}
	listener, err := install(t.outward)
	if err != nil {
		return fmt.Errorf("it could not be watched: %w", err)
	}
	// Since Linux 6.6, the two sides can take turns on one processor, which is several times quicker.
	_ = unix.IoctlSetInt(listener, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	t.listener = listener
	t.started.Store(true)
	go t.serve()
	return start()
}

// Running reports whether any process of the tree is left.
func (t *Tree) Running() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.started.Load() && t.listener >= 0 && poll(t.listener, 0)&unix.POLLHUP == 0
}

func poll(listener, milliseconds int) int16 {
	for {
		waited := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}}
		if _, err := unix.Poll(waited, milliseconds); !errors.Is(err, unix.EINTR) {
			return waited[0].Revents
		}
	}
}

func (t *Tree) control(request uintptr, argument unsafe.Pointer) error {
	for {
		_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(t.listener), request, uintptr(argument))
		if errno == 0 {
			return nil
		}
		if errno != unix.EINTR {
			return errno
		}
	}
}

func (t *Tree) serve() {
	const forever = -1
	for poll(t.listener, forever)&(unix.POLLHUP|unix.POLLNVAL) == 0 {
		var n notification
		if t.control(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&n)) != nil {
			continue // the caller was killed
		}
		answer := response{id: n.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
		if t.handle(&n) != nil {
			answer = response{id: n.id, errno: -int32(unix.EPERM)}
		}
		_ = t.control(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&answer)) // as above
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	_ = unix.Close(t.listener)
	t.listener = -1
	close(t.done)
}

// waits reports whether the caller is still there, so that what was read under its number was its own.
func (t *Tree) waits(n *notification) bool {
	return t.control(unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&n.id)) == nil
}

// errUnreadable stands for a call whose arguments tend may not or cannot read.
var errUnreadable = errors.New("unreadable")

func (t *Tree) handle(n *notification) error {
	c := caller{pid: int(n.pid)}
	if n.architecture != architecture || n.number >= foreignCalls {
		return t.reportUnseen(n, c)
	}
	var change *Change
	var reach *Reach
	var err error
	if call, isFileCall := calls()[n.number]; isFileCall {
		change, err = c.change(call, n)
	} else {
		reach, err = t.reach(c, n)
	}
	switch {
	case errors.Is(err, unix.EPERM), errors.Is(err, errUnreadable):
		return t.reportUnseen(n, c)
	case change != nil && t.waits(n):
		return t.handler.Change(*change)
	case reach != nil && t.waits(n):
		reach.Program = c.name()
		return t.handler.Reach(*reach)
	}
	return nil // it changes nothing, or the kernel fails it for the reason that tend met
}

// reportUnseen tells the handler once, unless that fails the call.
func (t *Tree) reportUnseen(n *notification, c caller) error {
	if t.unseen || !t.waits(n) {
		return nil
	}
	err := t.handler.Reach(Reach{Kind: Unseen, Program: c.name(), Target: func() string { return "" }})
	t.unseen = err == nil
	return err
}
