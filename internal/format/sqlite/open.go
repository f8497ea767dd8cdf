// Package sqlite reads SQLite databases, and changes them by row.
//
// Reading changes no file and adds none, and sees what is still in the WAL. A
// change is first rehearsed on a view of the database that cannot be written,
// which shows what triggers and foreign keys would do. Only the journal then
// makes it in the database itself.
package sqlite

import (
	"context"
	"errors"
	"io"
	"os"
	"runtime"
	"strings"
	"time"

	c "modernc.org/sqlite/lib"

	"tend/internal/base/fault"
	"tend/internal/base/volume"
	"tend/internal/files/workspace"
)

const (
	magic = "SQLite format 3\x00"
	// timeLimit bounds a query, and a change with its triggers.
	timeLimit = 10 * time.Second
)

func limited(ctx context.Context, name string) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, timeLimit, fault.New(fault.Timeout, "%s was busy with this for %v, which is the limit, and nothing was changed. Narrow it down, or use a command.", name, timeLimit))
}

func uri(path, query string) string {
	address := workspace.FileURL(path)
	address.RawQuery = query
	return address.String()
}

// reading is a connection that leaves the database's folder as it is.
type reading struct {
	*conn
	path string
	// unlocked is the file as it was, if it is read without locks.
	unlocked os.FileInfo
}

// openReading avoids the -wal and -shm files that even a read-only connection would make.
func openReading(ctx context.Context, path, name string) (r reading, err error) {
	r.path = path
	usesWAL, info, err := inspect(path, name)
	if err != nil {
		return r, err
	}
	_, noLog := os.Lstat(path + "-wal")
	_, noIndex := os.Lstat(path + "-shm")
	options := "readonly_shm=1"
	private := false
	switch {
	case usesWAL && noLog != nil: // nobody has it open
		options = "immutable=1"
		r.unlocked = info
	case noLog == nil && noIndex != nil: // a copy, or its program keeps the index in memory
		options = "vfs=unix-none"
		r.unlocked = info
		private = true
		if runtime.GOOS == "windows" {
			options = "vfs=win32-none"
		}
	}
	r.conn, err = connect(ctx, uri(path, options), name, c.SQLITE_OPEN_READONLY)
	if err != nil {
		return r, err
	}
	r.configure(c.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)
	if private {
		err = r.run("PRAGMA locking_mode=EXCLUSIVE") // which keeps the index in memory
		if err != nil {
			r.close()
		}
	}
	return r, err
}

func inspect(path, name string) (usesWAL bool, info os.FileInfo, err error) {
	const versionAt, walVersion = 19, 2
	file, err := volume.Open(path)
	if err != nil {
		return false, nil, err
	}
	defer file.Close()
	head, readErr := io.ReadAll(io.LimitReader(file, versionAt+1))
	info, err = file.Stat()
	if err != nil || readErr != nil {
		return false, nil, errors.Join(err, readErr)
	}
	if !strings.HasPrefix(string(head), magic) {
		return false, nil, notDatabase(name)
	}
	return len(head) > versionAt && head[versionAt] == walVersion, info, nil
}

// disturbed reports whether another program wrote while no lock kept it out.
func (r reading) disturbed() bool {
	if r.unlocked == nil {
		return false
	}
	now, err := os.Lstat(r.path)
	return err != nil || now.Size() != r.unlocked.Size() || !now.ModTime().Equal(r.unlocked.ModTime())
}

func notDatabase(name string) error {
	return fault.New(fault.Unsupported, "%s is named like a SQLite database, but it is encrypted or something else. Decrypt it first, or read %[1]s:bytes=0-255 to see it.", name)
}

func notReadOnly(name string) error {
	return fault.New(fault.Invalid, "a query can only read, and must be one statement. To change a row, use write or file_delete on %s:TABLE:KEY.", name)
}
