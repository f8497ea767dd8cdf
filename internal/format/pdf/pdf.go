// Package pdf reads the text of a PDF in reading order, and draws its pages.
// The parser is pdfium, run as WebAssembly: it sees the one document, and
// neither files nor the network.
package pdf

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"time"

	"github.com/klippa-app/go-pdfium"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/format/doc"
)

const (
	// pageTime bounds opening the document, and the work on one page.
	pageTime = 8 * time.Second
	maxPages = 1 << 20
)

// Document is an open PDF.
type Document struct {
	ctx         context.Context
	pdfium      pdfium.Pdfium
	handle      references.FPDF_DOCUMENT
	pages       int
	attachments int
	killed      bool
}

// Open starts pdfium, whose compiled code is kept in the folder cache.
func Open(ctx context.Context, r io.ReaderAt, size int64, cache string) (*Document, error) {
	if size > math.MaxInt32 {
		return nil, fault.New(fault.TooLarge, "the PDF has %s, and the limit is 2 GiB. Split it into smaller files.", text.Size(size))
	}
	if !hasEnd(r, size) {
		return nil, doc.Damaged("the PDF's end mark is missing")
	}
	instance, err := newInstance(ctx, cache)
	if err != nil {
		return nil, err
	}
	d := &Document{ctx: ctx, pdfium: instance}
	if err := d.bounded(func() error { return d.load(r, size) }); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// hasEnd looks for the mark, since pdfium would show what is left of a cut-off
// file as if it were all. Padding or a web page may follow the mark; objects may not.
func hasEnd(r io.ReaderAt, size int64) bool {
	tail := make([]byte, min(size, 64<<10))
	_, _ = r.ReadAt(tail, size-int64(len(tail)))
	end := bytes.LastIndex(tail, []byte("%%EO"))
	if end < 0 {
		end = bytes.LastIndex(tail, []byte("startxref"))
	}
	return end >= 0 && !bytes.Contains(tail[end:], []byte(" 0 obj"))
}

func (d *Document) load(r io.ReaderAt, size int64) error {
	opened, err := d.pdfium.OpenDocument(&requests.OpenDocument{FileReader: io.NewSectionReader(r, 0, size), FileReaderSize: size})
	if err != nil {
		return err
	}
	d.handle = opened.Document
	count, err := d.pdfium.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: d.handle})
	if err != nil {
		return err
	}
	d.pages = min(max(count.PageCount, 0), maxPages)
	if attached, err := d.pdfium.FPDFDoc_GetAttachmentCount(&requests.FPDFDoc_GetAttachmentCount{Document: d.handle}); err == nil {
		d.attachments = attached.AttachmentCount
	}
	return nil
}

// bounded runs calls to pdfium, and ends it if they are interrupted or take too long.
func (d *Document) bounded(work func() error) error {
	ctx, cancel := context.WithTimeout(d.ctx, pageTime)
	defer cancel()
	stop := context.AfterFunc(ctx, func() { _ = d.pdfium.Kill() })
	err := work()
	d.killed = !stop() || d.killed
	switch {
	case d.ctx.Err() != nil:
		return d.ctx.Err()
	case d.killed:
		return fault.New(fault.Timeout, "a page of the PDF took longer than the limit of %s. Select other pages.", pageTime)
	case errors.Is(err, pdferrors.ErrPassword), errors.Is(err, pdferrors.ErrSecurity):
		return doc.Encrypted()
	case err == nil, fault.Is(err, fault.TooLarge):
		return err
	case errors.Is(err, pdferrors.ErrFormat), errors.Is(err, pdferrors.ErrFile), errors.Is(err, pdferrors.ErrPage):
		return doc.Damaged("the PDF's structure is broken")
	default:
		return fault.New(fault.Unsupported, "the PDF is damaged, or a page of it needs more than the limit of %s of memory. Select other pages, or save it again.", text.Size(maxMemory))
	}
}

// Parts counts the pages.
func (d *Document) Parts() (string, []string) { return "page", make([]string, d.pages) }

// Close frees pdfium's memory.
func (d *Document) Close() {
	if !d.killed {
		_ = d.pdfium.Close()
	}
}

func (d *Document) page(index int) requests.Page {
	return requests.Page{ByIndex: &requests.PageByIndex{Document: d.handle, Index: index}}
}

// Read returns a page's text, then its comments and filled-in fields.
func (d *Document) Read(index int) (doc.Part, error) {
	part := doc.Part{Omitted: doc.Omitted{}}
	if index == 0 {
		part.Omitted["attached file"] = d.attachments
	}
	err := d.bounded(func() error {
		pieces, err := d.pieces(d.page(index), part.Omitted)
		if err != nil {
			return err
		}
		var out doc.Markdown
		out.Paragraph(layOut(pieces))
		part.Scanned = d.survey(d.page(index), len(out.String()), part.Omitted)
		out.Paragraph(d.annotations(d.page(index)))
		part.Text = out.String()
		return nil
	})
	return part, err
}
