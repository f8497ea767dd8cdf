package change

import (
	"slices"
	"strings"

	"tend/internal/base/text"
)

// mostRows is the length of the longest table that a question shows row by row.
const mostRows = 200

// Condensed returns the preview with one row for each folder that files go to.
// It reports false, and changes nothing, if that would not help.
func (p Preview) Condensed() (Preview, bool) {
	rows := p.Table.Rows
	if len(rows) <= mostRows {
		return p, false
	}
	const deepest = 32
	for depth := deepest; depth > 0 && len(rows) > mostRows; depth-- {
		rows = byDestination(p.Table.Rows, depth)
	}
	if len(rows) == len(p.Table.Rows) {
		return p, false
	}
	p.Table = Table{Rows: rows, whole: p.Table.Rows}
	return p, true
}

// byDestination joins the rows that do the same in one folder, of which only so many levels count.
func byDestination(rows []Row, depth int) []Row {
	type destination struct {
		action Action
		folder string
	}
	groups := map[destination][]Row{}
	holders := map[string]bool{}
	var order []destination
	var others []Row
	for _, row := range rows {
		if row.From == "" || row.To == "" {
			others = append(others, row)
			continue
		}
		levels := strings.SplitAfter(row.destination(), "/")
		key := destination{row.Action, strings.Join(levels[:min(depth, len(levels))], "")}
		if groups[key] == nil {
			order = append(order, key)
		}
		groups[key] = append(groups[key], row)
		for folder := folderOf(row.To); !holders[folder]; folder = folderOf(folder) {
			holders[folder] = true
		}
	}
	joined := slices.DeleteFunc(others, func(row Row) bool { return row.Action == MakeFolder && holders[row.To] })
	for _, key := range order {
		joined = append(joined, joinRows(groups[key], key.folder))
	}
	return joined
}

func joinRows(rows []Row, folder string) Row {
	if len(rows) == 1 {
		return rows[0]
	}
	sum := Row{Action: rows[0].Action, From: rows[0].source() + "…", To: strings.TrimSuffix(folder, "/") + "/"}
	sources := map[string]bool{}
	warnings := map[string]bool{}
	for _, row := range rows {
		sum.Files += row.Files
		sum.Size += row.Size
		sources[row.source()] = true
		for _, warning := range row.Warnings {
			warnings[warning] = true
		}
	}
	if len(sources) > 1 {
		sum.From = text.Count(len(sources), "folder")
	}
	sum.Warnings = sortedKeys(warnings)
	return sum
}
