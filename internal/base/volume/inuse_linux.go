package volume

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// OpenElsewhere returns the name of a program, other than this one, that has
// one of the files open, or "" if there is none.
func OpenElsewhere(paths ...string) string {
	processes, _ := os.ReadDir("/proc")
	for _, process := range processes {
		if pid, err := strconv.Atoi(process.Name()); err != nil || pid == os.Getpid() {
			continue
		}
		folder := filepath.Join("/proc", process.Name())
		descriptors, _ := os.ReadDir(folder + "/fd")
		for _, descriptor := range descriptors {
			if target, _ := os.Readlink(folder + "/fd/" + descriptor.Name()); slices.Contains(paths, target) {
				name, _ := os.ReadFile(folder + "/comm")
				return strings.TrimSpace(string(name)) + " (process " + process.Name() + ")"
			}
		}
	}
	// Another user's process, or one in a container, shows only by its locks.
	return lockedElsewhere(paths)
}
