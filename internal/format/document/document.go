// Package document is the format of PDFs, Office and OpenDocument files and
// books. It tells them apart by content, and turns their parts into sections.
package document

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/format"
	"tend/internal/format/doc"
	"tend/internal/format/pdf"
	"tend/internal/format/picture"
	"tend/internal/format/xlsx"
	"tend/internal/model"
)

// Format reads documents.
type Format struct {
	// TextOnly spares the drawing of scanned pages, for a search.
	TextOnly bool
}

// ScanNote is the note on a page that has its words in a picture.
const ScanNote = "a scanned page has no text to extract, so it is given as an image"

// Read yields the selected pages, sheets, slides or chapters.
func (f Format) Read(ctx context.Context, file format.File, selector string, yield func(format.Section) bool) error {
	if xlsx.Selects(file.Name, selector) {
		return xlsx.ReadCells(ctx, file, selector, yield)
	}
	d, err := open(ctx, file)
	if err != nil {
		return fmt.Errorf("%s: %w", file.Name, err)
	}
	defer d.Close()
	r := &reading{Format: f, document: d, yield: yield}
	r.unit, r.names = d.Parts()
	if _, isPDF := d.(*pdf.Document); isPDF {
		selector, r.drawn = strings.CutSuffix(selector, ":image")
	}
	first, last, err := r.selected(file, selector)
	if err != nil {
		return err
	}
	if len(r.names) == 0 {
		yield(format.Section{Notes: []string{"it has no " + r.unit + "s"}})
	}
	for n, more := first, true; n <= last && more; n++ {
		more, err = r.part(n, last, n == first && selector == "")
		if err != nil {
			return fmt.Errorf("%s: %w", strings.TrimSuffix(file.Name+":"+r.name(n), ":"), err)
		}
	}
	return nil
}

type reading struct {
	Format
	document doc.Document
	unit     string
	names    []string
	// drawn is set if pages are wanted as images, scanned or not.
	drawn bool
	yield func(format.Section) bool
}

// selected returns the first and the last part, from 1.
func (r *reading) selected(file format.File, selector string) (first, last int, err error) {
	if r.unit == "" && selector != "" {
		return 0, 0, fault.New(fault.Invalid, "%s is running text, which holds no pages, so %q selects nothing. Read it whole, or select lines, as in :1-200.", file.Name, text.Clip(selector, 80))
	}
	if r.unit == "slide" && strings.HasPrefix(selector, "page=") {
		selector = "slide" + strings.TrimPrefix(selector, "page")
	}
	if r.unit != "sheet" || selector == "" {
		return format.Range(file, selector, r.unit, len(r.names))
	}
	name, keyed := strings.CutPrefix(selector, "sheet=")
	index := slices.Index(r.names, name)
	if index < 0 {
		index = slices.IndexFunc(r.names, func(n string) bool { return strings.EqualFold(strings.TrimSpace(n), strings.Trim(name, `'" `)) })
	}
	if keyed && index >= 0 {
		return index + 1, index + 1, nil
	}
	first, last, err = format.Range(file, selector, r.unit, len(r.names))
	if err == nil {
		return first, last, nil
	}
	code := fault.NotFound
	if !keyed {
		code = fault.Invalid
	}
	return 0, 0, fault.New(code, "%q is no sheet of %s. Use :sheet=NAME with one of: %s.", text.Clip(selector, 80), file.Name, text.Clip(strings.Join(r.names, ", "), 2000))
}

// name returns the selector of a part.
func (r *reading) name(n int) string {
	switch {
	case r.unit == "":
		return ""
	case r.names[n-1] != "":
		return r.unit + "=" + r.names[n-1]
	default:
		return r.unit + "=" + strconv.Itoa(n)
	}
}

// start returns the section that opens a part, with its heading.
func (r *reading) start(n, last int) format.Section {
	if r.unit == "" {
		return format.Section{}
	}
	section := format.Section{Name: r.name(n), Onward: r.name(n)}
	if onward := fmt.Sprintf("%d-%d", n, last); n < last && slices.Contains(r.names, onward) {
		section.Onward = r.unit + "=0" + onward // a sheet has that name
	} else if n < last {
		section.Onward = r.unit + "=" + onward
	}
	if r.drawn {
		section.Onward += ":image"
	}
	section.Text = fmt.Sprintf("## %s%s %d of %d", strings.ToUpper(r.unit[:1]), r.unit[1:], n, len(r.names))
	if r.names[n-1] != "" {
		section.Text += ": " + text.OneLine(r.names[n-1])
	}
	section.Text += "\n\n"
	return section
}

// part yields one part, and reports whether more is wanted.
func (r *reading) part(n, last int, listNames bool) (bool, error) {
	section := r.start(n, last)
	for omitted := (doc.Omitted{}); ; section = (format.Section{Name: section.Name}) {
		part, err := r.document.Read(n - 1)
		section.Text += part.Text
		section.Notes = append(section.Notes, part.Notes...)
		if err != nil {
			if part.Text != "" && !r.yield(section) {
				return false, nil
			}
			return false, err
		}
		if listNames && part.More && len(r.names) > 1 {
			section.Notes = append(section.Notes, "sheets: "+text.Clip(strings.Join(r.names, ", "), 300))
		}
		if part.Scanned || r.drawn {
			if err := r.draw(&section, n, part.Scanned); err != nil {
				return false, err
			}
			delete(part.Omitted, "image")
		}
		omitted.Add(part.Omitted)
		if !part.More {
			r.finish(&section, omitted, n < last)
		}
		if more := r.yield(section); !more || !part.More {
			return more, nil
		}
	}
}

func (r *reading) finish(section *format.Section, omitted doc.Omitted, followed bool) {
	switch left := omitted.String(); {
	case left != "" && r.unit == "":
		section.Notes = append(section.Notes, "left out: "+left)
	case left != "": // in place, since a footer has no room for every page
		section.Text += "\n[left out: " + left + "]\n"
		if _, isPDF := r.document.(*pdf.Document); isPDF && omitted["image"] > 0 {
			section.Notes = append(section.Notes, "images are left out; :page=N:image shows a page as it looks")
		}
	case section.Text == "" && r.unit == "":
		section.Notes = append(section.Notes, "it has no text")
	}
	if followed && !strings.HasSuffix(section.Text, "\n\n") {
		section.Text += "\n"
	}
}

func (r *reading) draw(section *format.Section, n int, scanned bool) error {
	if scanned {
		section.Notes = append(section.Notes, ScanNote)
	}
	if r.TextOnly {
		return nil
	}
	drawn, err := r.document.(*pdf.Document).Draw(n - 1)
	if err != nil {
		return err
	}
	image, err := picture.Prepare(drawn)
	section.Images, section.Text = []model.Image{image}, section.Text+"(image: "+image.MediaType+")\n"
	return err
}
