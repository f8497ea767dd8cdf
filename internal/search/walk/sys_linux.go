//go:build !purego

package walk

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// Package os spends several system calls on each file to see whether it can be
// polled, and the kernel walks the whole path each time. Searching is mostly
// opening small files, so here they are opened directly, from their folder.

// File is a file that is open for reading.
type File struct {
	fd    int
	local bool // see isLocal
}

// Open opens the regular file at path. Should it have become a link or a FIFO
// since it was listed, nothing is followed and nothing blocks.
func Open(path string) (File, error) { return handle{fd: unix.AT_FDCWD}.open(path) }

// ReadAt is like io.ReaderAt's, except that it may read less than there is.
func (f File) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.pread(p, offset)
	if err == nil && n < len(p) && (n == 0 || f.local) {
		return n, io.EOF
	}
	return max(n, 0), err
}

// Size returns the length in bytes.
func (f File) Size() (int64, error) {
	var stat unix.Stat_t
	err := unix.Fstat(f.fd, &stat)
	return stat.Size, err
}

// Close releases the file. With nothing written, there is nothing that could fail.
func (f File) Close() {
	if f.local {
		_, _, _ = unix.RawSyscall(unix.SYS_CLOSE, uintptr(f.fd), 0, 0)
		return
	}
	_ = unix.Close(f.fd)
}

// handle is an open folder.
type handle File

func (h handle) open(name string) (File, error) {
	fd, err := h.openat(name, unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_NOCTTY)
	return File{fd, h.local}, err
}

func (h handle) close() { File(h).Close() }

// lister lists folders with one buffer.
type lister struct{ buffer []byte }

func (l *lister) list(dir string, isRoot bool) (handle, []dirent, error) {
	flags := unix.O_RDONLY | unix.O_CLOEXEC | unix.O_DIRECTORY
	if !isRoot {
		flags |= unix.O_NOFOLLOW
	}
	fd, err := retry(func() (int, error) { return unix.Open(dir, flags, 0) })
	if err != nil {
		return handle{}, nil, err
	}
	if l.buffer == nil {
		l.buffer = make([]byte, 32<<10)
	}
	h := handle{fd, isLocal(fd)}
	var entries []dirent
	for {
		n, err := h.getdents(l.buffer)
		if err != nil {
			h.close()
			return handle{}, nil, err
		}
		if n == 0 {
			return h, entries, nil
		}
		entries = appendEntries(entries, l.buffer[:n], dir)
	}
}

// isLocal reports whether a folder is on one of the file systems where a short
// read means the end of the file. That saves one system call in four.
func isLocal(fd int) bool {
	var stat unix.Statfs_t
	if unix.Fstatfs(fd, &stat) != nil {
		return false
	}
	switch uint32(stat.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC, unix.TMPFS_MAGIC:
		return true
	default:
		return false
	}
}

// appendEntries decodes linux_dirent64 records. Their names share one allocation.
func appendEntries(entries []dirent, records []byte, dir string) []dirent {
	const lengthAt, typeAt, nameAt = 16, 18, 19
	count := 0
	for rest := records; len(rest) > 0; rest = rest[binary.NativeEndian.Uint16(rest[lengthAt:]):] {
		count++
	}
	entries = slices.Grow(entries, count)
	var names strings.Builder
	names.Grow(len(records) - count*nameAt)
	for ; len(records) > 0; records = records[binary.NativeEndian.Uint16(records[lengthAt:]):] {
		name := records[nameAt : nameAt+bytes.IndexByte(records[nameAt:], 0)]
		if string(name) == "." || string(name) == ".." {
			continue
		}
		start := names.Len()
		names.Write(name)
		kind := Special
		switch records[typeAt] {
		case unix.DT_REG:
			kind = Regular
		case unix.DT_DIR:
			kind = Dir
		case unix.DT_LNK:
			kind = Link
		case unix.DT_UNKNOWN: // some file systems do not say
			if info, err := os.Lstat(filepath.Join(dir, string(name))); err == nil {
				kind = kindOf(info.Mode())
			}
		}
		entries = append(entries, dirent{names.String()[start:], kind})
	}
	return entries
}

func retry(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); err == nil || !errors.Is(err, unix.EINTR) {
			return n, err
		}
	}
}
