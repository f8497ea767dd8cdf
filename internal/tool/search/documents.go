package search

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/base/volume"
	"tend/internal/format"
	"tend/internal/format/cache"
	"tend/internal/format/document"
	"tend/internal/format/formats"
	"tend/internal/format/soffice"
	engine "tend/internal/search"
	"tend/internal/tool"
)

// trimEvery is how many bytes a search adds to the cache before it makes room.
const trimEvery = 32 << 20

// documents extracts text for one search, and remembers what had none to give.
type documents struct {
	env *tool.Env

	mu           sync.Mutex
	scannedPages int
	// passedOver holds names, by the note that says why.
	passedOver map[string][]string
	scanned    []string
	untrimmed  int
}

// extraction is all of a document's text, as the cache keeps it.
type extraction struct {
	Pieces       []engine.Extracted
	ScannedPages int
}

func (*documents) Recognises(name string, head []byte) bool {
	return len(head) > 0 && document.Format{}.Recognises(format.File{Name: name, Head: head})
}

// withFile opens a file for use. unchanged tells whether it is still as it was when it was opened.
func withFile(env *tool.Env, abs string, use func(file format.File, unchanged func() bool) error) error {
	opened, err := volume.Open(abs)
	if err != nil {
		return err
	}
	defer opened.Close()
	info, err := opened.Stat()
	if err != nil {
		return err
	}
	file := format.File{ReaderAt: opened, Size: info.Size(), Name: env.Files.Name(abs), Cache: env.Cache, Programs: &env.Programs}
	file.Private = env.Files.IsPrivate(abs)
	file.Head, err = io.ReadAll(io.LimitReader(opened, text.SniffSize))
	if err != nil {
		return err
	}
	return use(file, func() bool {
		now, err := opened.Stat()
		return err == nil && now.Size() == info.Size() && now.ModTime().Equal(info.ModTime())
	})
}

func (d *documents) Extract(ctx context.Context, abs string, yield func(engine.Extracted)) (known bool, err error) {
	err = withFile(d.env, abs, func(file format.File, unchanged func() bool) (err error) {
		known, err = d.extract(ctx, file, unchanged, yield)
		return err
	})
	return known, err
}

func (d *documents) extract(ctx context.Context, file format.File, unchanged func() bool, yield func(engine.Extracted)) (known bool, err error) {
	entry := cache.For(file, "text")
	var found extraction
	if stored, hit := entry.Get(); hit && json.Unmarshal(stored, &found) == nil {
		for _, piece := range found.Pieces {
			yield(piece)
		}
		d.noteScans(file.Name, found.ScannedPages)
		return true, nil
	}
	size := 0
	err = formats.Read(ctx, document.Format{TextOnly: true}, file, "", func(section format.Section) bool {
		if slices.Contains(section.Notes, document.ScanNote) {
			found.ScannedPages++
		}
		piece := engine.Extracted{Section: section.Name, Text: text.Valid(section.Text), Wrapped: strings.HasPrefix(section.Name, "page=")}
		size += len(piece.Text)
		if size <= cache.MaxEntry {
			found.Pieces = append(found.Pieces, piece)
		}
		yield(piece)
		return ctx.Err() == nil
	})
	d.noteScans(file.Name, found.ScannedPages)
	if err == nil && ctx.Err() == nil && size <= cache.MaxEntry && unchanged() {
		d.keep(entry, found)
	}
	if fault.Is(err, fault.Unavailable) {
		d.passOver(soffice.Install+", to search the text of", file.Name)
	}
	if err != nil && isPlainText(file.Head) {
		d.passOver("not readable as a document, so searched as text", file.Name)
		return false, nil
	}
	return true, err
}

func isPlainText(head []byte) bool {
	return !text.Form{}.IsBinary(head) && !bytes.Contains(head, []byte("%PDF-"))
}

func (d *documents) keep(entry cache.Entry, found extraction) {
	stored, _ := json.Marshal(found) // strings and numbers cannot fail
	entry.Put(stored)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.untrimmed += len(stored)
	if d.untrimmed > trimEvery {
		d.trim()
	}
}

// trim keeps the cache within its bounds, if this search has added to it.
func (d *documents) trim() {
	if d.untrimmed > 0 {
		cache.Trim(d.env.Cache)
	}
	d.untrimmed = 0
}

func (d *documents) noteScans(name string, pages int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if pages > 0 {
		d.scannedPages += pages
		d.scanned = append(d.scanned, name)
	}
}

func (d *documents) passOver(why, name string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.passedOver == nil {
		d.passedOver = map[string][]string{}
	}
	d.passedOver[why] = append(d.passedOver[why], name)
}

// notes says what was not searched as a document.
func (d *documents) notes() []string {
	slices.Sort(d.scanned)
	var notes []string
	if d.scannedPages > 0 {
		notes = append(notes, text.Count(d.scannedPages, "scanned page")+" had no text to search: "+some(d.scanned))
	}
	for _, why := range slices.Sorted(maps.Keys(d.passedOver)) {
		slices.Sort(d.passedOver[why])
		notes = append(notes, why+": "+some(d.passedOver[why]))
	}
	return notes
}
