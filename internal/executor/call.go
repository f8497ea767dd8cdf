package executor

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/executor/event"
	"tend/internal/files/change"
	"tend/internal/files/workspace"
	"tend/internal/model"
	"tend/internal/process/proc"
	"tend/internal/tool"
)

// OnlyReads reports whether a call may run beside other such calls.
func (e *Executor) OnlyReads(call model.Call) bool {
	t, err := e.Toolset.Find(call.Name)
	return err == nil && t.Policy == tool.Read
}

// Call runs one call and always returns a result, also after an interrupt.
func (e *Executor) Call(ctx context.Context, call model.Call) tool.Result {
	defer e.lockChanges(call)()
	return e.report(call, func(c *running) (tool.Result, error) {
		c.net = &guard{e: e, c: c}
		defer c.net.ended.Store(true)
		result, err := c.previewed(e.run(ctx, c))
		if err != nil || !result.OK {
			return result, err
		}
		return e.afterUse(ctx, c, result), nil
	})
}

// Skip gives a call a failure without running it.
func (e *Executor) Skip(call model.Call, reason error) tool.Result {
	return e.report(call, func(*running) (tool.Result, error) { return tool.Result{}, reason })
}

// running is a call on its way through the steps.
type running struct {
	model.Call
	tool      *tool.Tool
	arguments json.RawMessage
	// readable are the folders outside the roots that this call may read.
	readable []string
	// asked is set once a person has answered for this call, announced once it was approved without one.
	asked, announced bool
	net              *guard
	// observed is what changed while its command ran, which counts also if that was cut short.
	observed *change.Preview
	hooked   hooked
}

func (e *Executor) report(call model.Call, work func(*running) (tool.Result, error)) tool.Result {
	announcement := event.Announce(e.Toolset, call)
	e.Emit(announcement)
	c := &running{Call: call}
	result, err := work(c)
	if err != nil {
		e.noteRefusal(err)
		result = tool.Failure(e.explainMarker(c, err))
		result.Change = c.observed
	}
	result = e.Redact(result)
	e.bound(&result)
	e.Emit(event.ToolResult{Call: announcement, Result: result})
	return result
}

func (e *Executor) run(ctx context.Context, c *running) (tool.Result, error) {
	if ctx.Err() != nil {
		return tool.Result{}, fault.New(fault.Failed, "interrupted by the user before this call ran.")
	}
	if err := e.begin(ctx, c); err != nil {
		return tool.Result{}, err
	}
	if err := e.provideScratch(strings.Contains(c.Arguments, workspace.ScratchVariable)); err != nil {
		return tool.Result{}, err
	}
	// A change that nobody looked at is planned again if another process got in first.
	const attempts = 50
	for attempt := 1; ; attempt++ {
		view := e.Workspace.View(c.readable...)
		proposal, err := e.plan(ctx, c, view)
		if refusal, folder := outsideRead(err); folder != "" && e.Approver != nil && !slices.Contains(c.readable, folder) {
			if err := e.allowReading(ctx, c, refusal, folder); err != nil {
				return tool.Result{}, err
			}
			continue
		}
		var stale bool
		for err == nil {
			if result, done := proposal.(tool.Result); done {
				return result, e.beforeUnseenAnswer(ctx, c)
			}
			repeatable := journalled(proposal)
			proposal, err = e.carryOut(ctx, c, view, proposal)
			stale = repeatable && fault.Is(err, fault.Stale)
		}
		if !stale || c.asked || attempt >= attempts {
			return tool.Result{}, err
		}
	}
}

// begin takes a call through all that comes before its plan.
func (e *Executor) begin(ctx context.Context, c *running) error {
	if err := e.Halted(); err != nil {
		return err
	}
	if err := e.admit(ctx, c); err != nil {
		return err
	}
	if !acts(c.tool) { // hooks see the others' proposals
		if err := e.beforeAnswer(ctx, c); err != nil || c.asked {
			return err
		}
	}
	return e.approveUse(ctx, c)
}

// journalled reports whether a proposal is done whole or not at all.
func journalled(proposal tool.Proposal) bool {
	switch proposal.(type) {
	case tool.FileChanges, tool.RowChanges:
		return true
	}
	return false
}

func (e *Executor) admit(ctx context.Context, c *running) (err error) {
	c.tool, err = e.Toolset.FindOrDiscover(ctx, c.Name, e.checkGate)
	if err != nil {
		return err
	}
	err = e.checkGate(c.tool)
	if err == nil {
		c.arguments, err = c.tool.Validate(c.Arguments)
	}
	return err
}

// checkGate applies the first gate, which a dry run does not need.
func (e *Executor) checkGate(t *tool.Tool) error {
	if e.DryRun && (t.Organize || !e.Workspace.Organize) {
		return t.Ready()
	}
	return e.Toolset.Admit(t)
}

func (e *Executor) plan(ctx context.Context, c *running, view *workspace.View) (proposal tool.Proposal, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fault.New(fault.Failed, "%s crashed (%v), and nothing was changed. This is a bug in tend; please report it.", c.tool.Name, cause)
		}
	}()
	env := &tool.Env{
		Files: view, Revisions: e.Revisions, Toolset: e.Toolset, Budget: e.Budget(), Schemes: e.Schemes, Cache: e.Cache,
		Net: c.net, Programs: e.programs(), Machines: e.Machines, InConversation: e.turn.Session != "", Redact: e.Secrets.Text,
	}
	return c.tool.Plan(ctx, env, c.arguments)
}

func (e *Executor) programs() proc.Guard {
	return proc.Guard{Runner: e.Runner, DryRun: e.DryRun, Planning: func() bool { return e.Policy.Mode().Plan }}
}

// previewed makes a result of a dry run that a guard ended at a host or a program.
func (c *running) previewed(result tool.Result, err error) (tool.Result, error) {
	var shown string
	if host, ok := errors.AsType[hostPreview](err); ok {
		shown = tool.Preview(host.Error())
	} else if program, ok := errors.AsType[proc.Preview](err); ok {
		shown = program.Error()
	} else {
		return result, err
	}
	result = tool.Result{OK: true, Text: shown}
	if c.tool.Policy != tool.Read { // whose data has no place for a preview
		result.Data = tool.ActionData{Preview: shown, DryRun: true}
	}
	return result, nil
}

// noteRefusal keeps commands from reaching what a path rule just refused.
func (e *Executor) noteRefusal(err error) {
	if refusal, ok := errors.AsType[*workspace.Refusal](err); ok {
		if private := refusal.Fault.Code == fault.Private; private || refusal.Access&workspace.Change != 0 {
			e.Policy.Refused(refusal.Path, private)
		}
	}
}
