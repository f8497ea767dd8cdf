package change

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"tend/internal/base/text"
)

// Preview is what a person sees of a plan. It is derived from the items, never
// from what a tool says about them.
type Preview struct {
	// Diffs cover the files whose content is in memory; Table covers the rest.
	Diffs    []FileDiff
	Table    Table
	Warnings []string
	Notes    []string
}

// Describe returns the preview of a plan. name formats a path.
func Describe(plan Plan, name func(abs string) string) Preview {
	preview := Preview{Warnings: slices.Clone(plan.Warnings), Notes: plan.Notes}
	table := newTableBuilder(plan.Items, name)
	parts := map[string][]Part{}
	for _, part := range plan.Parts {
		parts[part.File] = append(parts[part.File], part)
	}
	for _, item := range plan.Items {
		if item.hasInputs() {
			table.addInputs(item)
		} else if diffs := partDiffs(parts[item.To], name); diffs != nil {
			preview.Diffs = append(preview.Diffs, diffs...)
		} else if diff, ok := diffOf(item, name); ok {
			preview.Diffs = append(preview.Diffs, diff)
		} else {
			table.add(item)
		}
	}
	preview.Table = table.finish(len(preview.Diffs) > 0)
	preview.Warnings = append(preview.Warnings, table.warnings()...)
	return preview
}

func diffOf(item Item, name func(string) string) (FileDiff, bool) {
	var before, after State
	if item.Before != nil {
		before = *item.Before
	}
	if item.After != nil {
		after = *item.After
	}
	switch {
	case item.Created() && after.Data != nil && after.Source == "":
	case item.Removed() && before.Data != nil:
	case item.Rewritten() && before.Data != nil && after.Data != nil:
	default:
		return FileDiff{}, false
	}
	diff := Compare(before.Data, after.Data, cmp.Or(after.Encoding, before.Encoding))
	if !item.Created() {
		diff.From = name(item.From)
	}
	if !item.Removed() {
		diff.To = name(item.To)
	}
	if item.Altered() && before.Mode != after.Mode {
		diff.Notes = append(diff.Notes, modeNote(before.Mode, after.Mode))
	} else if item.Created() && after.Mode&0o111 != 0 {
		diff.Notes = append(diff.Notes, "executable")
	}
	return diff, true
}

// Title says in a few words what happens to the file.
func (d FileDiff) Title() string {
	action := "edit " + d.To
	switch {
	case d.From == "":
		action = "create " + d.To
	case d.To == "":
		action = "delete " + d.From
	case d.From != d.To:
		action = "edit and move " + d.From + " to " + d.To
	}
	return fmt.Sprintf("%s (+%d -%d)", text.VisibleLine(action), d.Added, d.Removed)
}

// Summary says in one line what the change does.
func (p Preview) Summary() string {
	const named = 3
	var parts []string
	for _, diff := range p.Diffs[:min(named, len(p.Diffs))] {
		parts = append(parts, diff.Title())
	}
	if more := len(p.Diffs) - named; more > 0 {
		parts = append(parts, "change "+text.Count(more, "more file"))
	}
	if len(p.Table.Rows) > 0 {
		parts = append(parts, p.Table.Summary())
	}
	return cmp.Or(strings.Join(parts, ", "), "nothing to change")
}

// String returns the whole preview as plain text.
func (p Preview) String() string {
	var out strings.Builder
	for _, diff := range p.Diffs {
		out.WriteString(diff.String())
	}
	if len(p.Table.Rows) > 0 {
		out.WriteString(p.Table.String())
	}
	return out.String() + p.Remarks()
}

// Folded returns the diffs and the table as plain text, cut after so many lines.
func (p Preview) Folded(lines int) string {
	all := text.Lines(text.Valid(Preview{Diffs: p.Diffs, Table: p.Table}.String()))
	if more := len(all) - lines; more > 1 {
		all = append(all[:lines], "["+text.Count(more, "more line")+"; `tend history --diff` shows all]\n")
	}
	return strings.Join(all, "")
}

// Remarks returns the warnings and notes, one a line.
func (p Preview) Remarks() string {
	var out strings.Builder
	for _, warning := range p.Warnings {
		out.WriteString("warning: " + text.VisibleLine(warning) + "\n")
	}
	for _, note := range p.Notes {
		out.WriteString("note: " + text.VisibleLine(note) + "\n")
	}
	return out.String()
}

func extensionChanges(item Item, from string) bool {
	return item.Result().Kind == File && !strings.EqualFold(filepath.Ext(from), filepath.Ext(item.To))
}
