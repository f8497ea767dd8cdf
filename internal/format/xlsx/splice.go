package xlsx

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/flate"

	"tend/internal/base/text"
	"tend/internal/format"
	"tend/internal/format/integrity"
	"tend/internal/format/office"
)

// save makes the new workbook. Sheets are streamed, as one may unpack to far more than fits in memory.
func (w *writing) save() error {
	changed := markStale(w.formulas, len(w.names), reference{w.sheet, w.where})
	if err := w.refreshPivots(changed); err != nil {
		return err
	}
	splicers := w.splicers()
	if w.computes {
		edits, err := integrity.Recalculate(w.ctx, w.file, w.lostFormula)
		if err != nil {
			return err
		}
		w.edits = append(w.edits, edits...)
	}
	if err := w.addStyles(); err != nil {
		return err
	}
	old, err := zip.NewReader(w.file, w.file.Size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return err
	}
	out := bytes.NewBuffer(make([]byte, 0, w.file.Size+w.file.Size/8))
	archive := zip.NewWriter(out)
	archive.RegisterCompressor(zip.Deflate, func(to io.Writer) (io.WriteCloser, error) { return flate.NewWriter(to, flate.DefaultCompression) })
	for _, entry := range old.File {
		if err := w.saveEntry(archive, entry, splicers); err != nil {
			return err
		}
	}
	err = cmp.Or(archive.SetComment(old.Comment), archive.Close())
	w.Data = out.Bytes()
	return err
}

func (w *writing) saveEntry(archive *zip.Writer, entry *zip.File, splicers []*splicer) error {
	sheet := slices.IndexFunc(splicers, func(s *splicer) bool { return s != nil && office.SameEntry(s.entry, entry.Name) })
	edit := slices.IndexFunc(w.edits, func(e format.Edit) bool { return office.SameEntry(e.Name, entry.Name) })
	switch {
	case strings.HasSuffix(entry.Name, "/"): // Copy refuses a folder that was deflated
		_, err := archive.Create(entry.Name)
		return err
	case sheet < 0 && edit < 0:
		return archive.Copy(entry)
	case edit >= 0 && w.edits[edit].Delete:
		return nil
	}
	header := entry.FileHeader
	header.Method, header.Extra = zip.Deflate, nil
	to, err := archive.CreateHeader(&header)
	if err != nil {
		return err
	}
	if edit >= 0 {
		_, err = to.Write(w.edits[edit].Content)
		return err
	}
	s := splicers[sheet]
	buffer := bufio.NewWriterSize(to, 64<<10)
	err = scan(w.files, s.entry, "row", func(e element) error {
		s.out.Reset()
		s.take(e)
		_, err := buffer.Write(s.out.Bytes())
		return cmp.Or(err, w.ctx.Err())
	})
	return cmp.Or(err, buffer.Flush())
}

// splicers returns one for each sheet that changes, and nil for the others.
func (w *writing) splicers() []*splicer {
	all := make([]*splicer, len(w.names))
	all[w.sheet] = &splicer{entry: w.entryOf(w.sheet), cells: w.cells, where: w.where, waiting: slices.Sorted(maps.Keys(w.cells)), unshared: w.unshared}
	count := 0
	for _, f := range w.formulas {
		if !f.stale || f.sheet == w.sheet && w.changes(f.first) {
			continue
		}
		if all[f.sheet] == nil {
			all[f.sheet] = &splicer{entry: w.entryOf(f.sheet)}
		}
		all[f.sheet].stale = append(all[f.sheet].stale, f.area)
		count++
	}
	if count > 0 {
		w.computes = true
		w.Notes = append(w.Notes, text.Count(count, "dependent formula")+" will have no result until a spreadsheet program opens the workbook")
	}
	return all
}

// splicer copies a sheet, with new cells and without stale results.
type splicer struct {
	entry    string
	cells    map[int][]cell
	where    area
	unshared map[string]source
	// waiting are the rows of cells that are yet to be written, in order.
	waiting []int
	// stale are the results to drop from later rows, in order, and dropping those that meet this row.
	stale, dropping []area

	rows   rowCounter
	prefix string
	out    bytes.Buffer
}

