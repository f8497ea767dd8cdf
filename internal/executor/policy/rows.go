package policy

import (
	"tend/internal/base/text"
	"tend/internal/files/change"
)

// RowChange returns the effect of changing rows. It is decided as a change to
// the database's file, and shown row by row.
func RowChange(plan *change.RowPlan, name func(abs string) string) FileChange {
	file := &change.State{Kind: change.File}
	effect := FileChange{
		Items:   []change.Item{{From: plan.Database, To: plan.Database, Before: file, After: file}},
		Preview: change.Preview{Diffs: plan.Diffs(name)}, Irreversible: plan.Irreversible != "",
	}
	if plan.Unlisted > 0 {
		effect.Preview.Warnings = append(effect.Preview.Warnings, "it changes "+text.Count(plan.Unlisted, "more row")+" than those shown")
	}
	if effect.Irreversible {
		effect.Preview.Warnings = append(effect.Preview.Warnings, "this cannot be undone, as "+plan.Irreversible)
	}
	return effect
}
