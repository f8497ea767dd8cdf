package search

import (
	"context"
	"io"
	"slices"
	"strings"
	"sync"

	"tend/internal/format"
	"tend/internal/format/document"
	"tend/internal/format/formats"
	"tend/internal/text"
	"tend/internal/tool"
	"tend/internal/volume"
)

// documents extracts text for one search, and remembers what had none to give.
type documents struct {
	env *tool.Env
	// named is the file that was asked for, whose failure is that of the search.
	named string

	mu       sync.Mutex
	scanned  int
	failures []string
	failure  error
}

func (d *documents) extract(ctx context.Context, abs string, yield func(section, text string)) (known bool, err error) {
	opened, err := volume.Open(abs)
	if err != nil {
		return false, err
	}
	defer opened.Close()
	info, err := opened.Stat()
	if err != nil {
		return false, err
	}
	file, reader := format.File{ReaderAt: opened, Size: info.Size(), Name: d.env.Files.Name(abs), Cache: d.env.Cache}, document.Format{TextOnly: true}
	if file.Head, err = io.ReadAll(io.LimitReader(opened, text.SniffSize)); err != nil || !reader.Recognises(file) {
		return false, err
	}
	scanned := 0
	err = formats.Read(ctx, reader, file, "", func(section format.Section) bool {
		if slices.Contains(section.Notes, document.ScanNote) {
			scanned++
		}
		yield(section.Name, section.Text)
		return ctx.Err() == nil
	})
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.scanned += scanned; err != nil && abs == d.named {
		d.failure = err
	} else if err != nil {
		cause, _, _ := strings.Cut(err.Error(), ". ")
		d.failures = append(d.failures, text.VisibleLine(text.Clip(cause, 120)))
	}
	return true, err
}

// notes says what was not searched.
func (d *documents) notes() []string {
	const mostNamed = 3
	slices.Sort(d.failures)
	notes := d.failures[:min(len(d.failures), mostNamed)]
	if d.scanned > 0 {
		notes = append(notes, text.Count(d.scanned, "scanned page")+" had no text to search")
	}
	return notes
}
