package proc

import (
	"io"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"
)

// group is a process tree, by the id of its top.
type group int

func start(cmd *exec.Cmd) (group, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	return group(cmd.Process.Pid), nil
}

// alive is false: Windows cannot find a tree whose top has exited.
func (g group) alive() bool { return false }

func (g group) end() { _ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(int(g))).Run() }

func exitStatus(state *os.ProcessState) int { return state.ExitCode() }

// finishReading gives the pipe a moment to empty, as a background child may keep it open.
func finishReading(pipe *os.File, copied <-chan struct{}, _ io.Writer) {
	select {
	case <-copied:
	case <-time.After(grace):
		_ = pipe.Close()
		<-copied
	}
}
