package doc

import (
	"strconv"
	"strings"
)

// MaxColumns is the width of a sheet.
const MaxColumns = 16384

// Grid writes a sheet as a table with its column letters and row numbers, so
// that a cell can be named, and no row has to be taken for the header.
type Grid struct {
	rows   strings.Builder
	width  int
	headed bool
}

// Add writes the row of a number.
func (g *Grid) Add(number int, cells []string) {
	g.width = max(g.width, len(cells))
	g.rows.WriteString("| " + strconv.Itoa(number) + " " + Row(cells))
}

// Size is the length of the rows that wait to be taken.
func (g *Grid) Size() int { return g.rows.Len() }

// Take returns the rows that were added since the last time; the first come with the header.
func (g *Grid) Take() string {
	rows := g.rows.String()
	if g.rows.Reset(); g.headed || rows == "" {
		return rows
	}
	letters := make([]string, g.width+1)
	for i := range letters {
		for n := i; n > 0; n = (n - 1) / 26 {
			letters[i] = string(rune('A'+(n-1)%26)) + letters[i]
		}
	}
	g.headed = true
	return Row(letters) + Rule(len(letters)) + rows
}
