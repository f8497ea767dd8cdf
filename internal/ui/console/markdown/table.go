package markdown

import (
	"slices"
	"strings"

	gfm "github.com/yuin/goldmark/extension/ast"

	"tend/internal/ui/console/look"
)

const columnGap = 2

func (d document) table(table *gfm.Table, width int) []look.Line {
	var rows [][]look.Line
	widths := make([]int, len(table.Alignments))
	style := look.Bold
	for row := table.FirstChild(); row != nil; row, style = row.NextSibling(), look.Plain {
		cells := make([]look.Line, len(widths))
		for i, cell := 0, row.FirstChild(); cell != nil && i < len(cells); i, cell = i+1, cell.NextSibling() {
			cells[i] = look.Join(d.inlines(cell, style)...)
			widths[i] = max(widths[i], min(cells[i].Width(), width), 1)
		}
		rows = append(rows, cells)
	}
	if !shrink(widths, width) {
		return records(rows, width)
	}
	rule := make([]look.Line, len(widths))
	for i := range rule {
		rule[i] = look.Faint.Of(strings.Repeat("─", widths[i]))
	}
	var lines []look.Line
	for _, cells := range slices.Insert(rows, 1, rule) {
		lines = append(lines, tableRow(cells, widths, table.Alignments)...)
	}
	return lines
}

// shrink narrows the widest columns until all fit, and reports whether they stay readable.
func shrink(widths []int, room int) bool {
	const readable = 10
	excess := columnGap*(len(widths)-1) - room
	for _, width := range widths {
		excess += width
	}
	for ; excess > 0; excess-- {
		widest := slices.Index(widths, slices.Max(widths))
		widths[widest]--
		if widths[widest] < readable {
			return false
		}
	}
	return true
}

func tableRow(cells []look.Line, widths []int, alignments []gfm.Alignment) []look.Line {
	var lines []look.Line
	left := 0
	for i, cell := range cells {
		for y, part := range cell.Wrap(widths[i]) {
			if y == len(lines) {
				lines = append(lines, nil)
			}
			start := left
			if alignments[i] == gfm.AlignRight {
				start += widths[i] - part.Width()
			}
			lines[y] = look.Join(lines[y].Padded(start), part)
		}
		left += widths[i] + columnGap
	}
	return lines
}

// records shows a table that is too wide as a list of named values for each row.
func records(rows [][]look.Line, width int) []look.Line {
	if len(rows) == 1 {
		return look.Dotted(rows[0]...).Wrap(width)
	}
	var lines []look.Line
	for _, cells := range rows[1:] {
		lines = append(lines, nil)
		for i, cell := range cells {
			lines = append(lines, look.Join(rows[0][i], look.Plain.Of(": "), cell).Wrap(width)...)
		}
	}
	return lines[1:]
}
