package journal

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"tend/internal/base/text"
	"tend/internal/files/change"
)

// Reversed is what an undo or redo did.
type Reversed struct {
	Action Action
	DryRun bool
	// Partial is set if it was about some of the turn's paths.
	Partial bool
	// Of is whose turn it was.
	Of    *Entry
	Items []change.Item
	Rows  []change.Transaction
	Notes []string
	// Summarised stands for the items in git's folders and in ignored ones.
	Summarised []string
	// Observed are the paths that changed while a command ran. A person's own
	// save in that time looks the same, so they are listed apart.
	Observed map[string]bool

	only     pathSet
	ignored  pathSet
	metadata map[string]*lostMetadata
}

// Listing returns the lines that say what was done.
func (f Reversed) Listing(j *Journal) []string {
	own, observed := f.Apart()
	lines := append(j.Describe(own, nil).Table.Lines(), change.RowTable(f.Rows, j.Name).Lines()...)
	if len(observed) > 0 {
		lines = append(lines, "changed while a command ran, by it or by anyone who saved then:")
	}
	return slices.Concat(lines, j.Describe(observed, nil).Table.Lines(), f.Summarised)
}

// Apart separates tend's own changes from those that were seen around a command.
func (f Reversed) Apart() (own, observed []change.Item) {
	for _, item := range listed(f.Items, f.ignored) {
		if f.Observed[item.From] || f.Observed[item.To] {
			observed = append(observed, item)
		} else {
			own = append(own, item)
		}
	}
	return own, observed
}

// Headline says in one line what was done to whose turn.
func (f Reversed) Headline() string {
	verb := map[Action]string{Undo: "Undid", Redo: "Redid"}[f.Action]
	if f.DryRun {
		verb = "Would " + string(f.Action)
	}
	if f.Partial {
		verb += " part of"
	}
	return text.VisibleLine(fmt.Sprintf("%s turn %s of %s (%s: %s)", verb, f.Of.Turn, f.Of.Time.Local().Format(time.DateTime), f.Of.By, f.Of.Title))
}

// Summary says in one line what changed.
func (f Reversed) Summary(j *Journal) string {
	preview := j.Describe(listed(f.Items, f.ignored), nil)
	preview.Diffs = j.rowDiffs(f.Rows, func(string) bool { return true })
	if len(preview.Diffs)+len(preview.Table.Rows) == 0 && len(f.Summarised) > 0 {
		return strings.Join(f.Summarised, "; ")
	}
	return strings.Join(append([]string{preview.Summary()}, f.Summarised...), "; ")
}
