package volume

import "golang.org/x/sys/unix"

const (
	ntfsMagic    = 0x5346544e
	ntfs3Magic   = 0x7366746e
	casefoldFlag = 0x40000000
)

// Of describes the drive that holds an existing path.
func Of(path string) Info {
	info := Info{ID: IDOf(path), Free: -1}
	var fs unix.Statfs_t
	if unix.Statfs(path, &fs) != nil {
		return info
	}
	if fs.Blocks > 0 {
		info.Free = int64(fs.Bavail) * int64(fs.Bsize)     //nolint:unconvert // 32 bits wide on some processors
		info.Capacity = int64(fs.Blocks) * int64(fs.Bsize) //nolint:unconvert // as above
	}
	switch uint32(fs.Type) {
	case unix.MSDOS_SUPER_MAGIC:
		info.IgnoresCase = true
		info.WindowsNames = true
		info.Plain = true
		info.MaxFile = maxFATFile
	case unix.EXFAT_SUPER_MAGIC:
		info.IgnoresCase = true
		info.WindowsNames = true
		info.Plain = true
	case unix.CIFS_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC:
		info.IgnoresCase, info.WindowsNames = true, true
	case ntfsMagic, ntfs3Magic:
		info.WindowsNames = true
	case unix.EXT4_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC:
		info.IgnoresCase = foldsCase(path)
	case unix.FUSE_SUPER_MAGIC, unix.V9FS_MAGIC:
		info.IgnoresCase = probeIgnoresCase(path)
	}
	return info
}

// IDOf names the mount as well as the device: a rename cannot cross a bind mount.
func IDOf(path string) ID {
	var x unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_MNT_ID, &x) != nil {
		return ID{Device: deviceOf(path)}
	}
	return ID{Device: unix.Mkdev(x.Dev_major, x.Dev_minor), Mount: x.Mnt_id}
}

func foldsCase(folder string) bool {
	fd, err := unix.Open(folder, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer unix.Close(fd)
	flags, err := unix.IoctlGetUint32(fd, unix.FS_IOC_GETFLAGS)
	return err == nil && flags&casefoldFlag != 0
}
