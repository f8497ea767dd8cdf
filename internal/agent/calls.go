package agent

import (
	"context"

	"golang.org/x/sync/errgroup"

	"tend/internal/base/fault"
	"tend/internal/model"
	"tend/internal/store/session"
	"tend/internal/tool"
)

// parallelReads bounds the reading calls that run at once.
const parallelReads = 8

// runCalls gives every call a result, in order. Each is saved before the next
// change begins, so that after a kill only one can be in doubt.
func (a *Agent) runCalls(ctx context.Context, response model.Response) []Refusal {
	calls := response.Message.Calls
	if e, window := a.Executor, a.Executor.Window; len(calls) > 1 && window > 0 {
		// A quarter of the window for each would overflow it. Together they get three eighths.
		e.Window = max(window*3/(2*len(calls)), 1)
		defer func() { e.Window = window }()
	}
	endResponse := a.Executor.Revisions.BeginResponse()
	defer endResponse()
	var refusals []Refusal
	var made attempt
	for len(calls) > 0 {
		group := calls[:a.runTogether(calls)]
		calls = calls[len(group):]
		messages := make([]session.Message, len(group))
		for i, result := range a.runGroup(ctx, group, response.CutOff) {
			messages[i].Message = model.Message{Role: model.ToolResult, CallID: group[i].ID, Text: result.Text, Images: result.Images, IsError: !result.OK}
			messages[i].Text += a.subfolderInstructions(group[i], result, messages[:i])
			a.note(&made, group[i], result)
			messages[i].Typed = a.recordResult(result)
			if !result.OK && result.Error.Code.IsRefusal() {
				refusals = append(refusals, Refusal{group[i].Name, result.Error})
			}
		}
		if len(calls) == 0 {
			a.trail.add(made)
			messages[len(messages)-1].Text += a.trail.warning()
		}
		a.add(messages...)
	}
	return refusals
}

// runTogether returns how many of the first calls may run at once: reads that follow each other.
func (a *Agent) runTogether(calls []model.Call) int {
	n := 0
	for n < len(calls) && a.Executor.OnlyReads(calls[n]) {
		n++
	}
	return max(n, 1)
}

func (a *Agent) runGroup(ctx context.Context, calls []model.Call, cutOff bool) []tool.Result {
	results := make([]tool.Result, len(calls))
	var running errgroup.Group
	running.SetLimit(parallelReads)
	for i, call := range calls {
		switch {
		case cutOff:
			// Even arguments that parse may be the start of something longer.
			results[i] = a.Executor.Skip(call, fault.New(fault.Invalid, "your response was cut off at the output limit, so none of its calls ran. Send them again, in smaller parts."))
		case len(calls) == 1:
			results[i] = a.Executor.Call(ctx, call)
		default:
			running.Go(func() error {
				results[i] = a.Executor.Call(ctx, call)
				return nil
			})
		}
	}
	_ = running.Wait() // they return no errors
	return results
}
