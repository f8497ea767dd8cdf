// Package agent is the turn loop: send the conversation, run the calls that
// come back, and repeat until the model answers.
//
// The history only grows, and the system prompt never changes, so that each
// request starts with the bytes of the one before and prompt caches hit.
package agent

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"tend/internal/event"
	"tend/internal/executor"
	"tend/internal/fault"
	"tend/internal/journal"
	"tend/internal/model"
	"tend/internal/tool"
)

// parallelReads bounds the reading calls that run at once.
const parallelReads = 8

// Agent is one conversation. Set its fields before the first turn.
type Agent struct {
	Provider model.Provider
	Info     model.Info
	Executor *executor.Executor
	// Session is the conversation's id, and FrontEnd names who drives it.
	Session, FrontEnd string
	MaxSteps          int

	system  string
	history []model.Message
	// told is what the model was last told that it may do.
	told string
	// news is what happened between turns. It goes out with the next message.
	news []string
}

// Message is what the user sends.
type Message struct {
	Text string
}

// StopReason is why a turn ended.
type StopReason string

// The reasons.
const (
	Done        StopReason = "done"
	Interrupted StopReason = "interrupted"
	MaxSteps    StopReason = "max_steps"
	Length      StopReason = "length"
	Failed      StopReason = "error"
)

// Outcome is how a turn ended.
type Outcome struct {
	// Text is the model's last message.
	Text string
	Stop StopReason
	// Err says what went wrong unless Stop is Done.
	Err      error
	Refusals []Refusal
	Usage    model.Usage
}

// Refusal is a call that tend declined.
type Refusal struct {
	Tool string `json:"tool"`
	*fault.Error
}

// Turn sends a message and works until the model answers, ctx ends or the steps run out.
func (a *Agent) Turn(ctx context.Context, message Message) Outcome {
	a.Executor.BeginTurn(journal.Author{By: a.FrontEnd + " with " + a.Info.Model, Title: message.Text, Session: a.Session})
	defer a.Executor.EndTurn()
	a.addUserMessage(message)
	var outcome Outcome
	for range a.MaxSteps {
		response, err := a.ask(ctx)
		if err != nil {
			return outcome.Stopped(ctx, Failed, err)
		}
		outcome.Text, outcome.Usage = response.Message.Text, outcome.Usage.Plus(response.Usage)
		if len(response.Message.Calls) == 0 && response.CutOff {
			return outcome.Stopped(ctx, Length, errors.New("the answer was cut off at the model's output limit. Ask it to go on, or for less at once"))
		} else if len(response.Message.Calls) == 0 {
			outcome.Stop = Done
			return outcome
		}
		outcome.Refusals = append(outcome.Refusals, a.runCalls(ctx, response)...)
	}
	return outcome.Stopped(ctx, MaxSteps, fmt.Errorf("the turn reached its limit of %d model requests. Raise it with --max-steps", a.MaxSteps))
}

// Stopped returns the outcome with why it ended early. An interrupt beats any other reason.
func (o Outcome) Stopped(ctx context.Context, reason StopReason, err error) Outcome {
	if o.Stop, o.Err = reason, err; ctx.Err() != nil {
		o.Stop, o.Err = Interrupted, ctx.Err()
	}
	return o
}

func (a *Agent) addUserMessage(message Message) {
	rights := describeRights(a.Executor.Policy.Mode())
	if a.system == "" {
		a.system = a.systemPrompt(rights)
	} else if rights != a.told {
		a.news = append(a.news, rights)
	}
	for _, news := range a.news {
		message.Text += "\n\n[" + news + "]"
	}
	a.told, a.news = rights, nil
	a.history = append(a.history, model.Message{Role: model.User, Text: message.Text})
}

// ask gets the model's next message and adds it to the history.
func (a *Agent) ask(ctx context.Context) (model.Response, error) {
	if err := ctx.Err(); err != nil {
		return model.Response{}, err
	}
	emit := a.Executor.Emit
	request := model.Request{System: a.system, Messages: a.history, Tools: a.Executor.Shelf.Offered()}
	response, err := a.Provider.Stream(ctx, request, func(delta model.Delta) { emit(eventFor(delta)) })
	if err != nil {
		return model.Response{}, err
	}
	a.history = append(a.history, response.Message)
	emit(event.Response{Response: response})
	if response.Notice != "" {
		emit(event.Notice{Text: response.Notice})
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

// runCalls gives every call a result, in order. Reads that follow each other run at once.
func (a *Agent) runCalls(ctx context.Context, response model.Response) []Refusal {
	calls := response.Message.Calls
	results := make([]tool.Result, len(calls))
	var reads errgroup.Group
	reads.SetLimit(parallelReads)
	for i, call := range calls {
		switch {
		case response.CutOff:
			// Even arguments that parse may be the start of something longer.
			results[i] = a.Executor.Skip(call, fault.New(fault.Invalid, "your response was cut off at the output limit, so none of its calls ran. Send them again, in smaller parts."))
		case len(calls) > 1 && a.Executor.OnlyReads(call):
			reads.Go(func() error {
				results[i] = a.Executor.Call(ctx, call)
				return nil
			})
		default:
			_ = reads.Wait() // they return no errors
			results[i] = a.Executor.Call(ctx, call)
		}
	}
	_ = reads.Wait()
	var refusals []Refusal
	for i, result := range results {
		a.history = append(a.history, model.Message{Role: model.ToolResult, CallID: calls[i].ID, Text: result.Text, Images: result.Images, IsError: !result.OK})
		if !result.OK && result.Error.Code.IsRefusal() {
			refusals = append(refusals, Refusal{calls[i].Name, result.Error})
		}
	}
	return refusals
}
