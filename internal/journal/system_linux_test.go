package journal_test

import (
	"io/fs"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// oddName is not UTF-8.
const oddName = "caf\xe9"

// capital differs from another name by case alone.
const capital = "A"

// secondDrive is in memory, where the thousands of runs of the fault tests are quick.
func secondDrive(testing.TB) string { return "/dev/shm" }

func makeUncopyable(path string) error { return syscall.Mkfifo(path, 0o600) }

func inodeOf(_ *testing.T, _ string, info fs.FileInfo) inodeID {
	stat := info.Sys().(*syscall.Stat_t)
	return inodeID{stat.Dev, stat.Ino}
}

// holdInode keeps a file's number from being used again.
func holdInode(t *testing.T, path string) {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	check(t, err)
	t.Cleanup(func() { _ = unix.Close(fd) })
}
