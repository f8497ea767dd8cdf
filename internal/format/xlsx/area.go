package xlsx

import (
	"strconv"
	"strings"

	"tend/internal/format/doc"
)

const maxRows = 1 << 20

// place is a cell's position, counted from 1.
type place struct{ column, row int }

// area is a rectangle of cells. The zero value holds none.
type area struct{ first, last place }

var wholeSheet = area{place{1, 1}, place{doc.MaxColumns, maxRows}}

func columnName(column int) (name string) {
	for ; column > 0; column = (column - 1) / 26 {
		name = string(rune('A'+(column-1)%26)) + name
	}
	return name
}

func (p place) String() string { return columnName(p.column) + strconv.Itoa(p.row) }

func (a area) String() string {
	if a.first == a.last {
		return a.first.String()
	}
	return a.first.String() + ":" + a.last.String()
}

func (a area) holds(p place) bool { return a.meets(area{p, p}) }

func (a area) meets(b area) bool {
	return a.first.column <= b.last.column && b.first.column <= a.last.column && a.first.row <= b.last.row && b.first.row <= a.last.row
}

// join returns the smallest area that holds both.
func (a area) join(b area) area {
	if a == (area{}) {
		return b
	}
	return area{
		place{min(a.first.column, b.first.column), min(a.first.row, b.first.row)},
		place{max(a.last.column, b.last.column), max(a.last.row, b.last.row)},
	}
}

// parsePlace reads B2 or $B$2. The row of B, and the column of 2, are 0.
func parsePlace(s string) (p place, ok bool) {
	for _, c := range []byte(s) {
		switch letter := c &^ ('a' - 'A'); {
		case c >= '0' && c <= '9':
			p.row = p.row*10 + int(c-'0')
		case letter >= 'A' && letter <= 'Z' && p.row == 0:
			p.column = p.column*26 + int(letter-'A') + 1
		case c != '$':
			return p, false
		}
		if p.column > doc.MaxColumns || p.row > maxRows {
			return p, false
		}
	}
	return p, p != place{}
}

// parseArea reads B2, B2:C5, B:C or 2:5.
func parseArea(s string) (area, bool) {
	from, to, isRange := strings.Cut(s, ":")
	if !isRange {
		to = from
	}
	a, okFrom := parsePlace(from)
	b, okTo := parsePlace(to)
	switch {
	case !okFrom || !okTo:
		return area{}, false
	case isRange && a.row == 0 && b.row == 0:
		a.row, b.row = 1, maxRows
	case isRange && a.column == 0 && b.column == 0:
		a.column, b.column = 1, doc.MaxColumns
	case min(a.row, a.column, b.row, b.column) == 0:
		return area{}, false
	}
	return area{a, a}.join(area{b, b}), true
}
