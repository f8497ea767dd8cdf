package xlsx

import (
	"bytes"
	"errors"
	"iter"
	"slices"
	"strconv"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/format/doc"
)

// cell is what a sheet stores at a place. A string is in value, wherever the file keeps it.
type cell struct {
	at                   place
	style                int
	kind, value, formula string
	// group names the shared formula that this cell holds for others.
	group string
}

func (c cell) isEmpty() bool { return c.value == "" && c.formula == "" }

// source is a formula that other cells share.
type source struct {
	at      place
	formula string
}

// columnStyle is the style of the empty cells of some columns.
type columnStyle struct{ first, last, style int }

// survey is what one pass over a sheet finds.
type survey struct {
	// wanted is where cells are kept, and onlyFormulas which.
	wanted       area
	onlyFormulas bool
	// found is told of each formula of the sheet, if it is set.
	found func(fills area, formula string)

	cells          []cell
	shared         map[string]source
	arrays, merged []area
	columns        []columnStyle
	rowStyles      map[int]int
	// filledRows counts the rows that hold something, of which lastRow is the last.
	filledRows, lastRow int
	lastCells           []byte
	protected           bool
}

// rowCounter tells the rows of a sheet from its other elements.
type rowCounter struct {
	inside, seen bool
	number       int
}

func (r *rowCounter) isRow(e element) bool {
	switch {
	case r.inside && e.is("row"):
		r.number = e.number("r", r.number+1)
		return true
	case e.is("sheetData"):
		r.inside, r.seen = !e.isEmptyTag(), true
	case e.ends("sheetData"):
		r.inside = false
	}
	return false
}

// cellsOf yields the content of a row, with the column of each cell and 0 for all else.
func cellsOf(row element) iter.Seq2[int, element] {
	return func(yield func(int, element) bool) {
		last := 0
		for child := range row.children() {
			column := 0
			if child.is("c") {
				column = columnOf(child.attr("r"), last+1)
				last = column
			}
			if !yield(column, child) {
				return
			}
		}
	}
}

func (b *book) survey(sheet int, s *survey) error {
	const mostCells = 2_000_000
	s.shared, s.rowStyles = map[string]source{}, map[int]int{}
	var rows rowCounter
	err := scan(b.files, b.entryOf(sheet), "row", func(e element) error {
		switch {
		case rows.isRow(e):
			s.addRow(e, rows.number)
		case e.is("col"):
			s.columns = append(s.columns, columnStyle{e.number("min", 0), e.number("max", 0), e.number("style", 0)})
		case e.is("mergeCell"):
			merged, _ := parseArea(e.attr("ref")) // a bad one holds no cell
			s.merged = append(s.merged, merged)
		case e.is("sheetProtection"):
			s.protected = e.attr("sheet") == "1" || e.attr("sheet") == "true"
		}
		if len(s.cells) > mostCells {
			return fault.New(fault.TooLarge, "that is over %d cells. Name a smaller range.", mostCells)
		}
		return b.ctx.Err()
	})
	if err == nil && (!rows.seen || rows.inside) {
		err = doc.Damaged(b.entryOf(sheet) + " is not a whole sheet in UTF-8")
	}
	if err != nil {
		return err
	}
	return b.lookUpStrings(s.cells)
}

func (s *survey) addRow(row element, number int) {
	prefix := row.prefix()
	has := func(start string) bool { return bytes.Contains(row.inner, []byte(start)) }
	hasFormula := has("<" + prefix + "f")
	if hasFormula || has("</"+prefix+"v>") || has("</"+prefix+"t>") {
		s.filledRows++
		s.lastRow = number
		s.lastCells = append(s.lastCells[:0], row.inner...)
	}
	isWanted := s.wanted.first.row <= number && number <= s.wanted.last.row
	if !hasFormula && (!isWanted || s.onlyFormulas) {
		return
	}
	if isWanted && (row.attr("customFormat") == "1" || row.attr("customFormat") == "true") {
		s.rowStyles[number] = row.number("s", 0)
	}
	for column, e := range cellsOf(row) {
		at := place{column, number}
		if column == 0 || !s.wanted.holds(at) && !bytes.Contains(e.inner, []byte("<"+prefix+"f")) {
			continue
		}
		if c := s.readCell(e, at); s.wanted.holds(at) && (c.formula != "" || !s.onlyFormulas) {
			s.cells = append(s.cells, c)
		}
	}
}

func (s *survey) readCell(e element, at place) cell {
	c := cell{at: at, style: e.number("s", 0), kind: e.attr("t")}
	for child := range e.children() {
		switch {
		case child.is("v"):
			c.value = child.text()
		case child.is("is"):
			c.value = child.richText()
		case child.is("f"):
			s.readFormula(&c, child)
		}
	}
	return c
}

func (s *survey) readFormula(c *cell, f element) {
	c.formula = f.text()
	fills := area{c.at, c.at}
	if f.attr("t") != "shared" {
		if array, ok := parseArea(f.attr("ref")); ok {
			fills, s.arrays = array, append(s.arrays, array)
		}
	} else if c.formula != "" {
		c.group = f.attr("si")
		s.shared[c.group] = source{c.at, c.formula}
	} else {
		from := s.shared[f.attr("si")]
		c.formula = shifted(from.formula, from.at, c.at)
	}
	if s.found != nil {
		s.found(fills, c.formula)
	}
}

// lookUpStrings gives cells their shared strings, and holds no others.
func (b *book) lookUpStrings(cells []cell) error {
	waiting := map[int][]*cell{}
	for i, c := range cells {
		if c.kind == "s" && c.value != "" {
			index, err := strconv.Atoi(strings.TrimSpace(c.value))
			if err != nil {
				index = -1
			}
			waiting[index] = append(waiting[index], &cells[i])
		}
	}
	if len(waiting) == 0 {
		return nil
	}
	index, done := 0, errors.New("all are found")
	err := scan(b.files, b.links.Target("sharedStrings"), "si", func(e element) error {
		if !e.is("si") {
			return nil
		}
		if cells := waiting[index]; cells != nil {
			value := e.richText()
			for _, c := range cells {
				c.value = value
			}
			delete(waiting, index)
		}
		index++
		if len(waiting) == 0 {
			return done
		}
		return nil
	})
	switch {
	case errors.Is(err, done):
		return nil
	case err == nil:
		return doc.Damaged("a cell's text is missing")
	}
	return err
}

// emptyStyle is the style that a cell has before anything is in it.
func (s *survey) emptyStyle(at place) int {
	if style, ok := s.rowStyles[at.row]; ok {
		return style
	}
	if i := slices.IndexFunc(s.columns, func(c columnStyle) bool { return c.first <= at.column && at.column <= c.last }); i >= 0 {
		return s.columns[i].style
	}
	return 0
}
