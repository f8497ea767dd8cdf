package opendocument

import (
	"cmp"
	"strings"

	"tend/internal/format/doc"
	"tend/internal/format/office"
	"tend/internal/format/xlsx/display"
)

// cells returns a row up to its last cell that has text.
func (r *reader) cells(row *office.Node) []string {
	var cells []string
	column := 0
	for _, n := range row.Children {
		if n.Name == "" {
			continue
		}
		content, end := "", min(column+repeats(n, "columns"), doc.MaxColumns)
		if n.Name == "table-cell" { // not one that a merged cell covers
			content = r.cell(n)
		}
		for ; content != "" && column < end && r.affords(len(content)+column-len(cells)); column++ {
			cells = append(append(cells, make([]string, column-len(cells))...), content)
		}
		column = end
	}
	return cells
}

func repeats(n *office.Node, of string) int { return max(n.Int("number-"+of+"-repeated", 1), 1) }

func isCollapsed(n *office.Node) bool { return cmp.Or(n.Attr("visibility"), "visible") != "visible" }

// cell returns the saved text of a cell, with what its format keeps that from telling.
func (r *reader) cell(n *office.Node) string {
	content := strings.TrimSpace(r.inside(n))
	value := n.Attr("value")
	date, _, _ := strings.Cut(n.Attr("date-value"), "T")
	year, _, _ := strings.Cut(date, "-")
	switch {
	case content == "" && n.Child("p") == nil && n.Attr("value-type") == "" && n.Attr("formula") != "": // it has no saved result
		content = strings.TrimLeft(n.Attr("formula"), "abcdefghijklmnopqrstuvwxyz:") // without its dialect, as in of:=1+1
	case content == "" && n.Child("p") == nil:
		content = cmp.Or(value, n.Attr("date-value"))
	case content == "" && value != "" && value != "0":
		content = value + doc.Hidden
	case strings.HasPrefix(value, "-"):
		content = display.Negative(content)
	case r.hasEras && !strings.Contains(content, year):
		content += " (" + date + ")"
	}
	if comment := n.Child("annotation"); comment != nil {
		content += r.comment(comment)
	}
	return content
}

// affords bounds what a few bytes can ask for by repeating.
func (r *reader) affords(size int) bool {
	r.repeated += size
	return r.repeated <= doc.MaxText
}

// row adds a row that has text to a table, and reports whether there was room.
func (r *reader) row(table *doc.Table, row *office.Node) bool {
	cells := r.cells(row)
	if len(cells) == 0 {
		return true
	}
	if isCollapsed(row) {
		cells[0] += doc.Hidden
	}
	size := len(doc.Row(cells))
	for i := range repeats(row, "rows") {
		if i > 0 && !r.affords(size) || !table.Add(cells) {
			return false
		}
	}
	return true
}

// sheet reads the sheet that was just entered.
func (r *reader) sheet(out *doc.Markdown, stream *office.Stream, table *office.Node) error {
	var grid doc.Grid
	var shapes doc.Markdown
	rows, columns := 0, 0
	err := stream.Inside(func(n *office.Node) error {
		if err := stream.Fill(n); err != nil {
			return err
		}
		switch n.Name {
		case "shapes":
			r.blocks(&shapes, n)
		case "table-column":
			if isCollapsed(n) {
				grid.HideColumns(columns+1, columns+repeats(n, "columns"))
			}
			columns += repeats(n, "columns")
		default:
			cells := r.cells(n)
			for i := 0; i < repeats(n, "rows") && len(cells) > 0 && grid.Size() <= doc.MaxText; i++ {
				grid.Add(rows+i+1, isCollapsed(n), cells)
			}
			rows += repeats(n, "rows")
		}
		if grid.Size() > doc.MaxText {
			return doc.TooMuchText()
		}
		return nil
	}, "shapes", "table-column", "table-row")
	if err != nil {
		return err
	}
	if r.property(table, "table-properties", "display") == "false" {
		out.Paragraph(doc.HiddenSheet)
	}
	out.Paragraph(grid.Take())
	out.Paragraph(shapes.String())
	r.remarks = grid.Notes(table.Attr("name"))
	return nil
}
