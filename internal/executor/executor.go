// Package executor is the one place where a call becomes an act. Every front
// end and every tool goes through the same six steps:
//
//  1. Look the tool up, apply the first gate and validate the arguments.
//  2. Let the tool plan. A pure read ends here with its result.
//  3. Check the effect's paths, and ask policy about it.
//  4. Put it to the person, if policy says so.
//  5. Act: files through the journal, commands through the runner.
//  6. Replace secrets, and bound the result's text.
package executor

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/client/remote"
	"tend/internal/executor/event"
	"tend/internal/executor/policy"
	"tend/internal/files/change"
	"tend/internal/files/revision"
	"tend/internal/files/workspace"
	"tend/internal/journal"
	"tend/internal/model"
	"tend/internal/process/proc"
	"tend/internal/process/secret"
	"tend/internal/store/artifact"
	"tend/internal/tool"
)

// Executor carries out one conversation's calls. Set its fields before the first call.
type Executor struct {
	Workspace *workspace.Workspace
	Shelf     *tool.Shelf
	Policy    *policy.Policy
	Journal   *journal.Journal
	Revisions *revision.Ledger
	Runner    *proc.Runner
	Artifacts *artifact.Store
	Machines  *remote.Machines
	Schemes   map[string]tool.Scheme
	Cache     string
	// Secrets may be nil.
	Secrets *secret.Redactor
	// Review may be nil.
	Review Review

	// Emit must accept events from several goroutines.
	Emit event.Sink
	// Approver is nil when nobody is there to ask.
	Approver policy.Approver
	// Inquirer is nil when nobody is there to answer a model's question.
	Inquirer tool.Inquirer
	// Delegate is nil where no child agent can be started.
	Delegate Delegate
	// Window is the model's context window in tokens, or 0 if it is not known.
	Window int
	// DryRun returns previews in place of acting. It needs no gate or approval.
	DryRun bool

	// asking keeps the questions of parallel calls apart.
	asking sync.Mutex
	turn   journal.Author
	// acting keeps the changes and commands of child agents apart.
	acting sync.Mutex
	lineage
}

// BeginTurn starts a group of changes that is undone as one. It counts as a
// message from the user. No call may be running.
func (e *Executor) BeginTurn(author journal.Author) {
	e.BeginGuestTurn(author)
	e.Policy.UserSpoke()
}

// BeginGuestTurn is [Executor.BeginTurn] for someone who cannot lift what the user denied.
func (e *Executor) BeginGuestTurn(author journal.Author) {
	const maxTitle = 100
	author.Turn, author.Title = journal.NewID(), text.Clip(author.Title, maxTitle)
	e.turn = author
}

// EndTurn ends the grants that last for a turn.
func (e *Executor) EndTurn() { e.Policy.TurnEnded() }

// OnlyReads reports whether a call may run beside other such calls.
func (e *Executor) OnlyReads(call model.Call) bool {
	t, err := e.Shelf.Find(call.Name)
	return err == nil && t.Policy == tool.Read
}

// Call runs one call and always returns a result, also after an interrupt.
func (e *Executor) Call(ctx context.Context, call model.Call) tool.Result {
	defer e.takeTurn(call)()
	return e.report(call, func(c *running) (tool.Result, error) {
		c.net = &guard{e: e, c: c}
		defer c.net.ended.Store(true)
		return c.previewed(e.run(ctx, c))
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
}

func (e *Executor) report(call model.Call, work func(*running) (tool.Result, error)) tool.Result {
	announcement := event.Announce(e.Shelf, call)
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
	if err := e.admit(ctx, c); err != nil {
		return tool.Result{}, err
	}
	if err := e.approveUse(ctx, c); err != nil {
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
		for err == nil && proposal.Command != nil {
			proposal, err = e.runCommand(ctx, c, *proposal.Command)
		}
		switch {
		case err != nil:
			return tool.Result{}, err
		case proposal.Action != nil:
			return e.act(ctx, c, *proposal.Action)
		case proposal.Keep != nil:
			return e.keep(ctx, *proposal.Keep, *proposal.Result)
		case proposal.Inquiry != nil:
			return e.inquire(ctx, *proposal.Inquiry)
		case proposal.Tasks != nil:
			return e.delegate(ctx, c, proposal.Tasks)
		case proposal.Files == nil:
			return *proposal.Result, nil
		}
		result, err := e.changeFiles(ctx, c, view, *proposal.Files)
		if !fault.Is(err, fault.Stale) || c.asked || attempt >= attempts {
			return result, err
		}
	}
}

func (e *Executor) admit(ctx context.Context, c *running) (err error) {
	c.tool, err = e.Shelf.Seek(ctx, c.Name, e.letThrough)
	if err != nil {
		return err
	}
	err = e.letThrough(c.tool)
	if err == nil {
		c.arguments, err = c.tool.Validate(c.Arguments)
	}
	return err
}

// letThrough applies the first gate, which a dry run does not need.
func (e *Executor) letThrough(t *tool.Tool) error {
	if e.DryRun && (t.Organize || !e.Workspace.Organize) {
		return t.Ready()
	}
	return e.Shelf.Admit(t)
}

func (e *Executor) plan(ctx context.Context, c *running, view *workspace.View) (proposal tool.Proposal, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fault.New(fault.Failed, "%s crashed (%v), and nothing was changed. This is a bug in tend; please report it.", c.tool.Name, cause)
		}
	}()
	env := &tool.Env{Files: view, Revisions: e.Revisions, Shelf: e.Shelf, Budget: e.Budget(), Schemes: e.Schemes, Cache: e.Cache, Net: c.net, Machines: e.Machines}
	proposal, err = c.tool.Plan(ctx, env, c.arguments)
	if err != nil {
		return proposal, err
	}
	return proposal, e.refuseMarkers(c, proposal)
}

// noteRefusal keeps commands from reaching what a path rule just refused.
func (e *Executor) noteRefusal(err error) {
	if refusal, ok := errors.AsType[*workspace.Refusal](err); ok {
		if private := refusal.Fault.Code == fault.Private; private || refusal.Access&workspace.Change != 0 {
			e.Policy.Refused(refusal.Path, private)
		}
	}
}

// Budget returns how many bytes of text a result may have: at most a quarter of
// the window, at a cautious three bytes a token.
func (e *Executor) Budget() int {
	const bytesPerToken, least = 3, 512
	if e.Window == 0 {
		return tool.MaxText
	}
	return min(tool.MaxText, max(least, e.Window/4*bytesPerToken))
}

// bound is the net under tools that do not page, and under errors.
func (e *Executor) bound(result *tool.Result) {
	headerAndFooter := e.Budget()/64 + 192
	result.Text = text.Valid(result.Text)
	if len(result.Text) <= e.Budget()+min(headerAndFooter, 1024) {
		return
	}
	capture := e.Artifacts.Capture(e.Budget())
	_, _ = io.WriteString(capture, result.Text)
	result.Text, _ = capture.Finish()
	if result.Error != nil {
		result.Error.Message = strings.TrimPrefix(result.Text, (&fault.Error{Code: result.Error.Code}).Text())
	}
}
