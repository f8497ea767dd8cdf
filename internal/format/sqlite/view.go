package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"unsafe"

	"modernc.org/libc"
	c "modernc.org/sqlite/lib"

	"tend/internal/files/change"
)

// A view is a database over any io.ReaderAt, through a file system that cannot
// write. Changes to it stay in SQLite's cache, and are never committed.

const viewSystem = "tend-view"

var (
	// views holds an *io.SectionReader for each view's number.
	views    sync.Map
	lastView atomic.Int64
)

// viewFile is an open view as SQLite holds it.
type viewFile struct {
	methods uintptr
	number  int64
}

func (f *viewFile) content() *io.SectionReader {
	content, _ := views.Load(f.number)
	return content.(*io.SectionReader)
}

var registerViews = sync.OnceFunc(func() {
	setUp()
	tls := libc.NewTLS()
	defer tls.Close()
	methods := c.Xsqlite3_malloc(tls, int32(unsafe.Sizeof(c.Tsqlite3_io_methods{})))
	*at[c.Tsqlite3_io_methods](methods) = c.Tsqlite3_io_methods{
		FiVersion: 1, FxClose: callback(viewClose), FxRead: callback(viewRead), FxFileSize: callback(viewSize),
		FxWrite:    callback(viewWrite),
		FxTruncate: callback(viewTruncate),
		FxSync:     callback(viewIgnore), FxLock: callback(viewIgnore), FxUnlock: callback(viewIgnore),
		FxCheckReservedLock: callback(viewReserved), FxFileControl: callback(viewControl),
		FxSectorSize: callback(viewTrait), FxDeviceCharacteristics: callback(viewTrait),
	}
	address := c.Xsqlite3_malloc(tls, int32(unsafe.Sizeof(c.Tsqlite3_vfs{})))
	system := at[c.Tsqlite3_vfs](address)
	*system = *at[c.Tsqlite3_vfs](c.Xsqlite3_vfs_find(tls, 0))
	system.FzName = cString(viewSystem)
	system.FpAppData = methods
	system.FszOsFile = int32(unsafe.Sizeof(viewFile{}))
	system.FxOpen = callback(viewOpen)
	system.FxAccess = callback(viewAccess)
	system.FxDelete = callback(viewDelete)
	system.FxFullPathname = callback(viewName)
	c.Xsqlite3_vfs_register(tls, address, 0)
})

func openView(ctx context.Context, content *io.SectionReader, name string) (*conn, error) {
	registerViews()
	number := lastView.Add(1)
	views.Store(number, content)
	k, err := connect(ctx, fmt.Sprintf("file:view?vfs=%s&number=%d", viewSystem, number), name, c.SQLITE_OPEN_READWRITE)
	if err != nil {
		views.Delete(number)
		return nil, err
	}
	k.configure(c.SQLITE_DBCONFIG_DEFENSIVE, false)
	if err := k.run("PRAGMA journal_mode=MEMORY", "PRAGMA temp_store=MEMORY", "PRAGMA cache_spill=OFF"); err != nil {
		k.close()
		return nil, err
	}
	k.configure(c.SQLITE_DBCONFIG_DEFENSIVE, true)
	return k, nil
}

func viewOpen(tls *libc.TLS, system, name, file uintptr, flags int32, openedAs uintptr) int32 {
	*at[viewFile](file) = (viewFile{})
	if flags&c.SQLITE_OPEN_MAIN_DB == 0 {
		return c.SQLITE_CANTOPEN
	}
	parameter := cString("number")
	defer libc.Xfree(tls, parameter)
	*at[viewFile](file) = viewFile{at[c.Tsqlite3_vfs](system).FpAppData, c.Xsqlite3_uri_int64(tls, name, parameter, 0)}
	if openedAs != 0 {
		*at[int32](openedAs) = flags
	}
	return c.SQLITE_OK
}

func viewRead(_ *libc.TLS, file, buffer uintptr, size int32, offset int64) int32 {
	const writeVersionAt, readVersionAt, withoutWAL = 18, 19, 1
	p := libc.GoBytes(buffer, int(size))
	n, err := at[viewFile](file).content().ReadAt(p, offset)
	if offset == 0 && n > readVersionAt {
		p[writeVersionAt], p[readVersionAt] = withoutWAL, withoutWAL
	}
	clear(p[n:])
	if n == len(p) {
		return c.SQLITE_OK
	} else if errors.Is(err, io.EOF) {
		return c.SQLITE_IOERR_SHORT_READ
	}
	return c.SQLITE_IOERR_READ
}

func viewSize(_ *libc.TLS, file, size uintptr) int32 {
	*at[int64](size) = at[viewFile](file).content().Size()
	return c.SQLITE_OK
}

func viewClose(_ *libc.TLS, file uintptr) int32 {
	views.Delete(at[viewFile](file).number)
	return c.SQLITE_OK
}

func viewName(tls *libc.TLS, _, name uintptr, _ int32, full uintptr) int32 {
	libc.Xstrcpy(tls, full, name)
	return c.SQLITE_OK
}

func viewAccess(tls *libc.TLS, system, _ uintptr, _ int32, found uintptr) int32 {
	return viewReserved(tls, system, found)
}

func viewReserved(_ *libc.TLS, _, answer uintptr) int32 {
	*at[int32](answer) = 0
	return c.SQLITE_OK
}

func viewWrite(*libc.TLS, uintptr, uintptr, int32, int64) int32 { return c.SQLITE_READONLY }
func viewTruncate(*libc.TLS, uintptr, int64) int32              { return c.SQLITE_READONLY }
func viewDelete(*libc.TLS, uintptr, uintptr, int32) int32       { return c.SQLITE_OK }
func viewIgnore(*libc.TLS, uintptr, int32) int32                { return c.SQLITE_OK }
func viewControl(*libc.TLS, uintptr, int32, uintptr) int32      { return c.SQLITE_NOTFOUND }
func viewTrait(*libc.TLS, uintptr) int32                        { return 0 }

// pages is the content of a database as one reading transaction sees it, the WAL included.
type pages struct {
	*conn
	size int64
}

func snapshot(k *conn) (*io.SectionReader, error) {
	if err := k.run("BEGIN"); err != nil {
		return nil, err
	}
	rows, err := k.all("SELECT page_size, page_count FROM pragma_page_size, pragma_page_count, (SELECT count(*) FROM sqlite_schema)")
	if err != nil {
		return nil, err
	}
	size := number(rows[0][0])
	return io.NewSectionReader(pages{k, size}, 0, size*number(rows[0][1])), nil
}

// ReadAt reads within one page, as SQLite does.
func (p pages) ReadAt(buffer []byte, offset int64) (int, error) {
	rows, err := p.all("SELECT data FROM sqlite_dbpage WHERE pgno = ?", integer(offset/p.size+1))
	if err != nil {
		return 0, err
	}
	if len(rows) == 0 || rows[0][0].Type() != change.Blob {
		return 0, io.EOF
	}
	return copy(buffer, rows[0][0].Content()[offset%p.size:]), nil
}
