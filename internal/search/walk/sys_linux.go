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
type File struct{ fd int }

// Open opens the regular file at path. Should it have become a link or a FIFO
// since it was listed, nothing is followed and nothing blocks.
func Open(path string) (File, error) { return handle(unix.AT_FDCWD).open(path) }

// ReadAt is like io.ReaderAt's, except that it may read less than there is.
func (f File) ReadAt(p []byte, offset int64) (int, error) {
	n, err := retry(func() (int, error) { return unix.Pread(f.fd, p, offset) })
	if err == nil && n == 0 && len(p) > 0 {
		return 0, io.EOF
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
func (f File) Close() { _ = unix.Close(f.fd) }

// handle is an open folder.
type handle int

func (h handle) open(name string) (File, error) {
	fd, err := retry(func() (int, error) {
		return unix.Openat(int(h), name, unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_NOCTTY, 0)
	})
	return File{fd}, err
}

func (h handle) close() { _ = unix.Close(int(h)) }

// lister lists folders with one buffer.
type lister struct{ buffer []byte }

func (l *lister) list(dir, prefix string) (handle, []dirent, error) {
	flags := unix.O_RDONLY | unix.O_CLOEXEC | unix.O_DIRECTORY
	if prefix != "" {
		flags |= unix.O_NOFOLLOW
	}
	fd, err := retry(func() (int, error) { return unix.Open(dir, flags, 0) })
	if err != nil {
		return 0, nil, err
	}
	if l.buffer == nil {
		l.buffer = make([]byte, 32<<10)
	}
	var entries []dirent
	for {
		n, err := retry(func() (int, error) { return unix.Getdents(fd, l.buffer) })
		if err != nil {
			handle(fd).close()
			return 0, nil, err
		}
		if n == 0 {
			return handle(fd), entries, nil
		}
		entries = appendEntries(entries, l.buffer[:n], dir, prefix)
	}
}

// appendEntries decodes linux_dirent64 records. Their paths share one allocation.
func appendEntries(entries []dirent, records []byte, dir, prefix string) []dirent {
	const lengthAt, typeAt, nameAt = 16, 18, 19
	count := 0
	for rest := records; len(rest) > 0; rest = rest[binary.NativeEndian.Uint16(rest[lengthAt:]):] {
		count++
	}
	entries = slices.Grow(entries, count)
	var paths strings.Builder
	paths.Grow(len(records) + count*(len(prefix)-nameAt))
	for ; len(records) > 0; records = records[binary.NativeEndian.Uint16(records[lengthAt:]):] {
		name := records[nameAt : nameAt+bytes.IndexByte(records[nameAt:], 0)]
		if string(name) == "." || string(name) == ".." {
			continue
		}
		start := paths.Len()
		paths.WriteString(prefix)
		paths.Write(name)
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
		entries = append(entries, dirent{paths.String()[start:], kind})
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
