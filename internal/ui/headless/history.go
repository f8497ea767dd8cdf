package headless

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"tend/internal/app"
	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/change"
	"tend/internal/journal"
	"tend/internal/tool"
)

const (
	// DefaultTurns is how many turns a history shows.
	DefaultTurns = 20
	// listedRows is how many rows of each change a history without diffs shows.
	listedRows = 10
)

// HistoryOptions select what a history shows.
type HistoryOptions struct {
	Limit int
	// Anywhere says that the turns may be of other projects, which are then named.
	Anywhere bool
	// Showable, if set, asks for the diffs of the files for which it is true.
	Showable func(abs string) bool
}

type turnRecord struct {
	ID      string    `json:"id"`
	Project string    `json:"project"`
	Time    time.Time `json:"time"`
	By      string    `json:"by"`
	Title   string    `json:"title"`
	Session string    `json:"session,omitempty"`
	Undone  bool      `json:"undone"`
	// Partly is set if some of its paths are undone.
	Partly bool `json:"partly_undone,omitempty"`
	// Paths are those that the turn changed, under their old and their new names.
	Paths   []string `json:"paths"`
	Changes []string `json:"changes"`
	Diff    string   `json:"diff,omitempty"`
}

// ShowHistory prints turns.
func ShowHistory(streams Streams, turns []*journal.Turn, o HistoryOptions) {
	more := max(len(turns)-o.Limit, 0)
	records := make([]turnRecord, len(turns)-more)
	for i := range records {
		records[i] = describeTurn(turns[i], o.Showable)
	}
	if streams.JSON {
		streams.PrintJSON(records)
		return
	}
	for _, record := range records {
		streams.Print(record.format(o.Anywhere))
	}
	if len(records) == 0 {
		streams.Print("No changes yet.\n")
	} else if more > 0 {
		streams.Print(fmt.Sprintf("[%s not shown; raise --limit]\n", text.Count(more, "earlier turn")))
	}
}

func describeTurn(turn *journal.Turn, showable func(string) bool) turnRecord {
	j := turn.Journal
	record := turnRecord{ID: turn.ID, Project: j.Root(), Undone: turn.Undone(), Partly: turn.PartlyUndone(), Paths: []string{}, Changes: []string{}}
	entries, err := turn.Entries()
	if err != nil {
		record.Changes = append(record.Changes, fault.From(err).Text())
	}
	for i, entry := range entries {
		if i == 0 {
			record.Time = entry.Time
			record.By = entry.By
			record.Title = entry.Title
			record.Session = entry.Session
		}
		items := entry.Items()
		for _, item := range items {
			for _, path := range []string{item.From, item.To} {
				if path != "" {
					record.Paths = append(record.Paths, j.Name(path))
				}
			}
		}
		for _, t := range entry.Rows {
			record.Paths = append(record.Paths, j.Name(t.Database))
		}
		heading, remarks := entry.Command.Explain()
		record.Changes = slices.Concat(record.Changes, heading, j.Describe(items, nil).Table.Lines(), change.RowTable(entry.Rows, j.Name).Lines(), remarks)
		if showable != nil {
			record.Diff += indented(heading) + text.Valid(j.DescribeEntry(entry, showable).String()) + indented(remarks)
		}
	}
	slices.Sort(record.Paths)
	record.Paths = slices.Compact(record.Paths)
	return record
}

func (r turnRecord) format(withProject bool) string {
	head := fmt.Sprintf("%s  %s  %s: %s", r.ID, r.Time.Local().Format(time.DateTime), r.By, r.Title)
	if r.Time.IsZero() {
		head = r.ID + "  (unreadable)"
	}
	if withProject {
		head += "  in " + r.Project
	}
	if r.Undone {
		head += "  (undone)"
	} else if r.Partly {
		head += "  (partly undone)"
	}
	if r.Diff != "" {
		return text.VisibleLine(head) + "\n" + r.Diff + "\n"
	}
	lines := r.Changes
	if more := len(lines) - listedRows; more > 1 {
		lines = append(slices.Clone(lines[:listedRows]), fmt.Sprintf("[%d more: tend history %s]", more, r.ID))
	}
	return text.VisibleLine(head) + "\n" + indented(lines)
}

func indented(lines []string) string {
	var out strings.Builder
	for _, line := range lines {
		out.WriteString("    " + line + "\n")
	}
	return out.String()
}

type reversedData struct {
	Turn    string   `json:"turn"`
	Project string   `json:"project"`
	By      string   `json:"by"`
	Changes []string `json:"changes"`
	Notes   []string `json:"notes,omitempty"`
	DryRun  bool     `json:"dry_run,omitempty"`
}

// ShowReversed prints what an undo or redo did, and whose turn it was.
func ShowReversed(streams Streams, reversed app.Reversed) {
	j := reversed.Journal
	data := reversedData{
		Turn: reversed.Of.Turn, Project: j.Root(), By: reversed.Of.By, Notes: reversed.Notes, DryRun: reversed.DryRun,
		Changes: reversed.Listing(j),
	}
	report := reversed.Headline() + "\n" + indented(data.Changes) + change.Preview{Notes: data.Notes}.Remarks()
	if streams.JSON {
		streams.PrintJSON(tool.Result{OK: true, Text: report, Data: data})
	} else {
		streams.Print(report)
	}
}

// ShowPruned prints what was dropped from the undo store.
func ShowPruned(streams Streams, pruned app.Pruned) {
	if streams.JSON {
		streams.PrintJSON(pruned)
		return
	}
	streams.Print(fmt.Sprintf("Dropped %s, and freed %s.\n", text.Count(pruned.Turns, "turn"), text.Size(pruned.Freed)))
}
