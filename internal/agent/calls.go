package agent

import (
	"context"

	"golang.org/x/sync/errgroup"

	"tend/internal/fault"
	"tend/internal/model"
	"tend/internal/session"
	"tend/internal/tool"
)

// parallelReads bounds the reading calls that run at once.
const parallelReads = 8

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
		a.add(session.Message{Message: model.Message{Role: model.ToolResult, CallID: calls[i].ID, Text: result.Text, Images: result.Images, IsError: !result.OK}})
		if !result.OK && result.Error.Code.IsRefusal() {
			refusals = append(refusals, Refusal{calls[i].Name, result.Error})
		}
	}
	return refusals
}
