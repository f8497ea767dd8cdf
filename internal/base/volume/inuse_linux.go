package volume

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"tend/internal/base/procfs"
)

// OpenElsewhere returns the name of a program, other than this one, that has
// one of the files open for writing, or "" if there is none.
func OpenElsewhere(paths ...string) string {
	for process, path := range openFiles {
		if slices.Contains(paths, path) {
			name, _ := os.ReadFile(filepath.Join("/proc", process, "comm"))
			return strings.TrimSpace(string(name)) + " (process " + process + ")"
		}
	}
	// Another user's process, or one in a container, shows only by its locks.
	return lockedElsewhere(paths)
}

// OpenAmong returns those of the paths that another program has open for writing.
func OpenAmong(paths map[string]bool) []string {
	if len(paths) == 0 {
		return nil
	}
	var open []string
	for _, path := range openFiles {
		if paths[path] {
			open = append(open, path)
		}
	}
	slices.Sort(open)
	return slices.Compact(open)
}

// openFiles yields what each other process of the user has open for writing.
func openFiles(yield func(process, path string) bool) {
	for _, pid := range procfs.PIDs() {
		if pid == os.Getpid() {
			continue
		}
		process := strconv.Itoa(pid)
		folder := filepath.Join("/proc", process, "fd")
		descriptors, _ := os.ReadDir(folder)
		for _, descriptor := range descriptors {
			// The link's mode is that in which the file was opened.
			if info, err := descriptor.Info(); err != nil || info.Mode()&0o200 == 0 {
				continue
			}
			path, _ := os.Readlink(filepath.Join(folder, descriptor.Name()))
			if !yield(process, path) {
				return
			}
		}
	}
}
