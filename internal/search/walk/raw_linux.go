//go:build !purego

package walk

import (
	"math/bits"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A search spends most of its time in short system calls. Go's scheduler takes
// those for blocked threads, and keeps waking to hand their work to others. So
// on a local disk, where no call waits for long, they are made without telling it.

// isRaw leaves out 32-bit systems, whose calls need other arguments for large files.
func (f File) isRaw() bool { return f.local && bits.UintSize == 64 }

func (f File) pread(p []byte, offset int64) (int, error) {
	if f.isRaw() {
		n, _, errno := unix.RawSyscall6(unix.SYS_PREAD64, uintptr(f.fd), uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)), uintptr(offset), 0, 0)
		if errno != unix.EINTR {
			return rawResult(n, errno)
		}
	}
	return retry(func() (int, error) { return unix.Pread(f.fd, p, offset) })
}

func (h handle) openat(name string, flags int) (int, error) {
	if File(h).isRaw() && len(name) <= unix.NAME_MAX {
		var terminated [unix.NAME_MAX + 1]byte
		copy(terminated[:], name)
		fd, _, errno := unix.RawSyscall6(unix.SYS_OPENAT, uintptr(h.fd), uintptr(unsafe.Pointer(&terminated)), uintptr(flags), 0, 0, 0)
		if errno != unix.EINTR {
			return rawResult(fd, errno)
		}
	}
	return retry(func() (int, error) { return unix.Openat(h.fd, name, flags, 0) })
}

func (h handle) getdents(p []byte) (int, error) {
	if File(h).isRaw() {
		n, _, errno := unix.RawSyscall(unix.SYS_GETDENTS64, uintptr(h.fd), uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)))
		if errno != unix.EINTR {
			return rawResult(n, errno)
		}
	}
	return retry(func() (int, error) { return unix.Getdents(h.fd, p) })
}

func rawResult(n uintptr, errno unix.Errno) (int, error) {
	if errno != 0 {
		return -1, errno
	}
	return int(n), nil
}
