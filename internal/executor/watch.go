package executor

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"tend/internal/base/text"
	"tend/internal/executor/event"
	"tend/internal/executor/policy"
	"tend/internal/files/change"
	"tend/internal/journal"
)

// commandChanges is what happened to the project while a command ran.
type commandChanges struct {
	// Text is whole lines for the result, or empty if nothing changed.
	Text    string
	Paths   []string
	Preview *change.Preview
}

// watched runs a foreground command between two scans, so that undo covers it.
// An error means that it was not run, as the project could not be saved first.
func (e *Executor) watched(ctx context.Context, c *running, script string, run func()) (commandChanges, error) {
	watch, err := e.Journal.Watch(ctx, journal.WatchRequest{
		Author: e.turn, Script: script, JustForeseen: !c.asked, Progress: e.progress(c),
		AcceptLoss: func(what string) error {
			_, err := e.approve(ctx, c, policy.Loss{Script: script, What: what})
			return err
		},
	})
	if err != nil {
		return commandChanges{}, err
	}
	e.Revisions.During(run)
	seen, err := watch.Finish(ctx)
	if err != nil {
		seen.Warnings = append(seen.Warnings, "this cannot be undone, as it could not be recorded: "+err.Error())
	}
	changes := e.describeObserved(seen)
	c.observed = changes.Preview
	return changes, nil
}

func (e *Executor) describeObserved(seen journal.Observed) commandChanges {
	const listed = 20
	if len(seen.Items)+len(seen.Summary)+len(seen.Uncovered)+len(seen.Warnings) == 0 {
		return commandChanges{}
	}
	preview := e.Journal.Describe(seen.Items, nil)
	preview.Warnings = seen.Warnings
	if len(seen.Uncovered) > 0 {
		preview.Notes = []string{"undo does not cover this: " + strings.Join(text.Shortened(seen.Uncovered, listed/4), "; ")}
	}
	changes := commandChanges{Preview: &preview, Text: preview.Remarks()}
	for _, line := range slices.Backward(seen.Summary) {
		changes.Text = "[" + line + "]\n" + changes.Text
	}
	preview.Notes = slices.Concat(seen.Summary, preview.Notes)
	for _, item := range seen.Items {
		changes.Paths = append(changes.Paths, e.Workspace.Name(cmp.Or(item.To, item.From)))
	}
	changes.Paths = slices.Compact(changes.Paths)
	var rows []string
	for _, row := range preview.Table.Rows {
		rows = append(rows, string(row.Action)+" "+strings.TrimSuffix(strings.TrimPrefix(row.From+" -> "+row.To, " -> "), " -> "))
	}
	if len(rows) > 0 {
		changes.Text = "[files: " + text.VisibleLine(text.Clip(strings.Join(text.Shortened(rows, listed), ", "), max(200, e.Budget()/64))) + "]\n" + changes.Text
	}
	return changes
}

// noteUnwatched lets history say that a command which outlasts its call is not covered.
func (e *Executor) noteUnwatched(ctx context.Context, script string) {
	if err := e.Journal.NoteUnwatched(ctx, e.turn, script); err != nil {
		e.Emit(event.Notice{Text: "The command could not be noted in the history: " + err.Error()})
	}
}
