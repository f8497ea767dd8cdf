//go:build unix

package workspace

import (
	"io/fs"
	"os"
)

func lstat(folder, name string) (string, fs.FileInfo, error) {
	abs := join(folder, name)
	info, err := os.Lstat(abs)
	return abs, info, err
}
