package proc

import (
	"os/exec"

	"golang.org/x/sys/unix"
)

// startMarked sets no mark: macOS has nothing that a daemon inherits and tend can read.
func startMarked(cmd *exec.Cmd) (uint64, error) { return 0, cmd.Start() }

func markOf(int) uint64 { return 0 }

func processes() []int {
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	var pids []int
	for _, process := range all {
		if pid := int(process.Proc.P_pid); pid > 0 {
			pids = append(pids, pid)
		}
	}
	return pids
}

// isZombie is false, as launchd collects them.
func isZombie(int) bool { return false }
