package volume

import "golang.org/x/sys/unix"

func folderID(path string) FolderID {
	var stat unix.Stat_t
	if unix.Lstat(path, &stat) != nil || stat.Mode&unix.S_IFMT != unix.S_IFDIR || Of(path).Plain {
		return FolderID{}
	}
	return FolderID{Number: stat.Ino, Born: stat.Btim.Nano()}
}
