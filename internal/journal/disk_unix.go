//go:build unix

package journal

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"tend/internal/base/volume"
	"tend/internal/files/change"
)

// at acts on path through a handle of its folder. Paths reach the journal with
// their links resolved, so a link among the folders was put there since, and is refused.
func at(operation, path string, act func(folder int, name string) error) error {
	folder, err := openFolder(change.Parent(path))
	if err == nil {
		defer unix.Close(folder)
		err = act(folder, filepath.Base(path))
		for errors.Is(err, unix.EINTR) {
			err = act(folder, filepath.Base(path))
		}
	}
	if _, named := errors.AsType[*fs.PathError](err); err != nil && !named {
		return &fs.PathError{Op: operation, Path: path, Err: err}
	}
	return err
}

func between(operation, from, to string, act func(fromFolder int, fromName string, toFolder int, toName string) error) error {
	return at(operation, from, func(fromFolder int, fromName string) error {
		return at(operation+" to", to, func(toFolder int, toName string) error { return act(fromFolder, fromName, toFolder, toName) })
	})
}

func openAt(path string, flags int, mode fs.FileMode) (File, error) {
	var fd int
	err := at("open", path, func(folder int, name string) (err error) {
		fd, err = unix.Openat(folder, name, flags|unix.O_WRONLY|unix.O_NOFOLLOW|unix.O_CLOEXEC, uint32(mode.Perm()))
		return err
	})
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), path), nil
}

// Create implements [FS].
func (Disk) Create(path string, mode fs.FileMode) (File, error) {
	return openAt(path, unix.O_CREAT|unix.O_EXCL, mode)
}

// Overwrite implements [FS].
func (Disk) Overwrite(path string) (File, error) { return openAt(path, unix.O_NONBLOCK, 0) }

// Mkdir implements [FS].
func (Disk) Mkdir(path string, mode fs.FileMode) error {
	return at("mkdir", path, func(folder int, name string) error { return unix.Mkdirat(folder, name, uint32(mode.Perm())) })
}

// Symlink implements [FS].
func (Disk) Symlink(target, path string) error {
	return at("symlink", path, func(folder int, name string) error { return unix.Symlinkat(target, folder, name) })
}

// Link implements [FS].
func (Disk) Link(existing, path string) error {
	return between("link", existing, path, func(fromFolder int, fromName string, toFolder int, toName string) error {
		return unix.Linkat(fromFolder, fromName, toFolder, toName, 0)
	})
}

// Rename implements [FS].
func (Disk) Rename(from, to string) error {
	return between("rename", from, to, func(fromFolder int, fromName string, toFolder int, toName string) error {
		err := renameNoReplace(fromFolder, fromName, toFolder, toName)
		if !errors.Is(err, unix.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
			return err
		}
		// Network and FUSE drives may lack the flag; looking first is the best that they allow.
		if unix.Fstatat(toFolder, toName, new(unix.Stat_t), unix.AT_SYMLINK_NOFOLLOW) == nil {
			return unix.EEXIST
		}
		return unix.Renameat(fromFolder, fromName, toFolder, toName)
	})
}

// Replace implements [FS].
func (Disk) Replace(from, to string) error { return between("rename", from, to, unix.Renameat) }

// Remove implements [FS].
func (Disk) Remove(path string) error {
	return at("remove", path, func(folder int, name string) error {
		err := unix.Unlinkat(folder, name, 0)
		if errors.Is(err, unix.EISDIR) || errors.Is(err, unix.EPERM) {
			if folderErr := unix.Unlinkat(folder, name, unix.AT_REMOVEDIR); !errors.Is(folderErr, unix.ENOTDIR) {
				return folderErr
			}
		}
		return err
	})
}

// Chmod implements [FS].
func (Disk) Chmod(path string, mode fs.FileMode) error {
	return at("chmod", path, func(folder int, name string) error {
		var stat unix.Stat_t
		if err := unix.Fstatat(folder, name, &stat, unix.AT_SYMLINK_NOFOLLOW); err != nil || stat.Mode&unix.S_IFMT == unix.S_IFLNK {
			return err
		}
		return os.Chmod(path, mode)
	})
}

// Chown implements [FS].
func (Disk) Chown(path string, owner volume.Owner) error {
	return at("chown", path, func(folder int, name string) error {
		return unix.Fchownat(folder, name, owner.User, owner.Group, unix.AT_SYMLINK_NOFOLLOW)
	})
}

// SetModified implements [FS].
func (Disk) SetModified(path string, unixNano int64) error {
	times := []unix.Timespec{unix.NsecToTimespec(time.Now().UnixNano()), unix.NsecToTimespec(unixNano)}
	return at("set the time of", path, func(folder int, name string) error {
		return unix.UtimesNanoAt(folder, name, times, unix.AT_SYMLINK_NOFOLLOW)
	})
}

// SetAttribute implements [FS].
func (Disk) SetAttribute(path string, attribute volume.Attribute) error {
	return at("set "+attribute.Name+" of", path, func(int, string) error {
		if attribute.Value == nil {
			return unix.Lremovexattr(path, attribute.Name)
		}
		return unix.Lsetxattr(path, attribute.Name, attribute.Value, 0)
	})
}

// manyPaths is the number past which syncing whole drives is quicker.
const manyPaths = 64

// Sync implements [FS].
func (Disk) Sync(paths ...string) error {
	if len(paths) > manyPaths {
		return syncDrives(paths)
	}
	for _, path := range paths {
		file, err := volume.Open(path)
		if errors.Is(err, fs.ErrPermission) {
			return syncDrives(paths)
		} else if err != nil {
			return err
		}
		err = errors.Join(file.Sync(), file.Close())
		// Some network drives cannot sync a folder.
		if err != nil && !errors.Is(err, unix.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
			return err
		}
	}
	return nil
}
