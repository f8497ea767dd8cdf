package xlsx

import (
	"fmt"
	"strconv"
	"strings"

	"tend/internal/base/text"
	"tend/internal/format/doc"
	"tend/internal/format/office"
	"tend/internal/format/xlsx/display"
)

// batch is how much of a sheet is given at a time, in bytes.
const batch = 64 << 10

// sheet is the one that is being read.
type sheet struct {
	rows *office.Stream
	grid doc.Grid
	row  int
	// filledTo has, by column, the last row that an array formula fills.
	filledTo map[int]int
}

// Read gives a batch of rows. A sheet must be read to its end before the next.
func (w *workbook) Read(index int) (doc.Part, error) {
	part, entry := doc.Part{Omitted: doc.Omitted{}}, w.links.ByID(w.tabs[index].Relation()).Target
	if w.open == nil {
		rows, err := w.files.Stream(entry)
		if err != nil {
			return part, err
		}
		w.open = &sheet{rows: rows, filledTo: map[int]int{}}
		if strings.Contains(strings.ToLower(w.tabs[index].Attr("state")), "hidden") {
			part.Text = doc.HiddenSheet + "\n\n"
		}
	}
	s := w.open
	more, err := w.readBatch(s)
	part.Text += s.grid.Take()
	part.Notes = s.grid.Notes(w.tabs[index].Attr("name"))
	part.More = more
	if more || err != nil {
		return part, err
	}
	s.rows.Close()
	w.open = nil
	err = w.addAttached(&part, entry)
	return part, err
}

// readBatch adds rows to the sheet's grid, and reports whether more may follow.
func (w *workbook) readBatch(s *sheet) (bool, error) {
	for s.grid.Size() < batch {
		n, err := s.rows.Next("col", "row")
		if n == nil || err != nil {
			return false, err
		}
		if n.Name == "col" {
			err = w.readColumn(s, n)
		} else {
			err = w.readRow(s, n)
		}
		if err != nil {
			return false, err
		}
	}
	return true, nil
}

func (w *workbook) readColumn(s *sheet, column *office.Node) error {
	const nodesOfWork = 100 // it may span the sheet
	if isHidden(column, "width") {
		s.grid.HideColumns(column.Int("min", 0), column.Int("max", 0))
	}
	return w.files.Spend(nodesOfWork)
}

func (w *workbook) readRow(s *sheet, row *office.Node) error {
	s.row = row.Int("r", s.row+1)
	cells, err := w.cells(s, row)
	if len(cells) > 0 {
		s.grid.Add(s.row, isHidden(row, "ht"), cells)
	}
	return err
}

// isHidden reports whether a row or a column is hidden, or has no extent.
func isHidden(n *office.Node, extent string) bool {
	return n.Is("hidden") || n.Attr(extent) == "0" || n.Attr(extent) == "0.0"
}

// cells returns a row up to its last cell that shows something.
func (w *workbook) cells(s *sheet, row *office.Node) ([]string, error) {
	var cells []string
	column, size := 0, 0
	for _, cell := range row.All("c") {
		column = max(columnOf(cell.Attr("r"), column+1), 1)
		if err := w.noteArray(s, cell.Child("f")); err != nil {
			return nil, err
		}
		shown, err := w.shown(cell)
		if shown == "" && s.lacksResult(cell, column) {
			shown = noResult
		}
		size += len(shown)
		switch {
		case err != nil:
			return nil, err
		case column > doc.MaxColumns:
			return nil, doc.Damaged("a cell lies past the last column")
		case size > doc.MaxText:
			return nil, doc.TooMuchText()
		case shown != "":
			cells = append(cells, make([]string, max(0, column-len(cells)))...)
			cells[column-1] = shown
		}
	}
	return cells, nil
}

func columnOf(reference string, otherwise int) int {
	column := 0
	for _, letter := range []byte(reference) {
		letter &^= 'a' - 'A'
		if letter >= 'A' && letter <= 'Z' && column <= doc.MaxColumns {
			column = column*26 + int(letter-'A') + 1
		}
	}
	if column == 0 {
		return otherwise
	}
	return column
}

func (w *workbook) shown(cell *office.Node) (string, error) {
	value, kind := cell.Child("v").Text(), cell.Attr("t")
	var format display.Format
	if style := cell.Int("s", 0); style >= 0 && style < len(w.formats) {
		format = w.formats[style]
	}
	switch formula := cell.Child("f").Text(); {
	case kind == "inlineStr":
		return richText(cell.Child("is")), nil
	case formula != "" && (value == "" && kind != "str" || value == "0" && w.uncalculated): // written by a program that does not calculate
		return "=" + formula, nil
	case value == "":
		return "", nil
	case kind == "s":
		return w.sharedString(value)
	case kind == "b":
		return strings.ToUpper(strconv.FormatBool(value == "1" || value == "true")), nil
	case kind == "" || kind == "n":
		if number, err := strconv.ParseFloat(value, 64); err == nil {
			return w.number(number, format), nil
		}
	}
	return value, nil
}

// number gives even a number that its format blanks out, unless it is zero.
func (w *workbook) number(value float64, format display.Format) string {
	if shown := format.Number(value, w.date1904); shown != "" || value == 0 {
		return shown
	}
	return display.Format(nil).Number(value, w.date1904) + doc.Hidden
}

// addAttached adds a sheet's comments, and counts its drawings and links.
func (w *workbook) addAttached(part *doc.Part, entry string) error {
	links, err := w.files.Relations(entry)
	if err != nil {
		return err
	}
	part.Omitted["link target"] += len(links.Targets("hyperlink"))
	for _, target := range links.Targets("drawing") {
		drawing, err := w.files.Optional(target)
		if err != nil {
			return err
		}
		part.Omitted.Add(doc.Omitted{"chart": len(drawing.All("chart")), "image": len(drawing.All("pic")), "shape": len(drawing.All("sp"))})
	}
	comments, err := w.files.Optional(links.Target("comments"))
	var out strings.Builder
	for _, comment := range comments.All("comment") {
		fmt.Fprintf(&out, "\nComment on %s: %s\n", comment.Attr("ref"), text.OneLine(richText(comment.Child("text"))))
	}
	part.Text += out.String()
	return err
}
