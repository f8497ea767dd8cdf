package executor

import (
	"context"
	"time"

	"tend/internal/executor/policy"
	"tend/internal/journal"
	"tend/internal/model"
	"tend/internal/tool"
)

// The names under which events announce the person's own commands.
const (
	TypedCall = "!"
	GoalCall  = "goal"
)

// RunTyped runs a command that the person typed: unasked, unconfined and with no time limit.
func (e *Executor) RunTyped(ctx context.Context, script string) tool.Result {
	return e.reportOwn(ctx, TypedCall, tool.Invocation{Script: script}, false)
}

// CheckGoal runs the command that the person wants to pass. It is confined, as it may run what the model wrote.
func (e *Executor) CheckGoal(ctx context.Context, script string) tool.Result {
	return e.reportOwn(ctx, GoalCall, tool.Invocation{Script: script, Timeout: 30 * time.Minute}, true)
}

func (e *Executor) reportOwn(ctx context.Context, name string, invocation tool.Invocation, confined bool) tool.Result {
	call := model.Call{ID: "own-" + journal.NewID(), Name: name, Arguments: "{}"}
	return e.report(call, func(c *running) (tool.Result, error) {
		run, err := e.runOwn(ctx, c, invocation, confined)
		if err != nil {
			return tool.Result{}, err
		}
		proposal, err := e.conclude(run)
		result, _ := proposal.(tool.Result) // there is no Then to propose anything else
		return result, err
	})
}

// runOwn runs a command that the person chose, so it passes no gate. Undo covers it. An error means that it was not run.
func (e *Executor) runOwn(ctx context.Context, c *running, invocation tool.Invocation, confined bool) (*commandRun, error) {
	if err := e.passScratch(&invocation); err != nil {
		return nil, err
	}
	o := e.prepareCommand(ctx, c, invocation)
	run := &commandRun{Invocation: invocation, output: e.newOutput(c, invocation)}
	if confined {
		if err := e.Runner.Sandbox.Refusal(); err != nil {
			return nil, err
		}
		e.confine(run, o.command, "")
	} else {
		run.output.capture.Fold = false // a person reads it
	}
	return run, o.runCovered(ctx, run, policy.Once)
}
