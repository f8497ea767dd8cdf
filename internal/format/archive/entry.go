package archive

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/change"
	"tend/internal/files/workspace"
	"tend/internal/format"
)

// found is the member that a selector names.
type found struct {
	member
	// rest is what follows its name, and rank how well the name matched.
	rest string
	rank int
	// data is the content, unless it is too large to hold or err says why not.
	data []byte
	err  error
}

// Open implements [format.Container].
func (Format) Open(ctx context.Context, file format.File, selected string) (*format.Entry, error) {
	own, _ := format.CutLines(selected)
	if own == "" && strings.HasPrefix(selected, "bytes=") && !IsOnlyCompressed(file) {
		return nil, nil // the bytes of an archive can be seen even if it is damaged
	}
	a, err := open(ctx, file)
	if err != nil {
		return nil, err
	}
	if a == nil {
		entry, err := unpack(ctx, file)
		if err != nil {
			return nil, err
		}
		entry.Rest = selected
		return entry, nil
	}
	if selected == "" {
		return nil, nil
	}
	// Only a small compressed tar is worth inflating to its end for a later twin.
	f, err := find(a, selected, codecOf(file.Head) == nil || file.Size <= 4<<20)
	if err != nil || f == nil || f.mode.IsDir() {
		return nil, err
	}
	if err := f.load(file, a); err != nil {
		return nil, err
	}
	entry := held(f.data)
	if f.data == nil {
		entry = streamed(file, f.size, func() (io.Reader, error) { return a.reopen(f.index) })
	}
	entry.Name, entry.Rest = f.name, f.rest
	return entry, nil
}

// IsOnlyCompressed reports whether a file is one compressed stream that holds no tar.
func IsOnlyCompressed(file format.File) bool {
	packing := codecOf(file.Head)
	if packing == nil {
		return false
	}
	head, err := packing.head(file)
	return err == nil && !holdsTar(file, head)
}

// find returns the member with the longest name that starts selected, or nil.
// Of several with one name it is the last, which unpacking would leave, unless
// the search is not thorough and ends at the first.
func find(a archive, selected string, thorough bool) (*found, error) {
	selected = clean(selected)
	spelled := workspace.Spelling(selected, false)
	var best *found
	err := a.walk(func(m member) bool {
		rank := 2*len(m.name) + 1
		rest, ok := cutName(selected, m.name)
		if !ok {
			rank--
			rest, ok = cutName(spelled, workspace.Spelling(m.name, false))
		}
		if !ok || best != nil && rank < best.rank {
			return true
		}
		best = &found{member: m, rest: rest, rank: rank}
		if m.mode.IsRegular() && m.target == "" && m.size <= change.MaxEditable {
			best.data, best.err = m.read()
		}
		return thorough && m.size <= maxEntrySize
	})
	return best, err
}

func cutName(selected, name string) (rest string, ok bool) {
	rest, ok = strings.CutPrefix(selected, name)
	return strings.TrimPrefix(rest, ":"), ok && name != "" && (rest == "" || rest[0] == ':' || rest[0] == '?' && strings.Contains(rest, "="))
}

func (m member) read() ([]byte, error) {
	r, err := m.open()
	if err != nil {
		return nil, err
	}
	buffer := bytes.NewBuffer(make([]byte, 0, m.size+bytes.MinRead))
	_, err = buffer.ReadFrom(r)
	return buffer.Bytes(), err
}

// load follows a hard link, and returns why the content cannot be read.
func (f *found) load(file format.File, a archive) error {
	if f.mode.IsRegular() && f.target != "" {
		twin, err := find(a, f.target, false)
		if err != nil || twin == nil || twin.target != "" {
			return damaged(file, errors.Join(err, errors.New("the target of the link "+f.name+" is missing")))
		}
		f.index = twin.index
		f.size = twin.size
		f.data = twin.data
		f.err = twin.err
	}
	name := file.Name + ":" + f.name
	switch {
	case f.mode&fs.ModeSymlink != 0:
		if r, err := f.open(); f.target == "" && err == nil { // a zip keeps the target as content
			target, _ := io.ReadAll(io.LimitReader(r, 1024))
			f.target = string(target)
		}
		return fault.New(fault.Unsupported, "%s is a link to %q. Name the entry that it leads to.", name, f.target)
	case !f.mode.IsRegular():
		return fault.New(fault.Unsupported, "%s is a %s, which has no content.", name, workspace.KindOf(f.mode))
	case f.size > maxEntrySize:
		return fault.New(fault.TooLarge, "%s unpacks to %s, and the limit is %s. Use a command for it.", name, text.Size(f.size), text.Size(maxEntrySize))
	}
	return damaged(file, f.err)
}

func held(data []byte) *format.Entry {
	return &format.Entry{ReaderAt: bytes.NewReader(data), Size: int64(len(data))}
}

func streamed(file format.File, size int64, open func() (io.Reader, error)) *format.Entry {
	return &format.Entry{ReaderAt: &stream{file: file, size: size, open: open}, Size: size, Streamed: true}
}

// stream reads at any offset of content that can only be inflated from its start.
type stream struct {
	file     format.File
	size, at int64
	open     func() (io.Reader, error)
	reader   io.Reader
}

func (s *stream) ReadAt(p []byte, offset int64) (n int, err error) {
	if offset >= s.size {
		return 0, io.EOF
	}
	if s.reader == nil || offset < s.at {
		s.reader, err = s.open()
		if err != nil {
			return 0, damaged(s.file, err)
		}
		s.at = 0
	}
	_, err = io.CopyN(io.Discard, s.reader, offset-s.at)
	if err == nil {
		n, err = io.ReadFull(s.reader, p[:min(int64(len(p)), s.size-offset)])
	}
	s.at = offset + int64(n)
	if err != nil {
		s.reader = nil
		return n, damaged(s.file, err)
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}
