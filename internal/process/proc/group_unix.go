//go:build unix

package proc

import (
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// group is a process and all that descends from it. That is more than a process
// group, as `timeout` and interactive shells make their own.
type group struct {
	session int
	// mark, if not 0, also finds those that left the session.
	mark uint64
}

func startGroup(cmd *exec.Cmd, terminal bool) (group, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: terminal}
	mark, err := startMarked(cmd)
	if err != nil {
		return group{}, err
	}
	return group{cmd.Process.Pid, mark}, nil
}

// ownSession is tend's, whose processes are in no group even while tend carries a mark.
var ownSession = sync.OnceValue(func() int {
	session, _ := unix.Getsid(0)
	return session
})

func (g group) has(pid int) bool {
	session, err := unix.Getsid(pid)
	return err == nil && session != ownSession() && (session == g.session || g.mark != 0 && markOf(pid) == g.mark)
}

func (g group) members() []int {
	var members []int
	for _, pid := range processes() {
		switch {
		case !g.has(pid):
		case !isZombie(pid):
			members = append(members, pid)
		case pid != g.session:
			// Where tend adopts its commands' orphans in order to watch them, nobody else collects them.
			_, _ = unix.Wait4(pid, nil, unix.WNOHANG, nil)
		}
	}
	return members
}

func (g group) alive() bool { return len(g.members()) > 0 }

// signal reports whether there was a member to get the signals.
func (g group) signal(signals ...syscall.Signal) bool {
	members := g.members()
	if len(members) == 0 {
		return false
	}
	for _, signal := range signals {
		_ = syscall.Kill(-g.session, signal) // at once, so that none can act on another's death
		for _, pid := range members {
			if leader, _ := syscall.Getpgid(pid); leader != g.session {
				_ = syscall.Kill(pid, signal)
			}
		}
	}
	return true
}

func (g group) interrupt() { _ = syscall.Kill(-g.session, syscall.SIGINT) }

// end asks, then kills. A shell in a terminal heeds only a hang-up.
func (g group) end(hangUp bool) {
	const poll = 5 * time.Millisecond
	asking := []syscall.Signal{syscall.SIGTERM, syscall.SIGCONT}
	if hangUp {
		asking = append(asking, syscall.SIGHUP)
	}
	if !g.signal(asking...) {
		return
	}
	for deadline := time.Now().Add(grace); g.alive() && time.Now().Before(deadline); {
		time.Sleep(poll)
	}
	for deadline := time.Now().Add(grace / 2); g.signal(syscall.SIGKILL) && time.Now().Before(deadline); {
		time.Sleep(poll)
	}
}

func exitStatus(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}

// catchUp takes what the pipe holds now, without waiting for a background child
// that still has its other end. That child can go on writing.
func catchUp(pipe *os.File, copied <-chan struct{}, out io.Writer) {
	const largestPipe = 1 << 20
	_ = pipe.SetReadDeadline(time.Now())
	<-copied
	if raw, err := pipe.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			buffer := make([]byte, 32<<10)
			for total := 0; total < largestPipe; {
				n, _ := syscall.Read(int(fd), buffer)
				if n <= 0 {
					return
				}
				total += n
				_, _ = out.Write(buffer[:n])
			}
		})
	}
	_ = pipe.SetReadDeadline(time.Time{})
	go func() { _, _ = io.Copy(out, struct{ io.Reader }{pipe}) }() // until the pipe is closed
}
