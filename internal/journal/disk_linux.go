package journal

import (
	"errors"
	"io/fs"

	"golang.org/x/sys/unix"

	"tend/internal/base/volume"
	"tend/internal/files/change"
)

func openFolder(path string) (int, error) {
	const flags = unix.O_PATH | unix.O_DIRECTORY | unix.O_CLOEXEC
	fd, err := unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: flags, Resolve: unix.RESOLVE_NO_SYMLINKS})
	if errors.Is(err, unix.ENOSYS) || errors.Is(err, unix.EPERM) { // before Linux 5.6, or filtered out
		return unix.Open(path, flags|unix.O_NOFOLLOW, 0)
	}
	return fd, err
}

func renameNoReplace(fromFolder int, fromName string, toFolder int, toName string) error {
	return unix.Renameat2(fromFolder, fromName, toFolder, toName, unix.RENAME_NOREPLACE)
}

func syncDrives(paths []string) error {
	synced := map[volume.ID]bool{}
	for _, path := range paths {
		id := volume.IDOf(path)
		if synced[id] {
			continue
		}
		synced[id] = true
		fd, err := unix.Open(path, volume.ReadFlags|unix.O_CLOEXEC, 0)
		if err != nil {
			fd, err = unix.Open(change.Parent(path), volume.ReadFlags|unix.O_CLOEXEC, 0)
		}
		if err == nil {
			err = errors.Join(unix.Syncfs(fd), unix.Close(fd))
		}
		if err != nil {
			return &fs.PathError{Op: "sync", Path: path, Err: err}
		}
	}
	return nil
}

// born returns when a file was made, or 0 if the drive does not tell.
func born(path string) int64 {
	var x unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_BTIME, &x) != nil || x.Mask&unix.STATX_BTIME == 0 {
		return 0
	}
	return x.Btime.Sec*1e9 + int64(x.Btime.Nsec)
}
