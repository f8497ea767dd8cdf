package xlsx

import (
	"fmt"
	"strconv"
	"strings"

	"tend/internal/format/doc"
	"tend/internal/format/office"
	"tend/internal/format/xlsx/display"
	"tend/internal/text"
)

// batch is how much of a sheet is given at a time, in bytes.
const batch = 64 << 10

// sheet is the one that is being read.
type sheet struct {
	rows *office.Stream
	grid doc.Grid
	row  int
}

// Read gives a batch of rows. A sheet must be read to its end before the next.
func (w *workbook) Read(index int) (doc.Part, error) {
	part, entry := doc.Part{Omitted: doc.Omitted{}}, w.links.ByID(w.tabs[index].Relation()).Target
	if w.open == nil {
		rows, err := w.files.Stream(entry)
		if err != nil {
			return part, err
		}
		if w.open = (&sheet{rows: rows}); strings.Contains(strings.ToLower(w.tabs[index].Attr("state")), "hidden") {
			part.Text = "(hidden in the workbook)\n\n"
		}
	}
	s := w.open
	for s.grid.Size() < batch {
		row, err := s.rows.Next("row")
		if err != nil {
			return part, err
		}
		if row == nil {
			s.rows.Close()
			w.open, part.Text = nil, part.Text+s.grid.Take()
			return part, w.addAttached(&part, entry)
		}
		cells, err := w.cells(row)
		if err != nil {
			return part, err
		}
		if s.row = row.Int("r", s.row+1); len(cells) > 0 {
			s.grid.Add(s.row, cells)
		}
	}
	part.Text, part.More = part.Text+s.grid.Take(), true
	return part, nil
}

// cells returns a row up to its last cell that shows something.
func (w *workbook) cells(row *office.Node) ([]string, error) {
	var cells []string
	column, size := 0, 0
	for _, cell := range row.All("c") {
		column = max(columnOf(cell.Attr("r"), column+1), 1)
		shown, err := w.shown(cell)
		switch size += len(shown); {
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
		if letter &^= 'a' - 'A'; letter >= 'A' && letter <= 'Z' && column <= doc.MaxColumns {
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
			return format.Number(number, w.date1904), nil
		}
	}
	return value, nil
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
