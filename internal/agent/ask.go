package agent

import (
	"context"
	"errors"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/executor/event"
	"tend/internal/model"
	"tend/internal/store/session"
)

// ask gets the model's next message and adds it to the history.
func (a *Agent) ask(ctx context.Context) (model.Response, error) {
	if a.toolsRedefined() {
		a.startOver(a.history)
	}
	a.gauge.setFrame(a.prefix.System, a.request().AllTools())
	if err := a.makeRoom(ctx); err != nil {
		return model.Response{}, err
	}
	// Each round leaves less in the history, so this ends.
	var withImages []session.Message
	for ctx.Err() == nil {
		sent := a.history
		response, err := a.stream(ctx)
		switch {
		case err == nil || ctx.Err() != nil:
			return response, err
		case fault.Is(err, fault.TooLarge):
			withImages = nil
			err = a.relieve(ctx, err)
			if err != nil {
				return model.Response{}, err
			}
		case a.dropImages(err):
			if withImages == nil {
				withImages = sent
			}
		default:
			if withImages != nil {
				a.rewrite(withImages) // they were not the cause
			}
			return model.Response{}, err
		}
	}
	return model.Response{}, ctx.Err()
}

// stream sends the history once. What the person saw of an answer that they
// interrupted stays in it, as their next message may well refer to it.
func (a *Agent) stream(ctx context.Context) (model.Response, error) {
	var streamed strings.Builder
	response, err := a.Provider.Stream(ctx, a.request(), func(delta model.Delta) {
		streamed.WriteString(delta.Text)
		if delta.Retry != nil {
			streamed.Reset()
		}
		a.Executor.Emit(eventFor(delta))
	})
	if err != nil {
		if said := strings.TrimSpace(streamed.String()); ctx.Err() != nil && said != "" {
			a.add(session.Message{Message: model.Message{Role: model.Assistant, Text: said + "\n\n[interrupted by the user]"}})
		}
		return model.Response{}, err
	}
	a.spent = a.spent.Plus(response.Usage)
	a.gauge.calibrate(response.Usage)
	if response.Window > 0 {
		a.Info.Window = response.Window
		a.Executor.Window = response.Window
	}
	a.add(session.Message{Message: response.Message})
	// The history keeps the calls as they were written, since signatures may cover them.
	response.Message.Calls = slices.Clone(response.Message.Calls)
	for i, call := range response.Message.Calls {
		response.Message.Calls[i] = a.Executor.Toolset.AsMeant(call)
	}
	a.Executor.Emit(event.Response{Response: response})
	if response.Notice != "" {
		a.notify("%s", response.Notice)
	}
	return response, nil
}

func eventFor(delta model.Delta) event.Event {
	switch {
	case delta.Retry != nil:
		return event.Retry{Reason: delta.Retry.Reason, Wait: delta.Retry.Wait}
	case delta.Call != nil:
		return event.Arguments{CallDelta: *delta.Call}
	case delta.Reasoning != "":
		return event.Reasoning{Delta: delta.Reasoning}
	default:
		return event.Text{Delta: delta.Text}
	}
}

// dropImages puts a note in place of the images that a failure may be about,
// and reports whether there were any. Not every server says what it dislikes,
// so any refusal casts doubt on those that no answer has followed yet. One that
// names images does so on all the others next.
func (a *Agent) dropImages(failure error) bool {
	answered := len(a.history)
	for answered > 0 && a.history[answered-1].Role != model.Assistant {
		answered--
	}
	hasImages := func(m session.Message) bool { return len(m.Images) > 0 }
	history := slices.Clone(a.history)
	suspects := history[answered:]
	named := errors.Is(failure, model.ErrImageRejected)
	if named && !slices.ContainsFunc(suspects, hasImages) {
		suspects = history
	}
	if !named && !fault.Is(failure, fault.Failed) || !slices.ContainsFunc(suspects, hasImages) {
		return false
	}
	for i := range suspects {
		if m := &suspects[i]; hasImages(*m) {
			m.Images = nil
			m.Text = m.Text + "\n[An image was left out, as the model did not accept it.]"
		}
	}
	a.rewrite(history)
	a.notify("The model refused a request with an image, so it is sent again without: %v", failure)
	return true
}
