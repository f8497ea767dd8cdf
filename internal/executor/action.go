package executor

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/executor/event"
	"tend/internal/executor/policy"
	"tend/internal/process/secret"
	"tend/internal/tool"
)

const (
	defaultActionTime = 2 * time.Minute
	// actionGrace is how long work has to return once it was told to stop.
	actionGrace = 6 * time.Second
)

// actionOperation does something that cannot be undone.
type actionOperation struct {
	e      *Executor
	c      *running
	action policy.Action
}

func (e *Executor) prepareAction(ctx context.Context, c *running, action tool.Action) operation {
	effect := policy.Action{Proposed: action, Arguments: c.arguments}
	if action.Local {
		effect.Uncovered = e.Journal.Foresee(ctx, nil)
	}
	return actionOperation{e: e, c: c, action: effect}
}

func (o actionOperation) effect() (policy.Effect, error) { return o.action, nil }

func (o actionOperation) preview() (tool.Result, error) {
	preview := tool.Preview(o.action.Detail())
	return tool.Result{OK: true, Text: preview, Data: tool.ActionData{Preview: preview, DryRun: true}}, nil
}

func (o actionOperation) act(ctx context.Context, _ policy.Key) (tool.Proposal, error) {
	e, c := o.e, o.c
	action := o.action.Proposed
	e.Secrets.Expect(string(c.arguments))
	var result tool.Result
	var changes commandChanges
	var err error
	work := func() { result, err = e.perform(ctx, c, action) }
	if action.Local {
		var unsaved error
		changes, unsaved = e.scanned(ctx, c, action.Summary, work)
		if unsaved != nil {
			return nil, unsaved
		}
	} else {
		work()
	}
	if !fault.Is(err, fault.Unavailable) && !fault.Is(err, fault.Stale) { // these say that nothing was done
		e.noteAction(context.WithoutCancel(ctx), action.Summary)
	}
	if err != nil {
		return nil, err
	}
	result.OK = true
	result.Change = cmp.Or(result.Change, changes.Preview, action.Preview)
	if changes.Text != "" {
		result.Text = strings.TrimSuffix(result.Text, "\n") + "\n" + changes.Text
	}
	return result, nil
}

// perform returns in time even if the work does not.
func (e *Executor) perform(ctx context.Context, c *running, action tool.Action) (tool.Result, error) {
	limit := cmp.Or(action.Timeout, defaultActionTime)
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	progress := &actionProgress{stream: e.Secrets.Stream(func(data []byte) {
		e.Emit(event.Output{CallID: c.ID, Text: text.Visible(string(data))})
	})}
	defer progress.end()
	type outcome struct {
		result tool.Result
		err    error
	}
	done := make(chan outcome, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- outcome{err: fault.New(fault.Failed, "%s crashed (%v) while it acted. This is a bug in tend; please report it.", c.tool.Name, cause)}
			}
		}()
		result, err := action.Do(ctx, progress)
		done <- outcome{result, err}
	}()
	var got outcome
	select {
	case got = <-done:
	case <-ctx.Done():
		select {
		case got = <-done:
		case <-time.After(actionGrace):
			got.err = ctx.Err()
		}
	}
	const doubt = "It may have taken effect, so check before you try again."
	switch _, worded := errors.AsType[*fault.Error](got.err); {
	case got.err == nil || worded || ctx.Err() == nil:
		return got.result, got.err
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return tool.Result{}, fault.New(fault.Timeout, "%s had not finished after %s. %s", c.tool.Name, limit, doubt)
	}
	return tool.Result{}, fault.New(fault.Failed, "the user interrupted %s. %s", c.tool.Name, doubt)
}

// noteAction lets history say that undo does not cover an action.
func (e *Executor) noteAction(ctx context.Context, summary string) {
	if err := e.Journal.NoteAction(ctx, e.turn, summary); err != nil {
		e.Emit(event.Notice{Text: "The action could not be noted in the history: " + err.Error()})
	}
}

// actionProgress shows what an action writes, but not after its call has ended.
type actionProgress struct {
	mu     sync.Mutex
	stream *secret.Stream
}

func (p *actionProgress) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stream == nil {
		return len(data), nil
	}
	return p.stream.Write(data)
}

func (p *actionProgress) end() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stream.Flush()
	p.stream = nil
}
