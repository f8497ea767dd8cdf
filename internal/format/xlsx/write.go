package xlsx

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/format"
)

// Change is what writing to cells comes to.
type Change struct {
	Before, After format.Part
	// Data is the new workbook, or nil if the cells hold the content already.
	Data            []byte
	Notes, Warnings []string
}

// writing is a change in the making.
type writing struct {
	*book
	Change
	sheet  int
	target *survey
	where  area
	// cells are the new ones that differ from the old, by row and in order.
	cells    map[int][]cell
	formulas []dependent
	// unshared are the shared formulas whose first cell is replaced.
	unshared map[string]source
	// computes is set if Excel has to, and lostFormula if a formula is replaced.
	computes, lostFormula bool
	addedStyles           []addedStyle
	edits                 []format.Edit
}

// WriteCells works out the workbook in which the selected cells hold content:
// one value for a cell, and CSV for a range or for new rows.
func WriteCells(ctx context.Context, file format.File, selector, content string) (Change, error) {
	b, err := openBook(ctx, file)
	if err != nil {
		return Change{}, fmt.Errorf("%s: %w", file.Name, err)
	}
	defer b.Close()
	w := &writing{book: b, cells: map[int][]cell{}, unshared: map[string]source{}}
	selected, _ := parseSelection(selector)
	if err := w.write(selected, content); err != nil {
		return Change{}, fmt.Errorf("%s: %w", file.Name, err)
	}
	return w.Change, nil
}

func (w *writing) write(selected selection, content string) error {
	rows, err := rowsFor(selected, content)
	if err != nil {
		return err
	}
	w.sheet, err = w.book.sheet(selected.sheet)
	if err != nil {
		return err
	}
	if !selected.appends {
		w.where = selected.cells
	}
	if err := w.surveyAll(); err != nil {
		return err
	}
	if selected.appends {
		width := len(slices.MaxFunc(rows, func(a, b []string) int { return len(a) - len(b) }))
		w.where = area{place{1, w.target.lastRow + 1}, place{width, w.target.lastRow + len(rows)}}
	}
	if err := checkRows(rows, w.where.first); err != nil {
		return err
	}
	if err := w.enterAll(rows, selected.appends); err != nil || len(w.cells) == 0 {
		return err
	}
	if err := cmp.Or(w.checkArrays(), w.fitTables(selected.appends)); err != nil {
		return err
	}
	if w.target.protected {
		w.Warnings = append(w.Warnings, "the sheet "+w.names[w.sheet]+" is protected against changes")
	}
	return w.save()
}

func rowsFor(selected selection, content string) ([][]string, error) {
	const mostCleared = 1_000_000
	cells := selected.cells
	width, height := cells.last.column-cells.first.column+1, cells.last.row-cells.first.row+1
	switch {
	case selected.formulas:
		return nil, fault.New(fault.Unsupported, ":formulas can only be read. %s", Usage)
	case width == 1 && height == 1:
		return [][]string{{strings.TrimSuffix(strings.ReplaceAll(content, "\r\n", "\n"), "\n")}}, nil
	case strings.TrimSpace(content) == "" && selected.appends:
		return nil, fault.New(fault.Invalid, "there are no rows to add. Give them as CSV.")
	case content == "" && width*height <= mostCleared:
		return slices.Repeat([][]string{make([]string, width)}, height), nil
	}
	rows, err := parseCSV(strings.TrimPrefix(content, "\uFEFF"), ',')
	if err != nil || selected.appends {
		return rows, err
	}
	if len(rows) != height {
		return nil, fault.New(fault.Invalid, "%s has %s, and the content %d. Give a line of CSV for each row, or another range.", cells, text.Count(height, "row"), len(rows))
	}
	for i, row := range rows {
		if row == nil {
			rows[i] = make([]string, width)
		} else if len(row) != width {
			return nil, fault.New(fault.Invalid, "%s has %s, and row %d of the content has %d. Separate them by commas, and put a field that has a comma in quotes.", cells, text.Count(width, "column"), i+1, len(row))
		}
	}
	return rows, nil
}

// surveyAll finds the old cells, and the formulas of every sheet.
func (w *writing) surveyAll() error {
	for sheet := range w.names {
		if !w.hasCells(sheet) && sheet != w.sheet {
			continue
		}
		s := &survey{found: func(fills area, formula string) {
			w.formulas = append(w.formulas, w.dependent(reference{sheet, fills}, formula))
		}}
		if sheet == w.sheet {
			s.wanted, w.target = w.where, s
		}
		if err := w.survey(sheet, s); err != nil {
			return err
		}
	}
	return nil
}

