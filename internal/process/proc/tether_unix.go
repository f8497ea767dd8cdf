//go:build unix

package proc

import (
	"os/exec"
	"syscall"
)

// StartTethered starts a process that cannot outlive tend, even if tend is
// killed. release ends whatever is left of it.
//
// A shell leads a new process group and waits on a pipe that only tend holds
// open. When the pipe closes, for whatever reason, the shell kills its group.
// The group also keeps the terminal's Ctrl+C, which only ends a turn, from the process.
func StartTethered(process *exec.Cmd) (release func(), err error) {
	guard := exec.Command("/bin/sh", "-c", "read -r line; kill -s KILL 0") // it outlives every context
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	guard.Env = []string{}
	tether, err := guard.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := guard.Start(); err != nil {
		return nil, err
	}
	release = func() {
		_ = tether.Close()
		_ = guard.Wait() // it ends by killing itself
	}
	process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: guard.Process.Pid}
	if err := process.Start(); err != nil {
		release()
		return nil, err
	}
	return release, nil
}
