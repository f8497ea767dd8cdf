package journal

import (
	"io/fs"
	"os"
	"path/filepath"

	"tend/internal/base/fault"
	"tend/internal/base/volume"
)

// Ready returns why the store could not take a change, so that nobody is asked
// about one. It touches nothing.
func (j *Journal) Ready() error {
	path := j.path(pendingDir)
	info, err := os.Stat(path)
	for err != nil && path != filepath.Dir(path) {
		path = filepath.Dir(path)
		info, err = os.Stat(path)
	}
	if err != nil || !info.IsDir() || !volume.Writable(path) {
		return fault.New(fault.Failed, "nothing was changed, as the undo store cannot be written: %s is not a folder that you may write to. Mend that, or set TEND_HOME to another folder.", path)
	}
	return nil
}

// Sizes returns the bytes that the store holds for this project, and for all.
func (j *Journal) Sizes() (project, all int64) { return sizeBelow(j.dir), sizeBelow(j.Store) }

func sizeBelow(folder string) (size int64) {
	// What vanishes meanwhile or cannot be listed counts as nothing.
	_ = filepath.WalkDir(folder, func(_ string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				size += info.Size()
			}
		}
		return nil
	})
	return size
}
