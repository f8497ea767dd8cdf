package journal

import (
	"errors"
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/windows"

	"tend/internal/base/volume"
)

// flushedFile syncs when it is closed: Windows flushes only through a handle
// that may write, which a file that is made read-only cannot give later.
type flushedFile struct{ *os.File }

func (f flushedFile) Close() error { return errors.Join(f.Sync(), f.File.Close()) }

func openFlushed(path string, flags int, mode fs.FileMode) (File, error) {
	file, err := os.OpenFile(path, flags|os.O_WRONLY, mode)
	if err != nil {
		return nil, err
	}
	return flushedFile{file}, nil
}

// Create implements [FS].
func (Disk) Create(path string, mode fs.FileMode) (File, error) {
	return openFlushed(path, os.O_CREATE|os.O_EXCL, mode)
}

// Overwrite implements [FS].
func (Disk) Overwrite(path string) (File, error) { return openFlushed(path, 0, 0) }

// Mkdir implements [FS].
func (Disk) Mkdir(path string, mode fs.FileMode) error { return os.Mkdir(path, mode) }

// Symlink implements [FS].
func (Disk) Symlink(target, path string) error { return os.Symlink(target, path) }

// Link implements [FS].
func (Disk) Link(existing, path string) error { return os.Link(existing, path) }

// Rename implements [FS].
func (Disk) Rename(from, to string) error { return move(from, to, 0) }

// Replace implements [FS].
func (Disk) Replace(from, to string) error { return move(from, to, windows.MOVEFILE_REPLACE_EXISTING) }

func move(from, to string, flags uint32) error {
	wideFrom, fromErr := windows.UTF16PtrFromString(from)
	wideTo, toErr := windows.UTF16PtrFromString(to)
	err := errors.Join(fromErr, toErr)
	if err == nil {
		err = volume.RetryBusy(func() error { return windows.MoveFileEx(wideFrom, wideTo, flags|windows.MOVEFILE_WRITE_THROUGH) })
	}
	if err != nil {
		return &fs.PathError{Op: "rename to", Path: to, Err: err}
	}
	return nil
}

// Remove implements [FS].
func (Disk) Remove(path string) error {
	return volume.RetryBusy(func() error { return os.Remove(path) })
}

// Chmod implements [FS].
func (Disk) Chmod(path string, mode fs.FileMode) error { return os.Chmod(path, mode) }

// Chown implements [FS].
func (Disk) Chown(string, volume.Owner) error { return errors.ErrUnsupported }

// SetModified implements [FS].
func (Disk) SetModified(path string, unixNano int64) error {
	if info, err := os.Lstat(path); err != nil || info.Mode()&fs.ModeSymlink != 0 {
		return err
	}
	return os.Chtimes(path, time.Time{}, time.Unix(0, unixNano))
}

// SetAttribute implements [FS].
func (Disk) SetAttribute(string, volume.Attribute) error { return errors.ErrUnsupported }

// Sync implements [FS]. Files are flushed on closing and renames write through.
func (Disk) Sync(...string) error { return nil }

// born returns 0, for unknown: a new file can inherit a deleted one's creation time here.
func born(string) int64 { return 0 }
