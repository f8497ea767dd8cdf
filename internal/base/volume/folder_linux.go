package volume

import "golang.org/x/sys/unix"

func folderID(path string) FolderID {
	const wanted = unix.STATX_TYPE | unix.STATX_INO | unix.STATX_BTIME
	var x unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW|unix.AT_NO_AUTOMOUNT, wanted, &x)
	if err != nil || x.Mask&wanted != wanted || x.Mode&unix.S_IFMT != unix.S_IFDIR {
		return FolderID{}
	}
	// FAT's numbers are made up anew at each mount.
	var fs unix.Statfs_t
	if unix.Statfs(path, &fs) != nil || uint32(fs.Type) == unix.MSDOS_SUPER_MAGIC || uint32(fs.Type) == unix.EXFAT_SUPER_MAGIC {
		return FolderID{}
	}
	return FolderID{Number: x.Ino, Born: x.Btime.Sec*1e9 + int64(x.Btime.Nsec)}
}