func (w *writing) enterAll(rows [][]string, appends bool) error {
	old, above := map[place]cell{}, map[int]int{}
	for _, c := range w.target.cells {
		old[c.at] = c
	}
	if appends && w.target.filledRows > 1 { // a lone row is a header
		for column, e := range cellsOf(element{inner: w.target.lastCells}) {
			above[column] = e.number("s", 0)
		}
	}
	var after []cell
	for i, row := range rows {
		for j, field := range row {
			at := place{w.where.first.column + j, w.where.first.row + i}
			was, exists := old[at]
			if !exists {
				was = cell{at: at, style: cmp.Or(above[at.column], w.target.emptyStyle(at))}
			}
			now, err := w.replace(was, field)
			if err != nil {
				return err
			}
			after = append(after, now)
		}
	}
	w.Before = w.part(w.sheet, w.where, w.target.cells)
	w.After = w.part(w.sheet, w.where, after)
	return nil
}

// replace returns the cell that takes the place of an old one.
func (w *writing) replace(was cell, field string) (cell, error) {
	if was.isEmpty() && field == "" || !was.isEmpty() && field == w.entered(was) {
		return was, nil
	}
	now, err := w.enter(was, field)
	if err != nil {
		return now, err
	}
	for _, merged := range w.target.merged {
		if merged.holds(now.at) && now.at != merged.first && !now.isEmpty() {
			return now, fault.New(fault.Invalid, "%s is hidden in the merged cells %s. Write to %s.", now.at, merged, merged.first)
		}
	}
	if was.group != "" {
		w.unshared[was.group] = w.target.shared[was.group]
	}
	w.lostFormula = w.lostFormula || was.formula != ""
	w.computes = w.computes || was.formula != "" || now.formula != ""
	w.cells[now.at.row] = append(w.cells[now.at.row], now)
	return now, nil
}

// enter reads a field as a spreadsheet reads what is typed, but keeps as text what a number would not hold.
func (w *writing) enter(was cell, field string) (cell, error) {
	c := cell{at: was.at, style: was.style, kind: "inlineStr", value: field}
	shows, code := w.style(c.style)
	q, isQuantity := notation{date1904: w.date1904}.quantity(field)
	switch {
	case field == "" || field[0] == '\'':
		c.value = strings.TrimPrefix(field, "'")
	case field[0] == '=':
		c.kind, c.value, c.formula = "", "", field[1:]
		return c, cmp.Or(checkFormula(c), w.checkFunctions(c))
	case code == "@":
	case field == "TRUE" || field == "FALSE":
		c.kind, c.value = "b", truth(field)
	case isQuantity && strings.Contains(code, q.currency) && (len(w.formats) > 0 || !q.isDate):
		c.kind, c.value = "", q.number
		isGeneral := code == "" || strings.EqualFold(code, "General")
		if q.builtIn != 0 && len(w.formats) > 0 && (isGeneral || q.isDate != shows.IsDate()) {
			c.style = w.styleWith(c.style, q.builtIn)
		}
	case looksLikeQuantity(field) || isQuantity:
		if len(w.Warnings) == 0 {
			w.Warnings = []string{fmt.Sprintf(keptAsText, fmt.Sprintf("%q in %s", text.Clip(field, 40), c.at))}
		}
	}
	return c, nil
}

// checkFormula refuses the slips for which Excel would call the whole workbook damaged.
func checkFormula(c cell) error {
	const longest = 8192
	depth, braces, last := 0, 0, "="
	sound := len(c.formula) <= longest
	for word := range words(c.formula) {
		switch word {
		case " ", "\n":
			continue
		case "(":
			depth++
		case ")":
			depth--
		case "{", "}":
			braces++
		case "=":
			sound = sound && last != "="
		case ";":
			sound = sound && braces%2 == 1
		}
		sound = sound && depth >= 0 && (word[0] != '"' && word[0] != '\'' || strings.Count(word, word[:1])%2 == 0)
		last = word
	}
	if sound && depth == 0 && braces%2 == 0 && !strings.Contains("=+-*/^&<>,!", last) {
		return nil
	}
	return fault.New(fault.Invalid, "%q for %s is not a whole formula. Close its brackets and quotes, and separate arguments by commas; in CSV, put it in quotes. For text, start with an apostrophe.", text.Clip("="+c.formula, 80), c.at)
}

func (w *writing) checkArrays() error {
	for _, array := range w.target.arrays {
		if !array.meets(w.where) {
			continue
		}
		if !w.changes(array.first) && w.changesAny(array) || w.where.join(array) != w.where {
			return fault.New(fault.Unsupported, "one formula fills %s, so a part of that cannot change. Write the whole range.", array)
		}
	}
	return nil
}

func (w *writing) changes(at place) bool { return w.changesAny(area{at, at}) }

func (w *writing) changesAny(cells area) bool {
	for row := max(cells.first.row, w.where.first.row); row <= min(cells.last.row, w.where.last.row); row++ {
		if slices.ContainsFunc(w.cells[row], func(c cell) bool { return cells.holds(c.at) }) {
			return true
		}
	}
	return false
}
