package integrity

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/format"
)

const (
	workbook      = "xl/workbook.xml"
	workbookLinks = "xl/_rels/workbook.xml.rels"
	// calcChain lists the cells that have formulas. Excel calls a workbook
	// damaged if it lists another, and builds it again if it is missing.
	calcChain = "xl/calcchain.xml"
)

// DropResults returns the further edits after which a workbook, already changed
// by edits, holds no result of a formula, and how many results they drop.
func DropResults(ctx context.Context, file format.File, edits []format.Edit) ([]format.Edit, int, error) {
	p, err := open(ctx, file)
	if err != nil {
		return nil, 0, err
	}
	d := dropper{parts: p}
	mediaType, err := p.content("mimetype")
	switch {
	case err != nil || !slices.ContainsFunc(edits, feedsFormulas):
	case p.has(workbook):
		err = d.fromExcel()
	case bytes.Contains(mediaType, []byte("opendocument.spreadsheet")):
		err = d.revise("content.xml", d.openDocumentCells())
	}
	return d.edits, d.dropped, err
}

func feedsFormulas(edit format.Edit) bool {
	sources := []string{"xl/worksheets/", "xl/sharedstrings", "xl/tables/", "xl/externallinks/", workbook, workbookLinks, "content.xml"}
	return slices.ContainsFunc(sources, func(prefix string) bool { return strings.HasPrefix(key(edit.Name), prefix) })
}

type dropper struct {
	*parts
	edits   []format.Edit
	dropped int
}

// reviser returns the changes that an element needs. tag is the text of its start tag.
type reviser func(e element, tag []byte) []text.Splice

// revise adds an edit of a part if any element needs one. All other bytes stay.
func (d *dropper) revise(name string, changes reviser) error {
	data, err := d.content(name)
	if err != nil || data == nil {
		return err
	}
	doc, err := text.Decode(data, "")
	if err != nil || doc.UnknownEncoding() {
		return fault.New(fault.Unsupported, "%s is not Unicode text. Save the workbook again from its program.", name)
	}
	var splices []text.Splice
	err = walk(d.ctx, data, func(e element) { splices = append(splices, changes(e, doc.Body[e.tag.Start:e.tag.End])...) })
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if len(splices) == 0 {
		return nil
	}
	slices.SortFunc(splices, func(a, b text.Splice) int { return a.Start - b.Start })
	out, done := make([]byte, 0, len(data)), 0
	for _, splice := range splices {
		out = append(append(out, doc.Body[done:splice.Start]...), splice.Text...)
		done = splice.End
	}
	content, err := doc.Form.Encode(append(out, doc.Body[done:]...))
	d.edits = append(d.edits, format.Edit{Name: entryName(d.files[key(name)].Name), Content: content})
	return err
}

func (d *dropper) fromExcel() error {
	for _, name := range d.keys {
		if path.Dir(name) != "xl/worksheets" || path.Ext(name) != ".xml" {
			continue
		}
		if err := d.revise(name, d.excelCells()); err != nil {
			return err
		}
	}
	if err := d.dropCalcChain(); err != nil {
		return err
	}
	if d.dropped == 0 {
		return nil
	}
	return d.revise(workbook, computeOnLoad())
}

// attributes matches the attributes of these names in a start tag, with any prefix.
func attributes(names string) *regexp.Regexp {
	return regexp.MustCompile(`\s+([\w.-]+:)?(` + names + `)\s*=\s*("[^"]*"|'[^']*')`)
}

// excelCells drops the value of each cell that has a formula, or that an array formula fills.
func (d *dropper) excelCells() reviser {
	var (
		valueType = attributes("t")
		values    []text.Splice
		computed  bool
		arrays    []area
	)
	return func(e element, tag []byte) []text.Splice {
		switch {
		case e.parent == "c" && e.Name.Local == "f":
			computed = true
			if first, last, ok := strings.Cut(e.attr("ref"), ":"); ok && e.attr("t") != "shared" {
				arrays = append(arrays, area{cellAt(first), cellAt(last)})
			}
		case e.parent == "c" && (e.Name.Local == "v" || e.Name.Local == "is"):
			values = append(values, text.Splice{Span: e.whole})
		case e.Name.Local == "c":
			at, stale := cellAt(e.attr("r")), values
			arrays = slices.DeleteFunc(arrays, func(a area) bool { return a.last.row < at.row })
			isResult := computed || slices.ContainsFunc(arrays, at.within)
			computed, values = false, nil
			if isResult && stale != nil {
				d.dropped++
				return append(stale, text.Splice{Span: e.tag, Text: string(valueType.ReplaceAll(tag, nil))})
			}
		}
		return nil
	}
}

type cell struct{ column, row int }

type area struct{ first, last cell }

func cellAt(reference string) cell {
	letters := strings.TrimRight(reference, "0123456789")
	var at cell
	at.row, _ = strconv.Atoi(reference[len(letters):]) // a cell without a place lies in no area
	for _, letter := range strings.ToUpper(strings.ReplaceAll(letters, "$", "")) {
		at.column = at.column*26 + int(letter-'A') + 1
	}
	return at
}

func (c cell) within(a area) bool {
	return a.first.column <= c.column && c.column <= a.last.column && a.first.row <= c.row && c.row <= a.last.row
}

func withoutCalcChain(e element, _ []byte) []text.Splice {
	if key(e.attr("PartName")) == calcChain || path.Base(e.attr("Type")) == "calcChain" {
		return []text.Splice{{Span: e.whole}}
	}
	return nil
}

// computeOnLoad asks for a full calculation, in the place that the schema gives to calcPr.
func computeOnLoad() reviser {
	const request = ` fullCalcOnLoad="1"`
	var splice text.Splice
	return func(e element, tag []byte) []text.Splice {
		name := e.Name.Local
		opening := string(tag[:bytes.Index(tag, []byte(name))]) // with the prefix, if there is one
		switch {
		case e.parent == "" && splice.Text != "":
			return []text.Splice{splice}
		case e.parent != "workbook":
		case name == "calcPr":
			rest := attributes("fullCalcOnLoad").ReplaceAll(tag[len(opening+name):], nil)
			splice = text.Splice{Span: e.tag, Text: opening + name + request + string(rest)}
		case slices.Contains([]string{"sheets", "functionGroups", "externalReferences", "definedNames"}, name):
			splice = text.Splice{Span: text.Span{Start: e.whole.End, End: e.whole.End}, Text: opening + "calcPr" + request + "/>"}
		}
		return nil
	}
}

// openDocumentCells drops the value and the shown text of each cell that has a formula.
func (d *dropper) openDocumentCells() reviser {
	value := attributes("value|value-type|date-value|time-value|boolean-value|string-value|currency")
	var shown []text.Splice
	return func(e element, tag []byte) []text.Splice {
		switch {
		case e.Name.Local == "p" && strings.HasSuffix(e.parent, "table-cell"):
			shown = append(shown, text.Splice{Span: e.whole})
		case strings.HasSuffix(e.Name.Local, "table-cell"):
			stale := shown
			shown = nil
			if e.attr("formula") != "" && (stale != nil || value.Match(tag)) {
				d.dropped++
				return append(stale, text.Splice{Span: e.tag, Text: string(value.ReplaceAll(tag, nil))})
			}
		}
		return nil
	}
}
