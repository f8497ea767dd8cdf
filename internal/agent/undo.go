package agent

import (
	"context"
	"fmt"

	"tend/internal/base/text"
	"tend/internal/executor/event"
	"tend/internal/journal"
)

// Reverse undoes or redoes one of the project's turns for the person, between
// turns. The model is told with the next message. Plan mode only reports.
func (a *Agent) Reverse(ctx context.Context, request journal.Reverse) (journal.Reversed, error) {
	e := a.Executor
	reversed, err := a.reverse(ctx, request)
	if err == nil && !reversed.DryRun {
		e.Revisions.Reverted(reversed.Items)
		summary := text.Clip(reversed.Summary(e.Journal), 400)
		a.news = append(a.news, fmt.Sprintf("The user ran %s, which did this: %s. Read files again before changing them.", request.Action, summary))
	}
	return reversed, err
}

func (a *Agent) reverse(ctx context.Context, request journal.Reverse) (journal.Reversed, error) {
	e := a.Executor
	request.By = a.FrontEnd
	request.DryRun = e.Policy.Mode().Plan
	request.Progress = func(done, total int64) { e.Emit(event.Progress{Done: done, Total: total}) }
	return e.Journal.Reverse(ctx, request)
}
