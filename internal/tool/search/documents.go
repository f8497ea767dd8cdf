package search

import (
	"bytes"
	"context"
	"io"
	"slices"
	"strings"
	"sync"

	"tend/internal/base/text"
	"tend/internal/base/volume"
	"tend/internal/format"
	"tend/internal/format/document"
	"tend/internal/format/formats"
	engine "tend/internal/search"
	"tend/internal/tool"
)

// documents extracts text for one search, and remembers what had none to give.
type documents struct {
	env *tool.Env

	mu           sync.Mutex
	scannedPages int
	scanned      []string
	mislabelled  []string
}

func (*documents) Recognises(name string, head []byte) bool {
	return len(head) > 0 && document.Format{}.Recognises(format.File{Name: name, Head: head})
}

func (d *documents) Extract(ctx context.Context, abs string, yield func(engine.Extracted)) (known bool, err error) {
	opened, err := volume.Open(abs)
	if err != nil {
		return false, err
	}
	defer opened.Close()
	info, err := opened.Stat()
	if err != nil {
		return false, err
	}
	file := format.File{ReaderAt: opened, Size: info.Size(), Name: d.env.Files.Name(abs), Cache: d.env.Cache}
	file.Head, err = io.ReadAll(io.LimitReader(opened, text.SniffSize))
	if err != nil {
		return false, err
	}
	scanned := 0
	err = formats.Read(ctx, document.Format{TextOnly: true}, file, "", func(section format.Section) bool {
		if slices.Contains(section.Notes, document.ScanNote) {
			scanned++
		}
		yield(engine.Extracted{Section: section.Name, Text: section.Text, Wrapped: strings.HasPrefix(section.Name, "page=")})
		return ctx.Err() == nil
	})
	d.mu.Lock()
	defer d.mu.Unlock()
	if scanned > 0 {
		d.scannedPages += scanned
		d.scanned = append(d.scanned, file.Name)
	}
	if err != nil && isPlainText(file.Head) {
		d.mislabelled = append(d.mislabelled, file.Name)
		return false, nil
	}
	return true, err
}

func isPlainText(head []byte) bool {
	return !text.Form{}.IsBinary(head) && !bytes.Contains(head, []byte("%PDF-"))
}

// notes says what was not searched as a document.
func (d *documents) notes() []string {
	slices.Sort(d.scanned)
	slices.Sort(d.mislabelled)
	var notes []string
	if d.scannedPages > 0 {
		notes = append(notes, text.Count(d.scannedPages, "scanned page")+" had no text to search: "+some(d.scanned))
	}
	if len(d.mislabelled) > 0 {
		notes = append(notes, "not readable as a document, so searched as text: "+some(d.mislabelled))
	}
	return notes
}
