package sqlite

import (
	"context"
	"sync"
	"time"
	"unsafe"

	"modernc.org/libc"
	c "modernc.org/sqlite/lib"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/change"
)

// SQLite is used through its C interface. The database/sql driver would not do: it
// turns text that looks like a date into a time, so a row could not be put back exactly.
// Nor would github.com/ncruces/go-sqlite3, though it needs no pointers: it writes to the
// -shm file of a WAL database that it only reads, and lacks sqlite_dbpage, which feeds a view.

const (
	// maxValue is the size of the largest text or blob.
	maxValue = 256 << 20
	// busyWait is how long another program's lock is waited for.
	busyWait = 5 * time.Second
	// transient tells SQLite to copy what is bound.
	transient = ^uintptr(0)
)

// conn is a connection, for one goroutine.
type conn struct {
	ctx  context.Context
	name string
	tls  *libc.TLS
	db   uintptr
	// out is where C functions return two pointers.
	out uintptr
	// authorise and changed, if set, are told what a statement would do and each row that it changes.
	authorise func(action int32, subject string) bool
	changed   func(rowEvent)
}

// conns finds a connection by its handle, which is all that a callback gets.
var conns sync.Map

func connOf(db uintptr) *conn {
	found, _ := conns.Load(db)
	return found.(*conn)
}

// callback returns a declared function as C code takes it.
func callback[F any](f F) uintptr { return *(*uintptr)(unsafe.Pointer(&struct{ f F }{f})) }

// at returns the value at an address in C memory.
func at[T any](address uintptr) *T {
	var zero T
	return (*T)(unsafe.Pointer(unsafe.SliceData(libc.GoBytes(address, int(unsafe.Sizeof(zero))))))
}

func cString(s string) uintptr {
	p, err := libc.CString(s)
	if err != nil {
		panic(err) // out of memory
	}
	return p
}

// setUp is what the driver does before its first connection.
var setUp = sync.OnceFunc(c.PatchIssue199)

func connect(ctx context.Context, uri, name string, flags int32) (*conn, error) {
	const stepsBetweenChecks = 1000
	setUp()
	k := &conn{ctx: ctx, name: name, tls: libc.NewTLS()}
	k.out = libc.Xcalloc(k.tls, 2, 8)
	cURI := cString(uri)
	defer libc.Xfree(k.tls, cURI)
	code := c.Xsqlite3_open_v2(k.tls, cURI, k.out, flags|c.SQLITE_OPEN_URI|c.SQLITE_OPEN_EXRESCODE, 0)
	k.db = *at[uintptr](k.out)
	if code != c.SQLITE_OK {
		defer k.close()
		return nil, k.failure(code)
	}
	conns.Store(k.db, k)
	c.Xsqlite3_busy_timeout(k.tls, k.db, int32(busyWait.Milliseconds()))
	c.Xsqlite3_limit(k.tls, k.db, c.SQLITE_LIMIT_ATTACHED, 0)
	c.Xsqlite3_limit(k.tls, k.db, c.SQLITE_LIMIT_LENGTH, maxValue)
	c.Xsqlite3_progress_handler(k.tls, k.db, stepsBetweenChecks, callback(onProgress), k.db)
	c.Xsqlite3_set_authorizer(k.tls, k.db, callback(onAuthorise), k.db)
	c.Xsqlite3_preupdate_hook(k.tls, k.db, callback(onChange), k.db)
	k.configure(c.SQLITE_DBCONFIG_DEFENSIVE, true)
	return k, nil
}

// close rolls back what was not committed. It may be called twice.
func (k *conn) close() {
	if k.tls == nil {
		return
	}
	k.authorise, k.changed = nil, nil
	c.Xsqlite3_progress_handler(k.tls, k.db, 0, 0, 0)
	c.Xsqlite3_set_authorizer(k.tls, k.db, 0, 0)
	c.Xsqlite3_preupdate_hook(k.tls, k.db, 0, 0)
	conns.Delete(k.db)
	c.Xsqlite3_close_v2(k.tls, k.db)
	libc.Xfree(k.tls, k.out)
	k.tls.Close()
	k.tls = nil
}

func (k *conn) configure(option int32, on bool) {
	c.Xsqlite3_db_config(k.tls, k.db, option, libc.VaList(k.out, libc.Bool32(on), uintptr(0)))
}

