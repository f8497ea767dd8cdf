package agent

import (
	"context"
	"errors"
	"slices"
	"strings"

	"tend/internal/event"
	"tend/internal/fault"
	"tend/internal/model"
	"tend/internal/session"
)

// ask gets the model's next message and adds it to the history.
func (a *Agent) ask(ctx context.Context) (model.Response, error) {
	tools := a.Executor.Shelf.Offered()
	a.gauge.setFrame(a.system, tools)
	if err := a.makeRoom(ctx); err != nil {
		return model.Response{}, err
	}
	// Each round leaves less in the history, so this ends.
	for ctx.Err() == nil {
		response, err := a.stream(ctx, tools)
		switch {
		case err == nil:
			return response, nil
		case fault.Is(err, fault.TooLarge):
			if err := a.relieve(ctx, err); err != nil {
				return model.Response{}, err
			}
		case errors.Is(err, model.ErrImageRejected) && a.dropImages():
			a.notify("Going on without the image: %v", err)
		default:
			return model.Response{}, err
		}
	}
	return model.Response{}, ctx.Err()
}

// stream sends the history once. What the person saw of an answer that they
// interrupted stays in it, as their next message may well refer to it.
func (a *Agent) stream(ctx context.Context, tools []model.Tool) (model.Response, error) {
	request := model.Request{System: a.system, Messages: make([]model.Message, len(a.history)), Tools: tools}
	for i := range a.history {
		request.Messages[i] = a.history[i].Message
	}
	var streamed strings.Builder
	response, err := a.Provider.Stream(ctx, request, func(delta model.Delta) {
		if streamed.WriteString(delta.Text); delta.Retry != nil {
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
	a.gauge.calibrate(response.Usage.Input)
	a.add(session.Message{Message: response.Message})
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

// dropImages puts a note in place of the images that no answer has followed
// yet or, if there are none, of all. It reports whether it found any.
func (a *Agent) dropImages() bool {
	answered := len(a.history)
	for answered > 0 && a.history[answered-1].Role != model.Assistant {
		answered--
	}
	history := slices.Clone(a.history)
	for _, suspects := range [][]session.Message{history[answered:], history} {
		found := false
		for i := range suspects {
			if m := &suspects[i]; len(m.Images) > 0 {
				found, m.Images, m.Text = true, nil, m.Text+"\n[An image was left out, as the model did not accept it.]"
			}
		}
		if found {
			a.rewrite(history)
			return true
		}
	}
	return false
}
