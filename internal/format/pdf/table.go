package pdf

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"tend/internal/format/doc"
)

const maxTableColumns = 64

// table is rows whose pieces stand in columns. A PDF draws nothing for an empty
// cell, so only its place tells which column a value is in.
type table struct {
	rows []row
	// columns are from left to right. Only their sides count.
	columns []box
}

// tableAt returns the table that starts with the first row. It may be that row alone.
func tableAt(rows []row) table {
	const widestGap = 3 // in heights of a line
	t := table{rows: rows[:1]}
	if len(rows[0].pieces) < 2 {
		return t
	}
	var columns []box
	extent := rows[0].box
	for i, r := range rows {
		if r.top-extent.bottom > widestGap*r.height() || r.bottom < extent.top {
			break
		}
		wider, fits := widened(columns, r)
		if !fits {
			break
		}
		columns = wider
		extent = extent.with(r.box)
		// A line that stands alone at the left belongs to the table only if more of that follows.
		if len(r.pieces) > 1 || columnOf(columns, r.box) > 0 {
			t = table{rows[:i+1], columns}
		}
	}
	t.joinHeadings()
	return t
}

func columnOf(columns []box, b box) int {
	return slices.IndexFunc(columns, func(column box) bool { return column.gap(b) < 0 })
}

// widened returns columns that hold a row too, unless a piece of it spans two, or two pieces share one.
func widened(columns []box, r row) ([]box, bool) {
	if len(r.pieces) > maxTableColumns {
		return nil, false
	}
	wider := slices.Clone(columns)
	var taken []int
	for _, p := range r.pieces {
		at := columnOf(wider, p.box)
		switch {
		case p.width() <= 0:
			return nil, false
		case at < 0:
			at = len(wider)
			wider = append(wider, p.box)
		case slices.Contains(taken, at) || columnOf(wider[at+1:], p.box) >= 0:
			return nil, false
		}
		wider[at] = wider[at].with(p.box)
		taken = append(taken, at)
	}
	slices.SortFunc(wider, func(a, b box) int { return cmp.Compare(a.left, b.left) })
	return wider, len(wider) <= maxTableColumns
}

// joinHeadings makes one column of a heading and the values beside it, as when it is set to the left and they to the right.
func (t *table) joinHeadings() {
	const heading, values = 1, 2
	holds := make([]int, len(t.columns))
	for i := 0; i < len(t.rows) && len(holds) > 0; i++ {
		for _, p := range t.rows[i].pieces {
			holds[columnOf(t.columns, p.box)] |= min(i+heading, values)
		}
	}
	first := 0
	if len(holds) > 0 && holds[0] == values && holds[len(holds)-1] != heading {
		first = 1 // the labels of the rows, which have no heading
	}
	for i := first; i+1 < len(holds); i++ {
		if holds[i]+holds[i+1] == heading+values {
			t.columns = slices.Replace(t.columns, i, i+2, t.columns[i].with(t.columns[i+1]))
			holds = slices.Replace(holds, i, i+2, heading|values)
		}
	}
}

// hasEmptyCells reports whether the rows would be misread as plain lines. Words alone on a line continue a cell.
func (t table) hasEmptyCells() bool {
	const leastColumns = 3 // two are more often a list and its bullets
	several := 0
	widest := 0
	short := false
	for _, r := range t.rows {
		widest = max(widest, len(r.pieces))
		if len(r.pieces) > 1 {
			several++
			short = short || len(r.pieces) < len(t.columns)
		} else if p := r.pieces[0]; columnOf(t.columns, p.box) > 0 && !p.isProse() && strings.ContainsFunc(p.text, unicode.IsDigit) {
			short = true
		}
	}
	return short && several > 1 && len(t.columns) >= leastColumns && widest*2 > len(t.columns)
}

// String writes each row with all its cells. Where cells are drawn one by one, the lines of each are joined.
func (t table) String() string {
	var rows []row
	for _, r := range t.rows {
		for len(rows) > 0 && r.top+r.height()/2 < rows[len(rows)-1].bottom {
			above := rows[len(rows)-1]
			rows = rows[:len(rows)-1]
			r = row{box: r.with(above.box), pieces: slices.Concat(above.pieces, r.pieces)}
		}
		rows = append(rows, r)
	}
	var out strings.Builder
	for _, r := range rows {
		cells := make([]string, len(t.columns))
		for _, p := range r.pieces {
			cells[columnOf(t.columns, p.box)] += " " + p.text
		}
		out.WriteString(doc.Row(cells))
	}
	return strings.TrimSuffix(out.String(), "\n")
}
