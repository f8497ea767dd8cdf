//go:build unix

package volume

import (
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// ReadFlags open a file without following a final link or waiting on a FIFO.
const ReadFlags = os.O_RDONLY | unix.O_NOFOLLOW | unix.O_NONBLOCK

func deviceOf(path string) uint64 {
	var stat unix.Stat_t
	if unix.Lstat(path, &stat) != nil {
		return 0
	}
	return uint64(stat.Dev) //nolint:unconvert // signed on macOS
}

// Writable reports whether this process may change the file or folder.
func Writable(path string) bool { return unix.Access(path, unix.W_OK) == nil }

// Readable reports whether this process may read the file or folder.
func Readable(path string) bool { return unix.Access(path, unix.R_OK) == nil }

// OwnerOf returns a file's owner, or nil on a system without the notion.
func OwnerOf(info fs.FileInfo) *Owner {
	stat := info.Sys().(*syscall.Stat_t)
	return &Owner{User: int(stat.Uid), Group: int(stat.Gid)}
}

// CanGive reports whether this process can make a file that has this owner.
func CanGive(owner *Owner) bool {
	if owner == nil || os.Geteuid() == 0 {
		return true
	}
	groups, _ := os.Getgroups()
	return owner.User == os.Geteuid() && (owner.Group == os.Getegid() || slices.Contains(groups, owner.Group))
}

// Links returns how many names a file has.
func Links(_ string, info fs.FileInfo) int { return int(info.Sys().(*syscall.Stat_t).Nlink) }

// Attributes returns the extended attributes that can be read, which on Linux
// include access lists.
func Attributes(path string) []Attribute {
	names := sized(func(buffer []byte) (int, error) { return unix.Llistxattr(path, buffer) })
	var attributes []Attribute
	for name := range strings.SplitSeq(string(names), "\x00") {
		if name == "" {
			continue
		}
		if value := sized(func(buffer []byte) (int, error) { return unix.Lgetxattr(path, name, buffer) }); value != nil {
			attributes = append(attributes, Attribute{name, value})
		}
	}
	return attributes
}

// sized calls get for the size and then for the content. It returns nil on failure.
func sized(get func([]byte) (int, error)) []byte {
	size, err := get(nil)
	if err != nil {
		return nil
	}
	buffer := make([]byte, size)
	if size > 0 {
		size, err = get(buffer)
		if err != nil {
			return nil
		}
	}
	return buffer[:size]
}

// Identity returns a file's number on its drive and when its record last
// changed, which unlike its modification time no program can set back.
func Identity(info fs.FileInfo) (number uint64, changed int64) {
	stat := info.Sys().(*syscall.Stat_t)
	return stat.Ino, changedAt(stat)
}

// Device returns the number of the drive that holds a file. It may differ after a restart.
func Device(info fs.FileInfo) uint64 {
	return uint64(info.Sys().(*syscall.Stat_t).Dev) //nolint:unconvert // signed on macOS
}
