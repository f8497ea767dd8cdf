//go:build unix

package proc

import (
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// group is a process group, by the id of its leader.
type group int

func start(cmd *exec.Cmd) (group, error) {
	// A session of its own has no terminal, so that nothing can prompt on /dev/tty.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	return group(cmd.Process.Pid), nil
}

func (g group) alive() bool { return syscall.Kill(-int(g), 0) == nil }

func (g group) end() {
	const poll = 5 * time.Millisecond
	_ = syscall.Kill(-int(g), syscall.SIGTERM)
	for deadline := time.Now().Add(grace); g.alive() && time.Now().Before(deadline); {
		time.Sleep(poll)
	}
	_ = syscall.Kill(-int(g), syscall.SIGKILL)
}

func exitStatus(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}

// finishReading takes what the pipe holds now, without waiting for a background
// child that still has its other end.
func finishReading(pipe *os.File, copied <-chan struct{}, out io.Writer) {
	const largestPipe = 1 << 20
	_ = pipe.SetReadDeadline(time.Now())
	<-copied
	raw, err := pipe.SyscallConn()
	if err != nil {
		return
	}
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