func (s *splicer) take(e element) {
	wasInside := s.rows.inside
	switch {
	case s.rows.isRow(e):
		s.addRowsBefore(s.rows.number)
		s.row(e, s.rows.number)
		return
	case e.is("dimension") && s.cells != nil:
		used, _ := parseArea(e.attr("ref")) // a bad one holds no cell
		e = e.with("ref", used.join(s.where).String())
	case e.is("sheetData"):
		s.prefix = e.prefix()
		if e.isEmptyTag() {
			s.out.WriteString(e.opening())
			s.addRowsBefore(maxRows + 1)
			s.out.WriteString(e.closing())
			return
		}
	case wasInside && !s.rows.inside:
		s.addRowsBefore(maxRows + 1)
	}
	s.out.Write(e.whole)
}

func (s *splicer) addRowsBefore(number int) {
	for ; len(s.waiting) > 0 && s.waiting[0] <= number; s.waiting = s.waiting[1:] {
		if row := s.waiting[0]; row < number {
			s.out.WriteString("<" + s.prefix + `row r="` + strconv.Itoa(row) + `">`)
			for _, c := range s.cells[row] {
				s.newCell(c)
			}
			s.out.WriteString("</" + s.prefix + "row>")
		}
	}
}

func (s *splicer) row(row element, number int) {
	for ; len(s.stale) > 0 && s.stale[0].first.row <= number; s.stale = s.stale[1:] {
		s.dropping = append(s.dropping, s.stale[0])
	}
	s.dropping = slices.DeleteFunc(s.dropping, func(a area) bool { return a.last.row < number })
	cells := s.cells[number]
	if len(cells)+len(s.dropping)+len(s.unshared) == 0 {
		s.out.Write(row.whole)
		return
	}
	if len(cells) > 0 {
		row = row.with("spans", "") // a hint, which may not hold
	}
	s.out.WriteString(row.opening())
	for column, e := range cellsOf(row) {
		replaced := false
		for ; len(cells) > 0 && (cells[0].at.column <= column || e.is("extLst")); cells = cells[1:] {
			replaced = cells[0].at.column == column
			s.newCell(cells[0])
		}
		if !replaced {
			s.oldCell(e, place{column, number})
		}
	}
	for _, c := range cells {
		s.newCell(c)
	}
	s.out.WriteString(row.closing())
}

func (s *splicer) oldCell(e element, at place) {
	isStale := slices.ContainsFunc(s.dropping, func(a area) bool { return a.holds(at) })
	if len(e.inner) == 0 || at.column == 0 || !isStale && len(s.unshared) == 0 {
		s.out.Write(e.whole)
		return
	}
	if isStale {
		e = e.with("t", "").with("vm", "")
	}
	s.out.Write(e.tag)
	for child := range e.children() {
		from, isUnshared := s.unshared[child.attr("si")]
		switch {
		case isUnshared && child.is("f"):
			s.out.WriteString(s.wrapped("f", shifted(from.formula, from.at, at)))
		case !isStale || !child.is("v") && !child.is("is"):
			s.out.Write(child.whole)
		}
	}
	s.out.WriteString(e.closing())
}

func (s *splicer) newCell(c cell) {
	s.out.WriteString("<" + s.prefix + `c r="` + c.at.String() + `"`)
	if c.style != 0 {
		s.out.WriteString(` s="` + strconv.Itoa(c.style) + `"`)
	}
	if c.kind != "" && !c.isEmpty() {
		s.out.WriteString(` t="` + c.kind + `"`)
	}
	s.out.WriteString(">")
	switch {
	case c.formula != "":
		s.out.WriteString(s.wrapped("f", storedFormula(c.formula)))
	case c.isEmpty():
	case c.kind == "inlineStr":
		s.out.WriteString(inlineString(s.prefix, c.value))
	default:
		s.out.WriteString(s.wrapped("v", c.value))
	}
	s.out.WriteString("</" + s.prefix + "c>")
}

func (s *splicer) wrapped(name, content string) string {
	return "<" + s.prefix + name + ">" + office.Escaped(content) + "</" + s.prefix + name + ">"
}
