// Package procfs reads what Linux tells of its processes in /proc.
package procfs

import (
	"os"
	"strconv"
)

// PIDs lists the processes that this one can see.
func PIDs() []int {
	entries, _ := os.ReadDir("/proc")
	var pids []int
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}
