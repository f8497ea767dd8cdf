//go:build unix

package volume

import "golang.org/x/sys/unix"

// lockedElsewhere finds a process that holds a lock on one of the files, as
// SQLite does for as long as it has a database open in WAL mode.
func lockedElsewhere(paths []string) string {
	for _, path := range paths {
		file, err := Open(path)
		if err != nil {
			continue
		}
		lock := unix.Flock_t{Type: unix.F_WRLCK}
		err = unix.FcntlFlock(file.Fd(), unix.F_GETLK, &lock)
		_ = file.Close()
		if err == nil && lock.Type != unix.F_UNLCK {
			return "another program"
		}
	}
	return ""
}
