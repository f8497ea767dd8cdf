package change

import (
	"io"
	"os"
	"path/filepath"
	"strings"

	"tend/internal/base/volume"
)

// Tree is the files that a [Draft] starts from: those on this machine's [Disk],
// in an archive, or on another machine. It only reads. Whoever makes a draft
// of a tree also knows how its items come about there.
type Tree interface {
	// Split returns the folder that holds a path, and its name there. The name is
	// "" for a top folder, which always exists, and whose path goes directly
	// before its entries' names. Where folders are only implied by the names of
	// files, every file is an entry of the top.
	Split(path string) (folder, name string)
	// Stat returns the state of a path itself, or an error that is [fs.ErrNotExist].
	Stat(path string) (*State, error)
	// Open reads a file.
	Open(path string) (io.ReadCloser, error)
}

// Lister is a tree whose folders can be listed, and so be copied or deleted whole.
type Lister interface {
	Tree
	// List returns the names in a folder.
	List(folder string) ([]string, error)
}

// Disk is the tree of this machine. Only its items are for the journal.
type Disk struct{}

const separator = string(filepath.Separator)

// Split implements [Tree]. Each drive is a top.
func (Disk) Split(path string) (folder, name string) {
	drive := filepath.VolumeName(path)
	rest := strings.TrimRight(path[len(drive):], separator)
	last := strings.LastIndexByte(rest, filepath.Separator)
	if last <= 0 {
		return drive + separator, rest[last+1:]
	}
	return path[:len(drive)+last], rest[last+1:]
}

// Stat implements [Tree].
func (Disk) Stat(path string) (*State, error) { return Stat(path) }

// Open implements [Tree].
func (Disk) Open(path string) (io.ReadCloser, error) { return volume.Open(path) }

// List implements [Lister].
func (Disk) List(folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names, err
}
