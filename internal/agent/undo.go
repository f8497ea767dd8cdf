package agent

import (
	"context"
	"fmt"

	"tend/internal/base/text"
	"tend/internal/executor/event"
	"tend/internal/journal"
)

// Reverse undoes or redoes the project's latest turn for the person, between
// turns. The model is told with the next message. Plan mode only reports.
func (a *Agent) Reverse(ctx context.Context, action journal.Action) (journal.Reversed, error) {
	e := a.Executor
	reversed, err := a.reverse(ctx, action, "")
	if err == nil && !reversed.DryRun {
		e.Revisions.Reverted(reversed.Items)
		summary := text.Clip(reversed.Summary(e.Journal), 400)
		a.news = append(a.news, fmt.Sprintf("The user ran %s, which did this: %s. Read files again before changing them.", action, summary))
	}
	return reversed, err
}

func (a *Agent) reverse(ctx context.Context, action journal.Action, turn string) (journal.Reversed, error) {
	e := a.Executor
	return e.Journal.Reverse(ctx, journal.Reverse{
		Action: action, Turn: turn, By: a.FrontEnd, DryRun: e.Policy.Mode().Plan,
		Progress: func(done, total int64) { e.Emit(event.Progress{Done: done, Total: total}) },
	})
}
