package integration

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/client/dap"
	"tend/internal/files/workspace"
	"tend/internal/process/proc"
	"tend/internal/process/shell"
	"tend/internal/tool"
)

const (
	defaultDebugWait = 30
	maxDebugWait     = 3600
	// debuggerTime bounds one answer from a debugger.
	debuggerTime = time.Minute
)

type debugInput struct {
	Action      string            `json:"action" enum:"launch,break,clear,continue,next,step_in,step_out,pause,stack,variables,evaluate,output,stop"`
	Program     string            `json:"program,omitempty" jsonschema:"a .py or .go file, or a Go package's folder; a _test.go file runs its package's tests"`
	Module      string            `json:"module,omitempty" jsonschema:"a Python module in place of program, such as pytest"`
	Args        []string          `json:"args,omitempty"`
	Env         map[string]string `json:"env,omitempty"`
	Cwd         string            `json:"cwd,omitempty"`
	Adapter     string            `json:"adapter,omitempty" jsonschema:"default: by the program's extension"`
	Breakpoints []breakpointInput `json:"breakpoints,omitempty" jsonschema:"for launch, break and clear (default: all)"`
	Expression  string            `json:"expression,omitempty"`
	Name        string            `json:"name,omitempty" jsonschema:"a variable to open, such as order.items[0]"`
	Frame       *int              `json:"frame,omitempty" min:"0" jsonschema:"as stack numbers them"`
	Thread      int               `json:"thread,omitempty" min:"0"`
	Timeout     int               `json:"timeout,omitempty" min:"0" jsonschema:"seconds to wait for a stop; default 30"`
}

type breakpointInput struct {
	Path      string `json:"path" min:"1"`
	Line      int    `json:"line" min:"1"`
	Condition string `json:"condition,omitempty"`
}

func (in debugInput) wait() time.Duration {
	return time.Duration(min(cmp.Or(in.Timeout, defaultDebugWait), maxDebugWait)) * time.Second
}

type debugTool struct{ debugger *dap.Debugger }

func (d debugTool) tool() *tool.Tool {
	return tool.Actor[debugInput, debugData](tool.Spec{
		Name: "debug", Health: sync.OnceValue(d.health), Subject: subjectOf("action", "program", "module", "expression", "name"),
		Description: "Debug a Go or Python program: launch it with breakpoints, then continue, step, and look at the stack, variables or an expression. " +
			"Each stop gives the place, its source, the locals and new output. It also stops at a panic or an uncaught exception.",
	}, d.debug)
}

func (d debugTool) health() tool.Health {
	switch surely, maybe, remedy := d.debugger.Installed(); {
	case surely:
		return tool.Health{State: tool.Healthy}
	case maybe:
		return tool.Health{State: tool.Degraded, Detail: "no debugger is on PATH, though Python may have one. " + remedy}
	default:
		return tool.Health{State: tool.Unavailable, Detail: "no debugger is on PATH. " + remedy}
	}
}

func (d debugTool) debug(ctx context.Context, env *tool.Env, in debugInput) (tool.Proposal, error) {
	breakpoints, err := resolveBreakpoints(env, in)
	if err != nil {
		return nil, err
	}
	if in.Action == "launch" {
		return d.launch(ctx, env, in, breakpoints)
	}
	session, err := d.debugger.Session()
	if err != nil {
		return nil, err
	}
	call := &debugCall{Session: session, env: env, in: in}
	if err := call.check(breakpoints); err != nil {
		return nil, err
	}
	// Whatever lets the program's code run goes through the executor, so that undo covers it.
	inProgram := func(script string, resumes bool, work func(context.Context) error) (tool.Proposal, error) {
		return tool.Invocation{
			Kind: tool.Code, Script: script, Resumes: resumes, Receiver: session.Process, ReceiverName: "the debugger",
			Then: func(ctx context.Context, _ tool.Running) (tool.Proposal, error) { return call.do(ctx, work) },
		}, nil
	}
	switch in.Action {
	case "continue", "next", "step_in", "step_out":
		return inProgram(in.Action, true, call.resume)
	case "evaluate":
		return inProgram(in.Expression, false, call.evaluate)
	case "break":
		set := func(ctx context.Context) error { return call.showBreakpoints(session.Break(ctx, breakpoints)) }
		if conditions := conditionsOf(env, breakpoints); conditions != "" {
			return inProgram(strings.TrimSpace(conditions), false, set)
		}
		return call.do(ctx, set)
	case "clear":
		return call.do(ctx, func(ctx context.Context) error { return call.showBreakpoints(session.Clear(ctx, breakpoints)) })
	case "pause":
		return call.do(ctx, call.pause)
	case "stack":
		return call.do(ctx, call.stack)
	case "variables":
		return call.do(ctx, call.variables)
	case "output":
		return call.do(ctx, call.output)
	default:
		return call.do(ctx, call.end)
	}
}

