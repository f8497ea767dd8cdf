package archive

import (
	"archive/tar"
	"context"
	"io"
	"io/fs"
	"strings"
	"time"

	"tend/internal/base/fault"
	"tend/internal/format"
)

// Entry is a file, folder or link in an archive.
type Entry struct {
	// Name has / between its parts, and none at either end. It may hold "..".
	Name     string
	Size     int64
	Mode     fs.FileMode
	Modified time.Time
	// Target is where a symbolic link leads.
	Target string
	// Index is the place of the content in the archive.
	Index int
	// Unreadable is set if it is encrypted, packed in an unknown way, or a hard link to nothing.
	Unreadable bool
}

// Unpacker reads the entries of one archive, fastest in the order of their indexes.
type Unpacker struct {
	// Entries has the last entry of each name.
	Entries []Entry
	file    format.File
	archive archive
	// cursor is about to read the header of a tar's entry at next.
	cursor *tar.Reader
	next   int
}

// NewUnpacker lists an archive.
func NewUnpacker(ctx context.Context, file format.File) (*Unpacker, error) {
	a, err := openEntries(ctx, file)
	if err != nil {
		return nil, err
	}
	u := &Unpacker{file: file, archive: a}
	places := map[string]int{}
	err = a.walk(func(m member) bool {
		entry := u.entryOf(m, places)
		if at, seen := places[entry.Name]; seen {
			u.Entries[at] = entry
		} else if entry.Name != "" {
			places[entry.Name] = len(u.Entries)
			u.Entries = append(u.Entries, entry)
		}
		return true
	})
	if t, isTar := a.(*tarFile); isTar {
		t.ctx = context.WithoutCancel(ctx) // content is read later, by someone with a context of their own
	}
	return u, err
}

func openEntries(ctx context.Context, file format.File) (archive, error) {
	a, err := open(ctx, file)
	if err == nil && a == nil {
		return nil, fault.New(fault.Unsupported, "%s is one compressed file, and has no entries. read shows its content.", file.Name)
	}
	return a, err
}

func (u *Unpacker) entryOf(m member, places map[string]int) Entry {
	const longestTarget = 4096
	entry := Entry{Name: strings.TrimRight(m.name, "/"), Size: m.size, Mode: m.mode, Modified: m.modified, Index: m.index}
	_, isZip := u.archive.(*zipFile)
	switch {
	case m.mode.IsDir():
	case isZip:
		if t := m.modified; t.Location() == time.UTC { // the entry names no zone
			entry.Modified = time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, time.Local)
		}
		content, err := m.open()
		if err == nil && m.mode&fs.ModeSymlink != 0 {
			var target []byte
			target, err = io.ReadAll(io.LimitReader(content, longestTarget))
			entry.Target = string(target)
		}
		if closer, ok := content.(io.Closer); ok {
			_ = closer.Close() // it only hands back the decompressor
		}
		entry.Unreadable = err != nil
	case m.mode&fs.ModeSymlink != 0:
		entry.Target = m.target
	case m.target != "":
		at, found := places[m.target]
		if !found {
			entry.Unreadable = true
			break
		}
		twin := u.Entries[at]
		twin.Name = entry.Name
		return twin
	}
	return entry
}

// Open reads an entry, which gives no more than its size. It ends the reading of the one before.
func (u *Unpacker) Open(entry Entry) (io.Reader, error) {
	t, isTar := u.archive.(*tarFile)
	if !isTar {
		content, err := u.archive.reopen(entry.Index)
		return worded{u.file, content}, damaged(u.file, err)
	}
	if u.cursor == nil || entry.Index < u.next {
		stream, err := t.stream()
		if err != nil {
			return nil, err
		}
		u.cursor = tar.NewReader(stream)
		u.next = 0
	}
	for ; u.next <= entry.Index; u.next++ {
		if _, err := next(u.cursor); err != nil {
			return nil, damaged(u.file, err)
		}
	}
	return worded{u.file, u.cursor}, nil
}

// worded names the archive in the errors of an entry's content.
type worded struct {
	file    format.File
	content io.Reader
}

func (w worded) Read(p []byte) (int, error) {
	n, err := w.content.Read(p)
	if err == io.EOF { // a reader returns it bare
		return n, io.EOF
	}
	return n, damaged(w.file, err)
}
