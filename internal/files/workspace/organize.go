package workspace

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// scriptFolders are where REAPER keeps its scripts, below the home folder.
var scriptFolders = []string{
	"Library/Application Support/REAPER/Scripts",
	"AppData/Roaming/REAPER/Scripts",
	".config/REAPER/Scripts",
}

var windowsSystemNames = []string{
	"windows", "program files", "program files (x86)", "programdata", "system volume information", "$recycle.bin",
}

// driveParents are the folders that drives are mounted in, with how many
// levels below them a drive's top can be.
var driveParents = map[string]int{"/Volumes": 1, "/mnt": 1, "/media": 2, "/run/media": 2}

func (w *Workspace) organizeRoots() []string {
	var roots []string
	if w.home != "" {
		roots = append(roots, w.home)
		for _, folder := range scriptFolders {
			roots = append(roots, Physical(filepath.Join(w.home, folder)))
		}
	}
	switch runtime.GOOS {
	case "darwin":
		return append(roots, "/Volumes")
	case "windows":
		for letter := 'A'; letter <= 'Z'; letter++ {
			if drive := string(letter) + ":"; !strings.EqualFold(drive, filepath.VolumeName(w.home)) {
				roots = append(roots, drive+separator)
			}
		}
		return roots
	default:
		return append(roots, Physical("/mnt"), Physical("/media"), Physical("/run/media"))
	}
}

// isApplicationData reports whether the organize profile keeps away from abs.
func (w *Workspace) isApplicationData(abs string) bool {
	if rest, ok := below(w.home, abs); ok && w.home != "" {
		rest = filepath.ToSlash(rest) + "/"
		if slices.ContainsFunc(scriptFolders, func(folder string) bool { return strings.HasPrefix(rest, folder+"/") }) {
			return false
		}
		top, _, _ := strings.Cut(strings.ToLower(rest), "/")
		if top == "library" || top == "appdata" || strings.HasPrefix(top, ".") {
			return true
		}
	}
	return isOnWindowsSystemFolder(abs)
}

func isOnWindowsSystemFolder(abs string) bool {
	if drive := filepath.VolumeName(abs); drive != "" {
		return startsInWindowsSystem(splitLower(strings.TrimPrefix(abs[len(drive):], separator)))
	}
	for parent, depth := range driveParents {
		rest, ok := below(parent, abs)
		if !ok {
			continue
		}
		parts := splitLower(rest)
		for top := 1; top <= depth && top < len(parts); top++ {
			if startsInWindowsSystem(parts[top:]) {
				return true
			}
		}
	}
	return false
}

func startsInWindowsSystem(parts []string) bool {
	return slices.Contains(windowsSystemNames, parts[0]) || len(parts) > 2 && parts[0] == "users" && parts[2] == "appdata"
}

func splitLower(path string) []string { return strings.Split(strings.ToLower(path), separator) }
