package proc

import (
	"io"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// group is a process tree, by the id of its top.
type group int

func startGroup(cmd *exec.Cmd, _ bool) (group, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	return group(cmd.Process.Pid), nil
}

// alive is false: Windows cannot find a tree whose top has exited. The guard ends those.
func (g group) alive() bool { return false }

func (g group) interrupt() {}

func (g group) end(bool) {
	_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(int(g))).Run()
}

func exitStatus(state *os.ProcessState) int { return state.ExitCode() }

func catchUp(_ *os.File, copied <-chan struct{}, _ io.Writer) { awaitCopy(copied) }

// guard is a job object, whose processes Windows ends when tend's handle closes.
type guard struct {
	sweeper []string
	job     windows.Handle
}

func (g *guard) watch(live []*Process) {
	if g.job == 0 {
		var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
		limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
		g.job, _ = windows.CreateJobObject(nil, nil)
		_, _ = windows.SetInformationJobObject(g.job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	}
	for _, p := range live {
		if p.Exited() {
			continue
		}
		if handle, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, uint32(p.group)); err == nil {
			_ = windows.AssignProcessToJobObject(g.job, handle)
			_ = windows.CloseHandle(handle)
		}
	}
}

func (g *guard) dismiss() {
	if g.job != 0 {
		_ = windows.CloseHandle(g.job)
		g.job = 0
	}
}

// Sweep has nothing to do here.
func Sweep([]string) {}

// has is asked only where commands are watched.
func (g group) has(int) bool { return false }
