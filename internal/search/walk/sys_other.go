//go:build !linux || purego

package walk

import (
	"io/fs"
	"os"
	"path/filepath"

	"tend/internal/base/volume"
)

// File is a file that is open for reading.
type File struct{ file *os.File }

// Open opens the regular file at path. Should it have become a FIFO since it
// was listed, nothing blocks.
func Open(path string) (File, error) {
	file, err := volume.Open(path)
	return File{file}, err
}

// ReadAt is like io.ReaderAt's, except that it may read less than there is.
func (f File) ReadAt(p []byte, offset int64) (int, error) { return f.file.ReadAt(p, offset) }

// Size returns the length in bytes.
func (f File) Size() (int64, error) {
	info, err := f.file.Stat()
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

// Close releases the file. With nothing written, there is nothing that could fail.
func (f File) Close() { _ = f.file.Close() }

// handle is the path of a folder.
type handle string

func (h handle) open(name string) (File, error) { return Open(filepath.Join(string(h), name)) }

func (h handle) lstat(name string) (fs.FileInfo, error) {
	return os.Lstat(filepath.Join(string(h), name))
}

func (handle) close() {}

type lister struct{}

func (lister) list(dir string, _ bool) (handle, []dirent, error) {
	listing, err := os.ReadDir(dir)
	entries := make([]dirent, len(listing))
	for i, e := range listing {
		entries[i] = dirent{e.Name(), kindOf(e.Type())}
	}
	return handle(dir), entries, err
}
