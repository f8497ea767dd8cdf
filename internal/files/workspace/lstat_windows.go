package workspace

import (
	"io/fs"
	"os"
	"strings"

	"golang.org/x/sys/windows"
)

// lstat returns an entry by the name that the rules know. Windows also opens
// .env as ".env.", as ENV~1 and as .env::$DATA.
func lstat(folder, name string) (string, fs.FileInfo, error) {
	abs := join(folder, name)
	if strings.ContainsAny(name, `:*?"<>|`) {
		return abs, nil, fs.ErrNotExist
	}
	info, err := os.Lstat(abs)
	if err != nil || !strings.Contains(name, "~") && strings.TrimRight(name, ". ") == name {
		return abs, info, err
	}
	wide, err := windows.UTF16PtrFromString(abs)
	if err != nil {
		return abs, nil, err
	}
	var found windows.Win32finddata
	search, err := windows.FindFirstFile(wide, &found)
	if err != nil {
		return abs, nil, err
	}
	return join(folder, windows.UTF16ToString(found.FileName[:])), info, windows.FindClose(search)
}
