package editor

import (
	"slices"

	"tend/internal/base/text"
	"tend/internal/ui/console/look"
)

// View is the part of the draft around the cursor.
type View struct {
	Rows []look.Line
	// Row is the cursor's, and Before is what precedes the cursor in it.
	Row    int
	Before look.Line
	// Above and Below say whether more rows are out of sight.
	Above, Below bool
}

// View lays out at most height rows. Its cost does not depend on the number of lines.
func (e *Editor) View(width, height int) View {
	rows, at := e.rowsAround(width, height)
	first := max(min(at-height/2, len(rows)-height), 0)
	rows = rows[first:min(first+height, len(rows))]
	view := View{Row: at - first, Above: rows[0].Start > 0, Below: rows[len(rows)-1].End < len(e.draft.Text)}
	for _, row := range rows {
		view.Rows = append(view.Rows, look.Plain.Of(e.draft.Text[row.Start:row.End]))
	}
	view.Before = look.Plain.Of(e.draft.Text[rows[view.Row].Start:e.cursor])
	return view
}

// MoveRow moves the cursor one row up (-1) or down (1), and reports whether there is such a row.
func (e *Editor) MoveRow(step, width int) bool {
	rows, at := e.rowsAround(width, 1)
	if at+step < 0 || at+step >= len(rows) {
		return false
	}
	column := e.cells(rows[at].Start, e.cursor)
	row := rows[at+step]
	if row.End != e.lineEnd(row.Start) {
		row.End = e.previous(row.End) // the end of a wrapped row is the start of the next
	}
	for e.cursor = row.Start; e.cursor < row.End && e.cells(row.Start, e.next(e.cursor)) <= column; {
		e.cursor = e.next(e.cursor)
	}
	return true
}

// rowsAround wraps the cursor's line and some lines on each side, and finds the cursor's row.
func (e *Editor) rowsAround(width, lines int) (rows []text.Span, cursorRow int) {
	start := e.lineStart(e.cursor)
	end := e.lineEnd(e.cursor)
	for range lines {
		start = e.lineStart(max(start-1, 0))
		end = e.lineEnd(min(end+1, len(e.draft.Text)))
	}
	for ; start <= end; start = e.lineEnd(start) + 1 {
		rows = e.wrap(rows, start, e.lineEnd(start), width)
	}
	after := slices.IndexFunc(rows, func(row text.Span) bool { return row.Start > e.cursor })
	if after < 0 {
		after = len(rows)
	}
	return rows, after - 1
}

// wrap adds the rows of one line. It keeps a cell free for the cursor.
func (e *Editor) wrap(rows []text.Span, start, end, width int) []text.Span {
	used := 0
	afterBlank := start
	for at := start; at < end; {
		next := at + 1
		cells := 1
		if c := e.draft.Text[at]; c < ' ' || c > '~' || next < end && e.draft.Text[next] > '~' {
			next = min(e.next(at), end)
			cells = e.cells(at, next)
		}
		if used+cells >= width && at > start {
			if afterBlank > start {
				at = afterBlank
			}
			rows = append(rows, text.Span{Start: start, End: at})
			start = at
			used = 0
			continue
		}
		if e.draft.Text[at] == ' ' {
			afterBlank = next
		}
		at = next
		used = used + cells
	}
	return append(rows, text.Span{Start: start, End: end})
}

func (e *Editor) cells(start, end int) int { return look.Plain.Of(e.draft.Text[start:end]).Width() }
