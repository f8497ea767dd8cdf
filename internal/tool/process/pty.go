package process

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/process/proc"
	"tend/internal/process/sandbox"
	"tend/internal/process/screen"
	"tend/internal/tool"
)

const (
	maxColumns, maxRows = 400, 150
	maxTyped            = 64 << 10
	// A program has firstOutput to react, and has settled after a pause, or after longestSettling.
	firstOutput, pause, longestSettling = 3 * time.Second, 200 * time.Millisecond, 2 * time.Second
)

type ptyInput struct {
	Action      string   `json:"action" enum:"start,type,screen,resize,stop"`
	Command     string   `json:"command,omitempty" jsonschema:"what start runs"`
	ID          int      `json:"id,omitempty" min:"1" jsonschema:"needed if there are several terminals"`
	Text        string   `json:"text,omitempty" jsonschema:"typed as it is; a line feed presses Enter"`
	Keys        []string `json:"keys,omitempty" jsonschema:"pressed after the text: enter, escape, tab, up, pagedown, f1, ctrl+c, alt+x, q..."`
	Columns     int      `json:"columns,omitempty" min:"2" jsonschema:"default 80"`
	Rows        int      `json:"rows,omitempty" min:"2" jsonschema:"default 24"`
	Pattern     string   `json:"pattern,omitempty" jsonschema:"wait until the screen matches this RE2"`
	Timeout     float64  `json:"timeout,omitempty" min:"0" jsonschema:"seconds to wait for it, default 30"`
	Unsandboxed bool     `json:"unsandboxed,omitempty"`
}

type ptyData struct {
	jobData
	Screen string `json:"screen"`
	Row    int    `json:"cursor_row" jsonschema:"from 1"`
	Column int    `json:"cursor_column" jsonschema:"from 1"`
}

type terminals struct{ jobs }

func ptyTool(all *proc.Jobs, box *sandbox.Sandbox, health func() tool.Health) *tool.Tool {
	if runtime.GOOS == "windows" {
		health = func() tool.Health {
			return tool.Health{State: tool.Unavailable, Detail: "tend has no terminals on Windows. Run it under WSL for them."}
		}
	}
	return tool.Actor[ptyInput, ptyData](tool.Spec{
		Name: "pty", Health: health,
		Description: "Drive an interactive or full-screen program in a terminal. Each action returns the screen; the job tool has what scrolled away.",
	}, terminals{jobs{all, box}}.plan)
}

// ptyCall is one call, with its arguments checked.
type ptyCall struct {
	ptyInput
	pattern *regexp.Regexp
	jobs    jobs
}

func (t terminals) plan(ctx context.Context, _ *tool.Env, in ptyInput) (tool.Proposal, error) {
	pattern, err := compilePattern(in.Pattern)
	if err := cmp.Or(err, in.check()); err != nil {
		return nil, err
	}
	call := ptyCall{in, pattern, t.jobs}
	if in.Action == "start" {
		return call.start(), cmp.Or(checkScript(in.Command), t.Room())
	}
	job, err := t.find(in.ID)
	switch {
	case err != nil:
		return nil, err
	case in.Action == "stop":
		return stopping(job), nil
	case in.Action == "screen":
		return call.look(ctx, job, nil)
	case job.Exited():
		return nil, fault.New(fault.Failed, "the program of terminal %d has ended (%s). Start it again.", job.ID, job.State())
	case in.Action == "resize":
		return call.resize(ctx, job)
	}
	return call.typing(job)
}

// check refuses arguments that the action would silently pass over.
func (in ptyInput) check() error {
	switch types := in.Text != "" || len(in.Keys) > 0; {
	case in.Columns > maxColumns || in.Rows > maxRows:
		return fault.New(fault.TooLarge, "a terminal has at most %d columns and %d rows. Ask for fewer.", maxColumns, maxRows)
	case len(in.Text) > maxTyped || len(in.Keys) > maxTyped/256:
		return fault.New(fault.TooLarge, "one call types at most 64 KiB and 256 keys. Write the text to a file, or use several calls.")
	case types != (in.Action == "type"):
		return fault.New(fault.Invalid, "the action type needs text or keys, and no other action takes them.")
	case in.Action != "start" && (in.Command != "" || in.Unsandboxed):
		return fault.New(fault.Invalid, "only the action start takes command and unsandboxed.")
	case in.Action == "resize" && in.Columns+in.Rows == 0:
		return fault.New(fault.Invalid, "resize needs columns or rows.")
	}
	return nil
}

