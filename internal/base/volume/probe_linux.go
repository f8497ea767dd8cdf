package volume

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// probeIgnoresCase asks a drive whose type does not tell, such as one served
// through FUSE, for an entry of the folder under another spelling.
func probeIgnoresCase(folder string) bool {
	dir, err := os.Open(folder)
	if err != nil {
		return false
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(-1)
	for _, name := range names {
		for _, other := range []string{strings.ToUpper(name), strings.ToLower(name)} {
			if other != name {
				_, err := os.Lstat(filepath.Join(folder, other))
				return err == nil && !slices.Contains(names, other)
			}
		}
	}
	parent := filepath.Dir(folder)
	return parent != folder && IDOf(parent) == IDOf(folder) && probeIgnoresCase(parent)
}
