package doc

import (
	"strconv"
	"strings"

	"tend/internal/base/text"
)

const (
	// MaxColumns is the width of a sheet.
	MaxColumns = 16384
	// Hidden follows what a spreadsheet holds and does not show.
	Hidden = " (hidden)"
	// HiddenSheet and HiddenSlide open a part that its program does not show.
	HiddenSheet = "(hidden in the workbook)"
	HiddenSlide = "(hidden in the show)"
)

// Grid writes a sheet as a table with its column letters and row numbers, so
// that a cell can be named, and no row has to be taken for the header.
type Grid struct {
	rows   strings.Builder
	width  int
	headed bool
	// hidden is by column, from 0.
	hidden []bool
}

// HideColumns marks the columns from first to last, counted from 1.
func (g *Grid) HideColumns(first, last int) {
	if g.hidden == nil {
		g.hidden = make([]bool, MaxColumns)
	}
	for i := max(first, 1); i <= min(last, MaxColumns); i++ {
		g.hidden[i-1] = true
	}
}

// Add writes the row of a number.
func (g *Grid) Add(number int, hidden bool, cells []string) {
	g.width = max(g.width, len(cells))
	g.rows.WriteString("| " + strconv.Itoa(number))
	if hidden {
		g.rows.WriteString(Hidden)
	}
	g.rows.WriteString(" " + Row(cells))
}

// Size is the length of the rows that wait to be taken.
func (g *Grid) Size() int { return g.rows.Len() }

// Take returns the rows that were added since the last time; the first come with the header.
func (g *Grid) Take() string {
	rows := g.rows.String()
	g.rows.Reset()
	if g.headed || rows == "" {
		return rows
	}
	header := []string{""}
	for i := range g.width {
		if g.hidden != nil && g.hidden[i] {
			header = append(header, columnName(i)+Hidden)
		} else {
			header = append(header, columnName(i))
		}
	}
	g.headed = true
	return Row(header) + Rule(len(header)) + rows
}

// Notes names the hidden columns, for pages that lack the header.
func (g *Grid) Notes(sheet string) []string {
	var names []string
	for i := 0; i < g.width && g.hidden != nil; i++ {
		if g.hidden[i] {
			names = append(names, columnName(i))
		}
	}
	if names == nil {
		return nil
	}
	return []string{"hidden columns of " + sheet + ": " + text.Clip(strings.Join(names, ", "), 200)}
}

func columnName(index int) (name string) {
	for n := index + 1; n > 0; n = (n - 1) / 26 {
		name = string(rune('A'+(n-1)%26)) + name
	}
	return name
}
