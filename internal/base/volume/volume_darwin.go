package volume

import "golang.org/x/sys/unix"

// pathconfCaseSensitive is _PC_CASE_SENSITIVE in <sys/unistd.h>.
const pathconfCaseSensitive = 11

// Of describes the drive that holds an existing path.
func Of(path string) Info {
	info := Info{ID: IDOf(path), Free: -1}
	sensitive, err := unix.Pathconf(path, pathconfCaseSensitive)
	info.IgnoresCase = err != nil || sensitive == 0
	var fs unix.Statfs_t
	if unix.Statfs(path, &fs) != nil {
		return info
	}
	if fs.Blocks > 0 {
		info.Free = int64(fs.Bavail) * int64(fs.Bsize)
		info.Capacity = int64(fs.Blocks) * int64(fs.Bsize)
	}
	switch unix.ByteSliceToString(fs.Fstypename[:]) {
	case "msdos":
		info.WindowsNames = true
		info.Plain = true
		info.MaxFile = maxFATFile
	case "exfat":
		info.WindowsNames, info.Plain = true, true
	case "ntfs", "smbfs":
		info.WindowsNames = true
	}
	return info
}

// IDOf names the drive that holds an existing path.
func IDOf(path string) ID { return ID{Device: deviceOf(path)} }
