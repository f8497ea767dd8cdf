package journal

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"

	"tend/internal/base/volume"
)

func openFolder(path string) (int, error) {
	return unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC|unix.O_NOFOLLOW_ANY, 0)
}

func renameNoReplace(fromFolder int, fromName string, toFolder int, toName string) error {
	return unix.RenameatxNp(fromFolder, fromName, toFolder, toName, unix.RENAME_EXCL)
}

// syncDrives hands every path to its drive, then has each drive flush its cache once.
func syncDrives(paths []string) error {
	last := map[volume.ID]string{}
	for _, path := range paths {
		fd, err := unix.Open(path, volume.ReadFlags|unix.O_CLOEXEC, 0)
		if errors.Is(err, unix.EACCES) {
			err = unix.Sync()
		} else if err == nil {
			err = errors.Join(unix.Fsync(fd), unix.Close(fd))
			last[volume.IDOf(path)] = path
		}
		if err != nil {
			return &os.PathError{Op: "sync", Path: path, Err: err}
		}
	}
	for _, path := range last {
		if err := (Disk{}).Sync(path); err != nil {
			return err
		}
	}
	return nil
}

// born returns 0, for unknown: setting an earlier time on a copy also moves its birth here.
func born(string) int64 { return 0 }
