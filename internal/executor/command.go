package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/executor/event"
	"tend/internal/executor/policy"
	"tend/internal/process/proc"
	"tend/internal/process/sandbox"
	"tend/internal/store/artifact"
	"tend/internal/tool"
)

// commandOperation starts a program, or gives code or keys to one that runs.
type commandOperation struct {
	e          *Executor
	c          *running
	invocation tool.Invocation
	command    policy.Command
	cover      cover
}

// cover is how undo learns what a command changes.
type cover int

const (
	// A server that a tool talks to needs none.
	needless cover = iota
	watched
	scanned
	uncovered
)

func (e *Executor) prepareCommand(ctx context.Context, c *running, invocation tool.Invocation) commandOperation {
	box := e.Runner.Sandbox
	effect := policy.NewCommand(invocation)
	effect.Confinable = box.Works()
	effect.Roots = e.Workspace.Roots()
	if box.Mode() == sandbox.On && !invocation.Unsandboxed && !effect.Loose() {
		effect.Notes = append(effect.Notes, "it runs confined, as the sandbox is on")
	}
	o := commandOperation{e: e, c: c, invocation: invocation, command: effect}
	switch {
	case invocation.Kind == tool.Server:
		o.cover = needless
	case e.watches(effect):
		o.cover = watched
	case invocation.Kind == tool.Foreground || invocation.Kind == tool.Code:
		o.cover = scanned
		o.command.Warnings = append(o.command.Warnings, e.Journal.Foresee(ctx, effect.Destroys(e.Workspace.Root, e.Workspace.Home()))...)
		o.command.Notes = append(o.command.Notes, "undo does not cover what it changes outside the project, or overwrites in ignored folders")
	default:
		o.cover = uncovered
		o.command.Notes = append(o.command.Notes, "undo does not cover it")
	}
	o.command.Unholdable = o.whyUnholdable()
	return o
}

// whyUnholdable says why the command could not be held before an act that cannot be taken back, or returns "".
func (o commandOperation) whyUnholdable() string {
	e, command := o.e, o.command
	switch {
	case o.cover == needless:
		return "servers are not watched"
	case e.Journal.WhyScanned() != "":
		return "commands are not watched here: " + e.Journal.WhyScanned()
	case !command.Confinable:
		return cmp.Or(e.Runner.Sandbox.Shortfall(), "the sandbox is off")
	case command.Receiver != nil && (o.cover != watched || command.Loose() || !command.Receiver.Watch.Outward()):
		return "that process was started in another mode"
	case o.cover != watched:
		return "it needs another user's rights"
	}
	return ""
}

func (o commandOperation) effect() (policy.Effect, error) {
	if o.invocation.Unsandboxed {
		return o.command, nil
	}
	return o.command, o.e.Runner.Sandbox.Refusal()
}

func (o commandOperation) preview() (tool.Result, error) {
	return tool.Result{OK: true, Text: o.command.Detail(), Data: tool.CommandData{Preview: o.invocation.Script, DryRun: true}}, nil
}

// act returns the command's result, or whatever the tool proposes once its process runs.
func (o commandOperation) act(ctx context.Context, key policy.Key) (tool.Proposal, error) {
	e, c := o.e, o.c
	run := &commandRun{Invocation: o.invocation, output: e.newOutput(c, o.invocation)}
	e.confine(run, o.command, key)
	if o.cover == watched || o.cover == scanned {
		if err := o.runCovered(ctx, run, key); err != nil {
			return nil, err
		}
	} else {
		run.next, run.err = e.launch(ctx, run)
	}
	if o.cover == uncovered && run.err == nil {
		e.noteUnwatched(ctx, o.command.Title())
	}
	// What follows is another effect.
	c.asked = false
	c.announced = false
	return e.conclude(run)
}

// neededForPreview reports whether a dry run starts a server all the same: one
// that works out a change to files, and that may start without a question.
func neededForPreview(op operation) bool {
	o, ok := op.(commandOperation)
	if !ok || o.command.Kind != tool.Server || o.c.tool.Policy != tool.Write {
		return false
	}
	return o.e.Runner.Sandbox.Refusal() == nil && o.e.Policy.Decide(o.c.tool, o.command).Because != ""
}

// commandRun is an approved invocation on its way to a result.
type commandRun struct {
	tool.Invocation
	output *liveOutput
	// shortfall is a line on what the sandbox should have enforced and cannot.
	shortfall string
	clock     clock
	// refusal is why one of its calls was failed, and hint a line on what else tend failed.
	refusal error
	hint    string
	exit    int
	changes commandChanges
	next    tool.Proposal
	err     error
}

