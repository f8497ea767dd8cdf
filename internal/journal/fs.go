package journal

import (
	"io"
	"io/fs"

	"tend/internal/base/volume"
)

// FS is every way in which the journal changes a disk, so that tests can fail
// each operation in turn and drop what was not synced. Paths are absolute, and
// no operation follows a link.
type FS interface {
	// Create makes a new file, and fails if the name is taken.
	Create(path string, mode fs.FileMode) (File, error)
	// Overwrite opens an existing file at its start, keeping its content.
	Overwrite(path string) (File, error)
	Mkdir(path string, mode fs.FileMode) error
	Symlink(target, path string) error
	Link(existing, path string) error
	// Rename fails if the new name is taken. Replace takes it.
	Rename(from, to string) error
	Replace(from, to string) error
	// Remove deletes a file, a link or an empty folder.
	Remove(path string) error

	Chmod(path string, mode fs.FileMode) error
	Chown(path string, owner volume.Owner) error
	SetModified(path string, unixNano int64) error
	// SetAttribute removes an attribute whose value is nil.
	SetAttribute(path string, attribute volume.Attribute) error

	// Sync makes the files' content and the folders' entries survive a power cut.
	Sync(paths ...string) error
}

// File is a file that is open for writing.
type File interface {
	io.WriteCloser
	Truncate(size int64) error
}

// Disk is the real file system.
type Disk struct{}
