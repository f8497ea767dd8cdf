package journal

import (
	"fmt"
	"time"

	"tend/internal/change"
	"tend/internal/text"
)

// Flipped is what an undo or redo did.
type Flipped struct {
	Action Action
	DryRun bool
	// Of is whose turn it was.
	Of    *Entry
	Items []change.Item
	Rows  []change.Transaction
	Notes []string
	// Observed are the paths that changed while a command ran. A person's own
	// save in that time looks the same, so they are listed apart.
	Observed map[string]bool

	regain map[string]*shed
}

// Listing returns the lines that say what was done.
func (f Flipped) Listing(j *Journal) []string {
	own, observed := f.Apart()
	lines := append(j.Describe(own, nil).Table.Lines(), change.RowTable(f.Rows, j.Name).Lines()...)
	if len(observed) > 0 {
		lines = append(lines, "changed while a command ran, by it or by anyone who saved then:")
	}
	return append(lines, j.Describe(observed, nil).Table.Lines()...)
}

// Apart separates tend's own changes from those that were seen around a command.
func (f Flipped) Apart() (own, observed []change.Item) {
	for _, item := range f.Items {
		if f.Observed[item.From] || f.Observed[item.To] {
			observed = append(observed, item)
		} else {
			own = append(own, item)
		}
	}
	return own, observed
}

// Headline says in one line what was done to whose turn.
func (f Flipped) Headline() string {
	verb := map[Action]string{Undo: "Undid", Redo: "Redid"}[f.Action]
	if f.DryRun {
		verb = "Would " + string(f.Action)
	}
	return text.VisibleLine(fmt.Sprintf("%s turn %s of %s (%s: %s)", verb, f.Of.Turn, f.Of.Time.Local().Format(time.DateTime), f.Of.By, f.Of.Title))
}

// Summary says in one line what changed.
func (f Flipped) Summary(j *Journal) string {
	preview := j.Describe(f.Items, nil)
	preview.Diffs = j.rowDiffs(f.Rows, func(string) bool { return true })
	return preview.Summary()
}
