package proc

import (
	"errors"
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// StartTethered starts a process that cannot outlive tend, even if tend is
// killed. release ends whatever is left of it.
//
// The process is put in a job that only tend holds open, and Windows ends a
// job's processes when it is closed. A process group of its own keeps the
// terminal's Ctrl+C, which only ends a turn, from the process.
func StartTethered(process *exec.Cmd) (release func(), err error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	release = func() { _ = windows.CloseHandle(job) }
	if err := startInJob(process, job); err != nil {
		release()
		return nil, err
	}
	return release, nil
}

func startInJob(process *exec.Cmd, job windows.Handle) error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	if _, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))); err != nil {
		return err
	}
	process.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
	if err := process.Start(); err != nil {
		return err
	}
	var assignErr error
	err := process.Process.WithHandle(func(handle uintptr) {
		assignErr = windows.AssignProcessToJobObject(job, windows.Handle(handle))
	})
	if err := errors.Join(err, assignErr); err != nil {
		return errors.Join(err, process.Process.Kill())
	}
	return nil
}