// confine decides where the command runs. key is the person's answer, if there was one.
func (e *Executor) confine(run *commandRun, effect policy.Command, key policy.Key) {
	box := e.Runner.Sandbox
	if run.Receiver != nil {
		run.Program.Confined = run.Receiver.Confined
		return
	}
	// A process that will be given more without a question has to be confined from its start.
	unseen := key == "" || key == policy.Always && effect.TakesMore()
	wanted := !run.Unsandboxed && (unseen || box.Mode() == sandbox.On)
	run.Program.Confined = wanted && box.Works()
	if shortfall := box.Shortfall(); wanted && shortfall != "" {
		run.shortfall = "[" + shortfall + "]\n"
		if box.FirstShortfall() {
			e.Emit(event.Notice{Text: "Note that " + shortfall + "."})
		}
	}
}

func (e *Executor) launch(ctx context.Context, run *commandRun) (next tool.Proposal, err error) {
	if run.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = run.clock.withTimeout(ctx, run.Timeout)
		defer cancel()
	}
	if run.Program.Argv == nil {
		run.Program.Argv = proc.SystemShell().Script(run.Script)
	}
	if run.Then == nil {
		run.exit, err = e.Runner.Run(ctx, run.Program, run.output)
		return next, err
	}
	process := run.Receiver
	if process == nil {
		process, err = e.Runner.Start(run.Program)
		if err != nil {
			return next, err
		}
	}
	if run.Kind == tool.Foreground {
		stop := context.AfterFunc(ctx, func() { _ = process.Close() })
		defer func() {
			_ = process.Close()
			if !stop() {
				err = ctx.Err()
			}
		}()
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = fault.New(fault.Failed, "the tool crashed (%v). This is a bug in tend; please report it.", cause)
		}
	}()
	return run.Then(ctx, tool.Running{Process: process, Output: run.output})
}

var notPermitted = regexp.MustCompile(`(?i)operation not permitted|EPERM`)

// conclude puts the output, what tend has to add and the tool's own text together.
func (e *Executor) conclude(run *commandRun) (tool.Proposal, error) {
	shown, address := run.output.finish()
	switch {
	case run.hint != "" && run.Program.Confined:
		// The watcher fails a call with EPERM, which the hint explains. Other failures may be the sandbox's.
		shown += run.hint + e.Runner.Sandbox.Explain(notPermitted.ReplaceAllString(shown, ""))
	case run.hint != "":
		shown += run.hint
	case run.refusal != nil:
	case run.Program.Watch != nil && lacksPrivilege(shown):
		shown += "[a watched command cannot gain privilege, so sudo and setuid programs fail in it. Run it with `unsandboxed`, which asks the user.]\n"
	case run.Program.Confined:
		shown += e.Runner.Sandbox.Explain(shown)
	}
	shown = run.shortfall + shown + run.changes.Text
	if run.refusal != nil {
		run.err = run.refusal
	}
	if run.err != nil {
		return nil, commandFailure(run, shown)
	}
	if run.Then == nil {
		run.next = tool.Result{OK: true, Text: fmt.Sprintf("[exit %d]", run.exit), Data: tool.CommandData{Exit: &run.exit}}
	}
	result, done := run.next.(tool.Result)
	if !done {
		return run.next, nil
	}
	result.Text = shown + result.Text
	if run.changes.Preview != nil {
		result.Change = run.changes.Preview
	}
	if data, ok := result.Data.(tool.CommandData); ok {
		data.Preview = run.Script
		data.Artifact = address
		data.Changed = run.changes.Paths
		data.Confined = run.Program.Confined
		result.Data = data
	}
	return result, nil
}

func commandFailure(run *commandRun, shown string) error {
	if shown != "" {
		shown = " Its output so far:\n" + shown
	}
	known, worded := errors.AsType[*fault.Error](run.err)
	switch {
	case worded && shown != "":
		return &fault.Error{Code: known.Code, Flag: known.Flag, Message: known.Message + shown}
	case worded:
		return run.err
	case errors.Is(run.err, context.DeadlineExceeded):
		return fault.New(fault.Timeout, "the command was ended after %s. Give it a longer timeout if it needs one.%s", run.Timeout, shown)
	case errors.Is(run.err, context.Canceled):
		return fault.New(fault.Failed, "the user interrupted the command.%s", shown)
	}
	return fmt.Errorf("%w%s", run.err, shown)
}

// liveOutput collects a command's output and shows it to the front end meanwhile.
type liveOutput struct {
	mu sync.Mutex
	// capture is nil once the call has ended.
	capture *artifact.Capture
}

func (e *Executor) newOutput(c *running, invocation tool.Invocation) *liveOutput {
	capture := e.Artifacts.Capture(e.Budget())
	capture.Fold = mayFold(invocation)
	capture.Show = func(text string) { e.Emit(event.Output{CallID: c.ID, Text: text}) }
	capture.Expect(invocation.Program.Dir, strings.Join(append([]string{invocation.Script}, invocation.Leads...), "\n"))
	return &liveOutput{capture: capture}
}

func (o *liveOutput) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.capture == nil {
		return 0, io.ErrClosedPipe
	}
	return o.capture.Write(p)
}

// finish returns the output as whole lines, and the artifact's address if it was cut.
func (o *liveOutput) finish() (shown, address string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	shown, address = o.capture.Finish()
	o.capture = nil
	return text.Valid(text.WholeLines(shown)), address
}