func (t terminals) find(id int) (*proc.Process, error) {
	if id != 0 {
		job, err := t.Find(id)
		if err == nil && !job.IsTerminal() {
			return nil, fault.New(fault.Invalid, "job %d has no terminal. Use the job tool for it.", id)
		}
		return job, err
	}
	all := slices.DeleteFunc(t.All(), func(job *proc.Process) bool { return !job.IsTerminal() })
	switch running := slices.DeleteFunc(slices.Clone(all), (*proc.Process).Exited); {
	case len(all) == 0:
		return nil, fault.New(fault.NotFound, "there is no terminal. Start one; it lasts as long as the tend that started it.")
	case len(running) == 0:
		return all[len(all)-1], nil
	case len(running) == 1:
		return running[0], nil
	}
	return nil, fault.New(fault.Ambiguous, "several terminals are running. Give the id of one:\n%s", t.String())
}

func screenOf(job *proc.Process) *screen.Screen { return job.Screen.(*screen.Screen) }

func (c ptyCall) start() tool.Proposal {
	size := proc.Size{Columns: cmp.Or(c.Columns, 80), Rows: cmp.Or(c.Rows, 24)}
	display := screen.New(size.Columns, size.Rows)
	return tool.Invocation{
		Kind: tool.Terminal, Script: c.Command, Unsandboxed: c.Unsandboxed,
		Program: proc.Spec{Streams: proc.Terminal, Job: c.Command, Screen: display, Size: size},
		Then: func(ctx context.Context, running tool.Running) (tool.Proposal, error) {
			job := running.Process
			display.Connect(job.Stdin, job.Done())
			return c.look(ctx, job, func() bool { return display.Version() > 0 })
		},
	}
}

func (c ptyCall) resize(ctx context.Context, job *proc.Process) (tool.Proposal, error) {
	view := screenOf(job).View()
	size := proc.Size{Columns: cmp.Or(c.Columns, view.Columns), Rows: cmp.Or(c.Rows, view.Rows)}
	screenOf(job).Resize(size.Columns, size.Rows)
	if err := job.Resize(size); err != nil {
		return nil, err
	}
	return c.look(ctx, job, func() bool { return true })
}

func (c ptyCall) typing(job *proc.Process) (tool.Proposal, error) {
	display, shown := screenOf(job), strings.ReplaceAll(c.Text, "\r\n", "\n")
	for _, key := range c.Keys {
		if err := screen.CheckKey(key); err != nil {
			return nil, err
		}
		shown += "<" + key + ">"
	}
	return tool.Invocation{
		Kind: tool.Keys, Script: strings.ReplaceAll(shown, "\n", "<enter>\n"),
		Receiver: job, ReceiverName: fmt.Sprintf("terminal %d (%s)", job.ID, text.Clip(job.Name, 60)),
		Leads: display.Lines(c.Text, c.Keys),
		Then: func(ctx context.Context, _ tool.Running) (tool.Proposal, error) {
			before := display.Version()
			typing, cancel := context.WithTimeout(ctx, limit(c.Timeout, defaultWait))
			defer cancel()
			if err := display.Type(typing, c.Text, c.Keys); err != nil {
				return nil, fault.New(fault.Failed, "the program did not take all that was typed (%v). Look at its screen.", err)
			}
			return c.look(ctx, job, func() bool { return display.Version() > before })
		},
	}, nil
}

// look returns the screen once it is worth reading. reacted, if set, tells
// whether the program has shown anything since it was disturbed.
func (c ptyCall) look(ctx context.Context, job *proc.Process, reacted func() bool) (tool.Proposal, error) {
	display := screenOf(job)
	if reacted != nil {
		_ = await(ctx, job.Log, job.Done(), firstOutput, reacted) // a program may well show nothing
	}
	matches := func() bool { return c.pattern == nil || display.View().Matches(c.pattern) }
	patience := limit(c.Timeout, defaultWait)
	err := await(ctx, job.Log, job.Done(), patience, matches)
	matched := matches()
	if err == nil && (reacted != nil || c.pattern != nil) {
		settle(ctx, job)
	}
	data := statesOf(job)
	state := job.State()
	view := display.View()
	shown := fmt.Sprintf("%s[terminal %d: %s; %dx%d, cursor at row %d, column %d]", c.jobs.explained(job, view.Text), job.ID, state, view.Columns, view.Rows, view.Row, view.Column)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return nil, fault.New(fault.Timeout, "after %s the screen does not match the pattern. It shows:\n%s", patience, shown)
	case err != nil:
		return nil, fault.New(fault.Failed, "the user interrupted the wait. The screen shows:\n%s", shown)
	case !matched && job.Exited():
		return nil, fault.New(fault.NoMatch, "the program ended, and its screen does not match the pattern. It shows:\n%s", shown)
	}
	return answer(shown, ptyData{data, view.Text, view.Row, view.Column}), nil
}

// settle waits for a pause in the output.
func settle(ctx context.Context, job *proc.Process) {
	for deadline := time.Now().Add(longestSettling); time.Now().Before(deadline); {
		select {
		case <-job.Log.Changed():
			continue
		case <-job.Done():
		case <-ctx.Done():
		case <-time.After(pause):
		}
		return
	}
}
