package executor

import (
	"context"
	"errors"
	"fmt"
	"io"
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

// runCommand returns the command's result, or whatever the tool proposes once its process runs.
func (e *Executor) runCommand(ctx context.Context, c *running, invocation tool.Invocation) (tool.Proposal, error) {
	covered := invocation.Kind == tool.Foreground || invocation.Kind == tool.Code
	effect, err := e.commandEffect(ctx, invocation, covered)
	if err != nil {
		return tool.Proposal{}, err
	}
	if e.DryRun && !e.previewNeeds(c, effect) {
		return tool.Proposal{Result: &tool.Result{OK: true, Text: effect.Detail(), Data: tool.CommandData{Preview: invocation.Script, DryRun: true}}}, nil
	}
	key, err := e.approve(ctx, c, effect)
	if err != nil {
		return tool.Proposal{}, err
	}
	run := &commandRun{Invocation: invocation, output: e.newOutput(c, invocation)}
	e.confine(run, effect, key)
	if work := func() { run.next, run.err = e.launch(ctx, run) }; covered {
		run.changes, err = e.watched(ctx, c, effect.Title(), work)
		if err != nil {
			return tool.Proposal{}, err
		}
	} else if work(); run.err == nil && invocation.Kind != tool.Server {
		e.noteUnwatched(ctx, effect.Title())
	}
	c.asked, c.announced = false, false // what follows is another effect
	return e.conclude(run)
}

// previewNeeds reports whether a dry run starts a server all the same: one that
// works out a change to files, and that may start without a question.
func (e *Executor) previewNeeds(c *running, effect policy.Command) bool {
	return effect.Kind == tool.Server && c.tool.Policy == tool.Write && e.Runner.Sandbox.Refusal() == nil && e.Policy.Decide(c.tool, effect).Because != ""
}

func (e *Executor) commandEffect(ctx context.Context, invocation tool.Invocation, covered bool) (policy.Command, error) {
	box, effect := e.Runner.Sandbox, policy.NewCommand(invocation)
	if err := box.Refusal(); err != nil && !invocation.Unsandboxed && !e.DryRun {
		return effect, err
	}
	effect.Confinable = box.Works()
	effect.Roots = e.Workspace.Roots()
	if box.Mode() == sandbox.On && !invocation.Unsandboxed && !effect.Loose() {
		effect.Notes = append(effect.Notes, "it runs confined, as the sandbox is on")
	}
	if covered {
		effect.Warnings = append(effect.Warnings, e.Journal.Foresee(ctx)...)
	}
	return effect, nil
}

// commandRun is an approved invocation on its way to a result.
type commandRun struct {
	tool.Invocation
	output *liveOutput
	// shortfall is a line on what the sandbox should have enforced and cannot.
	shortfall string
	exit      int
	changes   commandChanges
	next      tool.Proposal
	err       error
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
		ctx, cancel = context.WithTimeout(ctx, run.Timeout)
		defer cancel()
	}
	if run.Program.Argv == nil {
		run.Program.Argv = proc.Script(run.Script)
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

// conclude puts the output, what tend has to add and the tool's own text together.
func (e *Executor) conclude(run *commandRun) (tool.Proposal, error) {
	shown, address := run.output.finish()
	if run.Program.Confined {
		shown += e.Runner.Sandbox.Explain(shown)
	}
	shown = run.shortfall + shown + run.changes.Text
	if run.err != nil {
		return tool.Proposal{}, commandFailure(run, shown)
	}
	if run.Then == nil {
		run.next.Result = &tool.Result{OK: true, Text: fmt.Sprintf("[exit %d]", run.exit), Data: tool.CommandData{Exit: &run.exit}}
	}
	if result := run.next.Result; result != nil {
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
	}
	return run.next, nil
}

func commandFailure(run *commandRun, shown string) error {
	if shown != "" {
		shown = " Its output so far:\n" + shown
	}
	known, worded := errors.AsType[*fault.Error](run.err)
	switch {
	case worded && shown != "":
		return fault.New(known.Code, "%s%s", known.Message, shown)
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
