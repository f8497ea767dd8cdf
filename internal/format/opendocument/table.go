package opendocument

import (
	"strings"

	"tend/internal/format/doc"
	"tend/internal/format/office"
)

// cells returns a row up to its last cell that has text.
func (r *reader) cells(row *office.Node) []string {
	var cells []string
	column := 0
	for _, n := range row.Children {
		if n.Name == "" {
			continue
		}
		content, end := "", min(column+max(n.Int("number-columns-repeated", 1), 1), doc.MaxColumns)
		if n.Name == "table-cell" { // not one that a merged cell covers
			content = strings.TrimSpace(r.inside(n))
			if comment := n.Child("annotation"); comment != nil {
				content += r.comment(comment)
			}
		}
		for ; content != "" && column < end && r.affords(len(content)+column-len(cells)); column++ {
			cells = append(append(cells, make([]string, column-len(cells))...), content)
		}
		column = end
	}
	return cells
}

// affords bounds what a few bytes can ask for by repeating.
func (r *reader) affords(size int) bool {
	const overhead = 16
	r.repeated += size + overhead
	return r.repeated <= doc.MaxText
}

// rows hands over the rows that have text, with their numbers from 1.
func (r *reader) rows(table *office.Node, use func(number int, cells []string)) {
	number := 0
	for _, row := range table.All("table-row") {
		cells, times := r.cells(row), max(row.Int("number-rows-repeated", 1), 1)
		for i := 1; i <= times && len(cells) > 0 && r.affords(len(doc.Row(cells))); i++ {
			use(number+i, cells)
		}
		number += times
	}
}

func (r *reader) table(table *office.Node) (rows [][]string) {
	r.rows(table, func(_ int, cells []string) { rows = append(rows, cells) })
	return rows
}

func (r *reader) sheet(out *doc.Markdown, table *office.Node) {
	var grid doc.Grid
	r.rows(table, grid.Add)
	out.Paragraph(grid.Take())
	r.blocks(out, table.Child("shapes"))
}
