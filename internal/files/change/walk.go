package change

import (
	"io/fs"
	"path/filepath"
)

// Walk visits a path on disk and all below it, folders first and in order of
// name, without following links. visit may return fs.SkipDir for a folder.
//
// It is for what a change touches, so it leaves nothing out and fails where it
// cannot read. A search wants the opposite, and speed, and has search/walk.
func Walk(top string, visit func(path string, state *State) error) error {
	return filepath.WalkDir(top, func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		state, err := Stat(path)
		if err != nil {
			return err
		}
		return visit(path, state)
	})
}

// Parent is filepath.Dir for a path that is already clean, which a large batch
// calls often enough for the difference to show.
func Parent(path string) string {
	folder, _ := filepath.Split(path)
	if len(folder) > len(filepath.VolumeName(folder))+1 {
		return folder[:len(folder)-1]
	}
	return folder
}