func resolveBreakpoints(env *tool.Env, in debugInput) ([]dap.Breakpoint, error) {
	if len(in.Breakpoints) > 0 && !slices.Contains([]string{"launch", "break", "clear"}, in.Action) {
		return nil, fault.New(fault.Invalid, "%s takes no breakpoints. Set them with break first.", in.Action)
	}
	var all []dap.Breakpoint
	for _, given := range in.Breakpoints {
		path, _, err := taggedPath(env, given.Path, workspace.Read)
		if err == nil {
			err = path.MustBeFile()
		}
		if err != nil {
			return nil, err
		}
		if lines := sourceLines(path.Abs); lines != nil && given.Line > len(lines) && in.Action != "clear" {
			return nil, fault.New(fault.Invalid, "%s has %s, so it cannot stop at line %d. Read it again.", path.Name, text.Count(len(lines), "line"), given.Line)
		}
		all = append(all, dap.Breakpoint{Path: path.Abs, Line: given.Line, Condition: strings.TrimSpace(given.Condition)})
	}
	return all, nil
}

// conditionsOf words the breakpoints that run code, each after a line break.
func conditionsOf(env *tool.Env, breakpoints []dap.Breakpoint) string {
	var out strings.Builder
	for _, b := range breakpoints {
		if b.Condition != "" {
			fmt.Fprintf(&out, "\nbreak at %s:%d if %s", env.Files.Name(b.Path), b.Line, b.Condition)
		}
	}
	return out.String()
}

// programOf also returns the command line that stands for the program.
func programOf(env *tool.Env, in debugInput) (dap.Program, string, error) {
	program, shown := dap.Program{Module: in.Module, Args: in.Args, Env: in.Env}, ""
	if (in.Program == "") == (in.Module == "") {
		return program, "", fault.New(fault.Invalid, "launch needs either `program` or `module`.")
	}
	if in.Cwd != "" {
		folder, err := env.Files.Existing(in.Cwd, workspace.Look)
		if err != nil {
			return program, "", err
		} else if !folder.Info.IsDir() {
			return program, "", fault.New(fault.Invalid, "cwd is %s, which is not a folder. Name a folder, or leave it out.", folder.Name)
		}
		program.Dir, shown = folder.Abs, "cd "+shell.Quote(folder.Name)+" && "
	}
	for _, name := range slices.Sorted(maps.Keys(in.Env)) {
		if name == "" || shell.Quote(name) != name || strings.Contains(name, "=") {
			return program, "", fault.New(fault.Invalid, "%q is not the name of a variable. Correct env.", text.Clip(name, 80))
		}
		shown += name + "=" + shell.Quote(in.Env[name]) + " "
	}
	argv := []string{"python", "-m", in.Module}
	if in.Program != "" {
		path, _, err := taggedPath(env, in.Program, workspace.Read)
		if err == nil && !path.Info.IsDir() {
			err = path.MustBeFile()
		}
		if err != nil {
			return program, "", err
		}
		program.Path, argv = path.Abs, []string{path.Name}
	}
	return program, shown + commandLine(append(argv, in.Args...)), nil
}

func (d debugTool) launch(ctx context.Context, env *tool.Env, in debugInput, breakpoints []dap.Breakpoint) (tool.Proposal, error) {
	program, shown, err := programOf(env, in)
	if err != nil {
		return nil, err
	}
	adapter, err := d.debugger.AdapterFor(ctx, env.Programs, in.Adapter, program)
	if err != nil {
		return nil, err
	}
	return tool.Invocation{
		Kind: tool.Code, Script: "launch " + shown + conditionsOf(env, breakpoints), ReceiverName: commandLine(adapter.Command),
		Program: proc.Spec{Argv: adapter.Command, Dir: adapter.Dir, Env: adapter.Env}, Leads: []string{commandLine(adapter.Command), shown},
		Then: func(ctx context.Context, started tool.Running) (tool.Proposal, error) {
			session, err := d.debugger.Launch(ctx, adapter, started.Process, program, breakpoints)
			if err != nil {
				return nil, err
			}
			call := &debugCall{Session: session, env: env, in: in}
			return call.do(ctx, func(ctx context.Context) error {
				defer call.showUnset()
				return call.awaitStop(ctx)
			})
		},
	}, nil
}
