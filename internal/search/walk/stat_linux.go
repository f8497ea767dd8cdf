//go:build !purego

package walk

import (
	"io/fs"
	"path"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// lstat spares the kernel the walk down the whole path.
func (h handle) lstat(name string) (fs.FileInfo, error) {
	info := &status{name: name}
	if _, err := retry(func() (int, error) { return 0, unix.Fstatat(h.fd, name, &info.stat, unix.AT_SYMLINK_NOFOLLOW) }); err != nil {
		return nil, err
	}
	return info, nil
}

type status struct {
	name string
	stat unix.Stat_t
}

func (s *status) Name() string       { return path.Base(s.name) }
func (s *status) Size() int64        { return s.stat.Size }
func (s *status) ModTime() time.Time { return time.Unix(s.stat.Mtim.Unix()) }
func (s *status) IsDir() bool        { return s.Mode().IsDir() }

// Sys returns the type that package os does. Both mirror the kernel's record.
func (s *status) Sys() any { return (*syscall.Stat_t)(unsafe.Pointer(&s.stat)) }

func (s *status) Mode() fs.FileMode {
	mode := fs.FileMode(s.stat.Mode) & fs.ModePerm
	switch s.stat.Mode & unix.S_IFMT {
	case unix.S_IFREG:
	case unix.S_IFDIR:
		mode |= fs.ModeDir
	case unix.S_IFLNK:
		mode |= fs.ModeSymlink
	default:
		mode |= fs.ModeIrregular
	}
	for _, special := range []struct {
		bit  uint32
		mode fs.FileMode
	}{{unix.S_ISUID, fs.ModeSetuid}, {unix.S_ISGID, fs.ModeSetgid}, {unix.S_ISVTX, fs.ModeSticky}} {
		if s.stat.Mode&special.bit != 0 {
			mode |= special.mode
		}
	}
	return mode
}
