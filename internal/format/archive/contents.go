package archive

import (
	"context"
	"io"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/format"
)

// Content is a regular file in an archive. Its name is "" in a file that is only compressed.
type Content struct {
	Name string
	// Open works only during the visit.
	Open func() (io.Reader, error)
}

// EachContent visits the regular files that wanted accepts, in one pass.
func EachContent(ctx context.Context, file format.File, wanted func(name string) bool, visit func(Content)) error {
	a, err := open(ctx, file)
	if err != nil {
		return err
	}
	if a == nil {
		entry, err := unpack(ctx, file)
		if err == nil && wanted("") {
			visit(Content{Open: func() (io.Reader, error) { return io.NewSectionReader(entry, 0, entry.Size), nil }})
		}
		return err
	}
	limit := min(maxScanned, max(smallContent, maxRatio*file.Size))
	left := limit
	err = a.walk(func(m member) bool {
		if !m.mode.IsRegular() || m.target != "" || m.name == "" || !wanted(m.name) {
			return ctx.Err() == nil
		}
		if m.size < 0 || m.size > left {
			left = -1
			return false
		}
		left -= m.size
		visit(Content{m.name, m.open})
		return ctx.Err() == nil
	})
	if left < 0 {
		return fault.New(fault.TooLarge, "%s unpacks to more than %s, which is the limit for its size. Name a folder in it, or give a glob.", file.Name, text.Size(limit))
	}
	return damaged(file, err)
}