// breaksForeignKeys reports whether a deferred constraint would fail the commit.
func (k *conn) breaksForeignKeys() bool {
	c.Xsqlite3_db_status(k.tls, k.db, c.SQLITE_DBSTATUS_DEFERRED_FKS, k.out, k.out+8, 0)
	return *at[int32](k.out) != 0
}

func onProgress(_ *libc.TLS, db uintptr) int32 { return libc.Bool32(connOf(db).ctx.Err() != nil) }

func onAuthorise(_ *libc.TLS, db uintptr, action int32, subject, _, _, _ uintptr) int32 {
	if k := connOf(db); k.authorise != nil && !k.authorise(action, libc.GoString(subject)) {
		return c.SQLITE_DENY
	}
	return c.SQLITE_OK
}

// rowEvent is a row that is about to change. Its functions work only during the callback.
type rowEvent struct {
	table         string
	caused        bool
	before, after func() (values []change.Value, rowid int64)
}

func onChange(tls *libc.TLS, db, _ uintptr, action int32, _, table uintptr, oldRowid, newRowid int64) {
	k := connOf(db)
	if k.changed == nil {
		return
	}
	side := func(get func(*libc.TLS, uintptr, int32, uintptr) int32, rowid int64, absent int32) func() ([]change.Value, int64) {
		return func() (values []change.Value, _ int64) {
			for i := int32(0); action != absent && i < c.Xsqlite3_preupdate_count(tls, db); i++ {
				values = append(values, change.Null)
				if get(tls, db, i, k.out) == c.SQLITE_OK {
					values[i] = k.value(*at[uintptr](k.out))
				}
			}
			return values, rowid
		}
	}
	k.changed(rowEvent{
		table: libc.GoString(table), caused: c.Xsqlite3_preupdate_depth(tls, db) > 0,
		before: side(c.Xsqlite3_preupdate_old, oldRowid, c.SQLITE_INSERT), after: side(c.Xsqlite3_preupdate_new, newRowid, c.SQLITE_DELETE),
	})
}

func (k *conn) value(v uintptr) change.Value {
	content := func(p uintptr) change.Value {
		return change.Value(libc.GoBytes(p, int(c.Xsqlite3_value_bytes(k.tls, v))))
	}
	switch c.Xsqlite3_value_type(k.tls, v) {
	case c.SQLITE_INTEGER:
		return integer(c.Xsqlite3_value_int64(k.tls, v))
	case c.SQLITE_FLOAT:
		return float(c.Xsqlite3_value_double(k.tls, v))
	case c.SQLITE_TEXT:
		return change.Text + content(c.Xsqlite3_value_text(k.tls, v))
	case c.SQLITE_BLOB:
		return change.Blob + content(c.Xsqlite3_value_blob(k.tls, v))
	}
	return change.Null
}

// failure words a result code. A statement that SQLite refuses is fault.Invalid.
func (k *conn) failure(code int32) error {
	cause := text.Clip(libc.GoString(c.Xsqlite3_errmsg(k.tls, k.db)), 400)
	if code == c.SQLITE_READONLY_ROLLBACK {
		return fault.New(fault.Failed, "%s has a transaction that a crash cut short, and reading cannot undo it. Open it once with sqlite3 or its own program.", k.name)
	}
	switch code & 0xff {
	case c.SQLITE_INTERRUPT:
		return context.Cause(k.ctx)
	case c.SQLITE_BUSY, c.SQLITE_LOCKED:
		return fault.New(fault.Timeout, "%s stayed locked by another program for %v, and nothing was changed. Try again when that has finished.", k.name, busyWait)
	case c.SQLITE_CORRUPT, c.SQLITE_NOTADB:
		return fault.New(fault.Failed, "%s is cut off or damaged (%s). Get another copy, or try .recover in sqlite3.", k.name, cause)
	case c.SQLITE_CONSTRAINT, c.SQLITE_MISMATCH:
		return fault.New(fault.Invalid, "%s refuses this, so nothing was changed: %s. Read %[1]s for its schema.", k.name, cause)
	case c.SQLITE_TOOBIG:
		return fault.New(fault.TooLarge, "a value in %s has more than %s, which is the limit. Select a part of it with substr.", k.name, text.Size(maxValue))
	case c.SQLITE_AUTH:
		return notReadOnly(k.name)
	case c.SQLITE_ERROR:
		return fault.New(fault.Invalid, "%s: %s. Read %[1]s for its schema.", k.name, cause)
	}
	return fault.New(fault.Failed, "%s: %s. Check the file, its folder and their permissions.", k.name, cause)
}
