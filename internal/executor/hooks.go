package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/executor/event"
	"tend/internal/executor/hook"
	"tend/internal/files/change"
	"tend/internal/process/proc"
	"tend/internal/tool"
)

// Hooks are a project's hooks.
type Hooks struct {
	List []hook.Hook
	// running keeps the hooks of parallel calls apart.
	running sync.Mutex
}

// hooksFor returns the hooks of an event that may run in the present mode.
func (e *Executor) hooksFor(events ...hook.Event) []hook.Hook {
	if mode := e.Policy.Mode(); e.Hooks == nil || e.DryRun || mode.Plan || mode.Organize {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(e.Hooks.List), func(h hook.Hook) bool { return !slices.Contains(events, h.Event) })
}

// RunHooks runs the hooks that match, one after another, as part of the turn. A command that is set up twice runs once.
func (e *Executor) RunHooks(ctx context.Context, in hook.Input) hook.Answer {
	in.Cwd = e.Workspace.Root
	in.Session = cmp.Or(e.turn.Session, e.turn.Turn)
	var all hook.Answer
	var ran []string
	for _, h := range e.hooksFor(in.Event) {
		name, matches := h.Match(in.Names)
		if !matches || slices.Contains(ran, h.Command) {
			continue
		}
		if ctx.Err() != nil {
			return hook.Answer{Interrupted: true}
		}
		ran = append(ran, h.Command)
		if in.ToolInput != nil {
			in.ToolName = name
		}
		answer := e.runHook(ctx, h, in)
		if ctx.Err() != nil {
			return hook.Answer{Interrupted: true}
		}
		for _, words := range []*string{&answer.Block, &answer.Ask, &answer.Halt, &answer.Context, &answer.Notice} {
			*words = text.Valid(text.Clip(e.Secrets.Text(*words), e.Budget()/6))
		}
		if answer.Notice != "" {
			e.announceHook(h, answer.Notice, nil)
		}
		all.Add(answer)
	}
	return all
}

func (e *Executor) announceHook(h hook.Hook, said string, changed *change.Preview) {
	e.Emit(event.Notice{Text: "From " + e.Secrets.Text(h.String()) + ": " + text.Clip(said, 1000), Change: changed})
}

func (e *Executor) runHook(ctx context.Context, h hook.Hook, in hook.Input) hook.Answer {
	e.Hooks.running.Lock()
	defer e.Hooks.running.Unlock()
	if h.Check != nil {
		if err := h.Check(); err != nil {
			return h.Failed(err)
		}
	}
	var answer hook.Answer
	root := e.Workspace.Root
	invocation := tool.Invocation{
		Script: h.Command, Timeout: h.Timeout,
		Program: proc.Spec{Streams: proc.Piped, Env: []string{"CLAUDE_PROJECT_DIR=" + root, "TEND_PROJECT_DIR=" + root}},
		Then: func(ctx context.Context, running tool.Running) (tool.Proposal, error) {
			stdout, err := exchange(ctx, running.Process, in.JSON())
			exit, _ := running.Process.Status()
			answer = h.Read(exit, stdout, running.Process.Log.Peek())
			return nil, err
		},
	}
	// It has nobody to ask, as a question may be open while it runs.
	unattended := &Executor{Project: e.Project, Conversation: e.Conversation, FrontEnd: FrontEnd{Emit: e.Emit}, turn: e.turn, turnBegan: e.turnBegan}
	run, err := unattended.runOwn(ctx, &running{}, invocation, true)
	if err != nil {
		return h.Failed(err)
	}
	run.output.finish()
	err = cmp.Or(run.refusal, run.err)
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("it was ended after %s. Raise its timeout if it needs longer", h.Timeout)
	}
	if err != nil {
		answer = h.Failed(err)
	}
	if run.Program.Confined && e.Runner.Sandbox.Explain(answer.Notice) != "" {
		answer.Add(hook.Answer{Notice: "Hooks run confined. The setting sandbox.writable names more folders that they may write to."})
	}
	if changed := strings.TrimSpace(run.changes.Text); changed != "" {
		e.announceHook(h, e.Secrets.Text(changed), run.changes.Preview)
		if h.Event == hook.PostToolUse {
			answer.Add(hook.Answer{Context: changed})
		}
	}
	return answer
}

// exchange gives a process its input, and returns the start of its output once it has exited.
func exchange(ctx context.Context, process *proc.Process, input []byte) (string, error) {
	const mostOutput = 1 << 20
	go func() {
		_, _ = process.Stdin.Write(input) // it need not read it
		_ = process.Stdin.Close()
	}()
	printed := make(chan []byte, 1)
	go func() {
		start, _ := io.ReadAll(io.LimitReader(process.Stdout, mostOutput)) // ends when the pipe is closed
		_, _ = io.Copy(io.Discard, process.Stdout)
		printed <- start
	}()
	select {
	case <-process.Done():
	case <-ctx.Done():
		return "", ctx.Err()
	}
	// A daemon that it started may hold the pipe open.
	giveUp := time.AfterFunc(3*time.Second, func() { _ = process.Stdout.Close() })
	defer giveUp.Stop()
	stdout := string(<-printed)
	if len(stdout) == mostOutput && strings.HasPrefix(stdout, "{") {
		return "", fmt.Errorf("its JSON is longer than %s", text.Size(mostOutput))
	}
	return stdout, nil
}

// announceQuestion runs the Notification hooks beside a question, and returns how to wait for them.
func (e *Executor) announceQuestion(ctx context.Context, kind, message string) (wait func()) {
	var hooks sync.WaitGroup
	if inTurn := e.parent != nil || e.inTurn.Load() != nil; inTurn && len(e.hooksFor(hook.Notification)) > 0 {
		in := hook.Input{Event: hook.Notification, Names: []string{kind}, NotificationType: kind, Message: e.Secrets.Text(message)}
		hooks.Go(func() { e.RunHooks(ctx, in) })
	}
	return hooks.Wait
}

// noteHalt keeps a hook's wish to end the turn, also a child agent's.
func (e *Executor) noteHalt(answer hook.Answer) {
	if e.parent != nil {
		e.parent.noteHalt(answer)
	}
	if answer.Halt != "" {
		e.halt.Store(fault.New(fault.Denied, "a hook ended the turn: %s", answer.Halt))
	}
}

// Halted returns why a hook has ended the turn, or nil.
func (e *Executor) Halted() error {
	if reason := e.halt.Load(); reason != nil {
		return reason
	}
	return nil
}
