package xlsx

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"tend/internal/format/doc"
)

// words yields a formula in pieces, each with the byte after it: quoted text,
// brackets, runs of the characters of names and references, and single signs.
func words(formula string) iter.Seq2[string, byte] {
	return func(yield func(string, byte) bool) {
		for rest := formula; rest != ""; {
			size := wordSize(rest)
			var next byte
			if size < len(rest) {
				next = rest[size]
			}
			if !yield(rest[:size], next) {
				return
			}
			rest = rest[size:]
		}
	}
}

func wordSize(s string) int {
	size := 1
	switch c := s[0]; {
	case c == '"' || c == '\'':
		for ; size < len(s); size++ {
			if s[size] != c {
				continue
			}
			if size++; size == len(s) || s[size] != c {
				break
			}
		}
	case c == '[':
		for depth := 1; size < len(s) && depth > 0; size++ {
			depth += strings.Count(s[size:size+1], "[") - strings.Count(s[size:size+1], "]")
		}
	case inWord(c):
		for size < len(s) && inWord(s[size]) {
			size++
		}
	}
	return size
}

func inWord(c byte) bool {
	return c >= 0x80 || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= ':' || c == '$' || c == '_' || c == '.' || c == '\\'
}

// shifted returns a formula as it reads when it is copied from one cell to another.
func shifted(formula string, from, to place) string {
	var out strings.Builder
	for word, next := range words(formula) {
		if !inWord(word[0]) {
			out.WriteString(word)
			continue
		}
		_, isArea := parseArea(word)
		ends := strings.Split(word, ":")
		for i, end := range ends {
			isName := i == len(ends)-1 && (next == '(' || next == '!' || next == '[')
			if p, ok := parsePlace(end); ok && !isName && (isArea || p.row > 0 && p.column > 0) {
				ends[i] = shiftedEnd(end, p, to.column-from.column, to.row-from.row)
			}
		}
		out.WriteString(strings.Join(ends, ":"))
	}
	return out.String()
}

func shiftedEnd(written string, p place, columns, rows int) (out string) {
	if p.column > 0 && written[0] == '$' {
		out = "$" + columnName(p.column)
	} else if p.column > 0 {
		out = columnName((p.column+columns+doc.MaxColumns-1)%doc.MaxColumns + 1)
	}
	if p.row > 0 && strings.HasSuffix(strings.TrimRight(written, "0123456789"), "$") {
		out += "$" + strconv.Itoa(p.row)
	} else if p.row > 0 {
		out += strconv.Itoa((p.row+rows+maxRows-1)%maxRows + 1)
	}
	return out
}

// reference is cells of a sheet, which is counted from 0.
type reference struct {
	sheet int
	area
}

// dependent is a formula: the cells that it fills, and those that it reads.
type dependent struct {
	reference
	reads []reference
	// unknown is set if it may read any cell, as through a name.
	unknown bool
	stale   bool
}

// reachesFurther are the functions that read cells which their arguments do not name.
var reachesFurther = []string{"INDIRECT", "OFFSET", "SUMIF", "AVERAGEIF", "LOOKUP", "GETPIVOTDATA"}

func (b *book) dependent(fills reference, formula string) dependent {
	d, sheet := dependent{reference: fills, unknown: formula == ""}, fills.sheet
	for word, next := range words(formula) {
		switch cells, isArea := parseArea(word); {
		case next == '!':
			sheet = b.sheetNamed(strings.ReplaceAll(strings.Trim(word, "'"), "''", "'"))
			d.unknown = d.unknown || sheet < 0
		case !inWord(word[0]):
			d.unknown = d.unknown || word[0] == '['
		case next == '(':
			name := strings.ToUpper(word)
			d.unknown = d.unknown || strings.Contains(name, ":") || b.defined[name] || slices.Contains(reachesFurther, name)
		case isArea:
			d.reads, sheet = append(d.reads, reference{sheet, cells}), fills.sheet
		case strings.Trim(word, "0123456789.") != "" && word != "TRUE" && word != "FALSE":
			d.unknown = true
		}
	}
	return d
}

// changedCells has, by sheet and column, the stretch that holds all changed cells.
type changedCells []map[int]area

func (c changedCells) add(r reference) {
	for column := r.first.column; column <= r.last.column; column++ {
		c[r.sheet][column] = c[r.sheet][column].join(area{place{column, r.first.row}, place{column, r.last.row}})
	}
}

func (c changedCells) meet(r reference) bool {
	if r.first.column == r.last.column {
		return r.meets(c[r.sheet][r.first.column])
	}
	for _, stretch := range c[r.sheet] {
		if r.meets(stretch) {
			return true
		}
	}
	return false
}

// markStale finds the formulas that depend on the changed cells. In doubt, one does.
// It returns those cells with the formulas' own.
func markStale(formulas []dependent, sheets int, changed reference) changedCells {
	const mostRounds = 20 // a longer chain against the order of the cells would take quadratic time
	cells := make(changedCells, sheets)
	for i := range cells {
		cells[i] = map[int]area{}
	}
	cells.add(changed)
	for round, more := 0, true; more; round++ {
		more = false
		for i := range formulas {
			f := &formulas[i]
			if !f.stale && (f.unknown || round == mostRounds || slices.ContainsFunc(f.reads, cells.meet)) {
				f.stale, more = true, true
				cells.add(f.reference)
			}
		}
	}
	return cells
}
