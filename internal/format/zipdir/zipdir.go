// Package zipdir opens a zip file, unless its directory is too large to hold.
package zipdir

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
)

// maxSize bounds the names and comments of all entries.
const maxSize = 96 << 20

// ErrTooMany means that the directory has too many entries, or too long ones.
var ErrTooMany = errors.New("too many entries")

// Open reads a directory of at most maxEntries. Names are not judged, as nothing is unpacked here.
func Open(r io.ReaderAt, size int64, maxEntries int) (*zip.Reader, error) {
	const readTwice = 2000 // the entries that pass by in the search for the directory's end
	meter := &metered{ReaderAt: r, bytes: maxSize, entries: maxEntries + readTwice}
	archive, err := zip.NewReader(meter, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, err
	}
	if len(archive.File) > maxEntries {
		return nil, ErrTooMany
	}
	meter.lifted = true
	return archive, nil
}

// metered counts entries as they are read, since the zip reader keeps them all before it tells their number.
type metered struct {
	io.ReaderAt
	bytes, entries int
	lifted         bool
}

func (m *metered) ReadAt(p []byte, offset int64) (int, error) {
	n, err := m.ReaderAt.ReadAt(p, offset)
	if m.lifted {
		return n, err
	}
	m.bytes -= n
	m.entries -= bytes.Count(p[:n], []byte("PK\x01\x02"))
	if m.bytes < 0 || m.entries < 0 {
		return 0, ErrTooMany
	}
	return n, err
}
