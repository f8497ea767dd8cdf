package agent

import (
	"context"
	"fmt"

	"tend/internal/base/text"
	"tend/internal/executor/event"
	"tend/internal/journal"
)

// Flip undoes or redoes the project's latest turn for the person, between
// turns. The model is told with the next message. Plan mode only reports.
func (a *Agent) Flip(ctx context.Context, action journal.Action) (journal.Flipped, error) {
	e := a.Executor
	flipped, err := a.flip(ctx, action, "")
	if err == nil && !flipped.DryRun {
		e.Revisions.Reverted(flipped.Items)
		summary := text.Clip(flipped.Summary(e.Journal), 400)
		a.news = append(a.news, fmt.Sprintf("The user ran %s, which did this: %s. Read files again before changing them.", action, summary))
	}
	return flipped, err
}

func (a *Agent) flip(ctx context.Context, action journal.Action, turn string) (journal.Flipped, error) {
	e := a.Executor
	return e.Journal.Flip(ctx, journal.Flip{
		Action: action, Turn: turn, By: a.FrontEnd, DryRun: e.Policy.Mode().Plan,
		Progress: func(done, total int64) { e.Emit(event.Progress{Done: done, Total: total}) },
	})
}
