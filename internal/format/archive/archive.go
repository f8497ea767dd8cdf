// Package archive reads and rewrites zip and tar files, and files that are
// only compressed. A rewrite copies the other entries byte for byte.
package archive

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"time"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/format"
)

// The limits.
const (
	maxEntries = 500_000
	// maxEntrySize is the inflated size of the largest entry that is read.
	maxEntrySize = 1 << 30
	// maxScanned is how much of a compressed file is inflated. Past smallContent, it is also at most maxRatio times the file's size.
	maxScanned   = 16 << 30
	smallContent = 256 << 20
	maxRatio     = 30
	// maxWindow is the memory that a decompressor may ask for, which is what the zstd program allows.
	maxWindow = 128 << 20
	// maxRewritten is the inflated size of the largest tar that is changed.
	maxRewritten = 128 << 20
)

// Format is archives and compressed files.
type Format struct{}

// member is an entry of any kind of archive.
type member struct {
	// name is clean, and ends in / for a folder. index is its place in the archive.
	name     string
	index    int
	size     int64
	mode     fs.FileMode
	modified time.Time
	// target is what a link in a tar leads to. A hard link's mode is a file's.
	target    string
	encrypted bool
	// open reads the content, and works only while the member is being visited.
	open func() (io.Reader, error)
}

// archive is one kind of archive.
type archive interface {
	// walk visits the members in order, until visit returns false.
	walk(visit func(member) bool) error
	// reopen reads the content of the member at an index.
	reopen(index int) (io.Reader, error)
	rewrite(changes changes) ([]byte, error)
}

// Recognises implements [format.Format].
func (Format) Recognises(file format.File) bool {
	named := file.Extension() == ".zip" || file.Extension() == ".tar" || namedCompressedTar(file.Name)
	return isZip(file.Head) || isTar(file.Head) || codecOf(file.Head) != nil || named && file.Size > 0
}

// open returns the archive in a file, or nil if the file is only compressed.
func open(ctx context.Context, file format.File) (archive, error) {
	packing := codecOf(file.Head)
	switch {
	case isTar(file.Head):
		return &tarFile{ctx: ctx, file: file}, nil
	case packing != nil:
		head, err := packing.head(file)
		if err != nil || !holdsTar(file, head) {
			return nil, err
		}
		return &tarFile{ctx: ctx, file: file, packing: packing}, nil
	case !isZip(file.Head) && file.Extension() != ".zip":
		if isEmptyTar(file.Head) {
			return &tarFile{ctx: ctx, file: file}, nil
		}
		return nil, mislabelled(file)
	}
	return openZip(file)
}

// Read implements [format.Format]. It lists the entries, or those of a folder.
func (Format) Read(ctx context.Context, file format.File, selector string, yield func(format.Section) bool) error {
	a, err := open(ctx, file)
	if err != nil {
		return err
	}
	if a == nil {
		return readPacked(ctx, file, yield)
	}
	folder := strings.TrimPrefix(strings.TrimSuffix(clean(selector), "/")+"/", "/")
	count := 0
	size := int64(0)
	stopped := false
	err = a.walk(func(m member) bool {
		if m.name == "" || !strings.HasPrefix(m.name, folder) {
			return true
		}
		count, size = count+1, size+m.size
		stopped = !yield(format.Section{Text: m.String() + "\n"})
		return !stopped
	})
	switch {
	case err != nil || stopped:
		return err
	case count == 0 && folder != "":
		return fault.New(fault.NotFound, "%s has no entry %q. Read %[1]s to list its entries.", file.Name, text.Clip(selector, 200))
	}
	noun := "entries"
	if count == 1 {
		noun = "entry"
	}
	yield(format.Section{Notes: []string{fmt.Sprintf("%d %s, %s unpacked; read one as %s:NAME", count, noun, text.Size(size), file.Name)}})
	return nil
}

func (m member) String() string {
	line := text.VisibleLine(m.name)
	switch {
	case m.mode.IsDir():
		return line
	case m.target != "":
		return line + "  (link to " + text.VisibleLine(m.target) + ")"
	case m.mode&fs.ModeSymlink != 0:
		return line + "  (link)"
	case !m.mode.IsRegular():
		return line + "  (special file)"
	}
	line += "  (" + text.Size(m.size) + ", " + m.modified.Format("2006-01-02 15:04")
	if m.encrypted {
		line += ", encrypted"
	}
	return line + ")"
}

// clean returns a stored or typed name without the ways in which programs differ in writing it.
func clean(name string) string {
	name = strings.ReplaceAll(name, `\`, "/")
	for {
		shorter := strings.TrimPrefix(strings.TrimPrefix(name, "./"), "/")
		if shorter == name {
			break
		}
		name = shorter
	}
	if name == "." {
		return ""
	}
	return name
}

func mislabelled(file format.File) error {
	looks := "its content is something else"
	if bytes.IndexByte(file.Head, 0) < 0 {
		looks = fmt.Sprintf("it is text that starts with %q", text.Clip(string(file.Head), 40))
	}
	return fault.New(fault.Unsupported, "%s is named like an archive but is not one: %s. Read %[1]s:bytes=0-4095 to see it.", file.Name, looks)
}

// damaged words a parser's error.
func damaged(file format.File, err error) error {
	if _, known := errors.AsType[*fault.Error](err); known || err == nil || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return fault.New(fault.Failed, "%s is cut off: it ends before its data does. Get a complete copy.", file.Name)
	}
	return fault.New(fault.Failed, "%s is damaged (%v). Get another copy.", file.Name, err)
}

func tooMany(file format.File) error {
	return fault.New(fault.TooLarge, "%s has more than %d entries, which is the limit. Use a command for it.", file.Name, maxEntries)
}
