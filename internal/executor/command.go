package executor

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"tend/internal/artifact"
	"tend/internal/event"
	"tend/internal/fault"
	"tend/internal/policy"
	"tend/internal/tool"
)

func (e *Executor) runCommand(ctx context.Context, c *running, invocation tool.Invocation) (tool.Result, error) {
	effect := policy.NewCommand(invocation)
	data := tool.CommandData{Preview: invocation.Script, DryRun: e.DryRun}
	if e.DryRun {
		return tool.Result{OK: true, Text: effect.Detail(), Data: data}, nil
	}
	if _, err := e.approve(ctx, c, effect); err != nil {
		return tool.Result{}, err
	}
	output := liveOutput{Capture: e.Artifacts.Capture(e.Budget()), callID: c.ID, emit: e.Emit}
	var exit int
	var err error
	changes := e.bracket(ctx, c, invocation.Script, func() {
		limited, cancel := context.WithTimeout(ctx, invocation.Timeout)
		defer cancel()
		exit, err = e.Runner.Run(limited, invocation.Script, output)
	})
	if changes.Err != nil {
		return tool.Result{}, changes.Err
	}
	shown, address := output.Finish()
	if shown != "" && !strings.HasSuffix(shown, "\n") {
		shown += "\n"
	}
	shown += changes.Text
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return tool.Result{}, fault.New(fault.Timeout, "the command was ended after %s. Give it a longer timeout if it needs one. Its output so far:\n%s", invocation.Timeout, shown)
	case errors.Is(err, context.Canceled):
		return tool.Result{}, fault.New(fault.Failed, "the user interrupted the command. Its output so far:\n%s", shown)
	case err != nil:
		return tool.Result{}, fmt.Errorf("the command could not start: %w", err)
	}
	data.Exit, data.Artifact = &exit, address
	return tool.Result{OK: true, Text: fmt.Sprintf("%s[exit %d]", shown, exit), Data: data, Change: changes.Preview}, nil
}

// liveOutput collects a command's output and shows it to the front end meanwhile.
type liveOutput struct {
	*artifact.Capture
	callID string
	emit   event.Sink
}

func (o liveOutput) Write(p []byte) (int, error) {
	o.emit(event.Output{CallID: o.callID, Text: string(p)})
	return o.Capture.Write(p)
}
