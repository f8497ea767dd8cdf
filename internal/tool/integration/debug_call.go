package integration

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/client/dap"
	"tend/internal/tool"
)

// debugCall is one call on a session, and the result that it builds.
type debugCall struct {
	*dap.Session
	env  *tool.Env
	in   debugInput
	out  strings.Builder
	data debugData
}

// check refuses what the program's state rules out, before anyone is asked.
func (c *debugCall) check(breakpoints []dap.Breakpoint) error {
	action, state := c.in.Action, c.Status().State
	switch {
	case action == "output" || action == "stop":
		return nil
	case state == dap.Exited && action != "continue":
		return fault.New(fault.Invalid, "the program has ended. Use output to see what it wrote, or launch it again.")
	case state == dap.Running && !slices.Contains([]string{"continue", "pause", "break", "clear"}, action):
		return fault.New(fault.Invalid, "the program is running. Use continue to wait for its next stop, or pause.")
	case action == "evaluate" && strings.TrimSpace(c.in.Expression) == "":
		return fault.New(fault.Invalid, "evaluate needs `expression`.")
	case action == "break" && len(breakpoints) == 0:
		return fault.New(fault.Invalid, "break needs `breakpoints`, each with a path and a line.")
	}
	return nil
}

func (c *debugCall) do(ctx context.Context, work func(context.Context) error) (tool.Proposal, error) {
	limit := debuggerTime + c.in.wait()
	if c.in.Action == "evaluate" {
		limit = c.in.wait()
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	if err := work(ctx); err != nil {
		return nil, err
	}
	status := c.Status()
	c.data.State = string(status.State)
	c.data.Reason = status.Reason
	c.data.Exit = status.Exit
	return tool.Result{OK: true, Text: c.out.String(), Data: c.data}, nil
}

func (c *debugCall) resume(ctx context.Context) error {
	command := strings.NewReplacer("_in", "In", "_out", "Out").Replace(c.in.Action)
	if err := c.Resume(ctx, command, c.in.Thread); err != nil {
		return err
	}
	return c.awaitStop(ctx)
}

func (c *debugCall) pause(ctx context.Context) error {
	if c.Status().State == dap.Running {
		if err := c.Pause(ctx); err != nil {
			return err
		}
	}
	return c.awaitStop(ctx)
}

func (c *debugCall) awaitStop(ctx context.Context) error {
	if err := c.Wait(ctx, c.in.wait()); err != nil {
		return err
	}
	switch status := c.Status(); {
	case status.State == dap.Stopped:
		if status.Reason == "pause" {
			c.focusOnProject(ctx)
		}
		if err := c.showStop(ctx, status); err != nil {
			return err
		}
	case status.State == dap.Running:
		fmt.Fprintf(&c.out, "still running after %s; use continue to wait longer, pause or stop\n", c.in.wait())
	case status.Exit != nil:
		fmt.Fprintf(&c.out, "the program exited with status %d\n", *status.Exit)
	default:
		c.out.WriteString("the program has ended\n")
	}
	c.showNewOutput()
	return nil
}

// focusOnProject finds a thread in the project's own code, as a pause catches any.
func (c *debugCall) focusOnProject(ctx context.Context) {
	const tried = 20
	threads, _ := c.Threads(ctx) // the stop stays where it is
	for _, thread := range threads[:min(len(threads), tried)] {
		if frames, _ := c.Stack(ctx, thread.ID); slices.ContainsFunc(frames, c.isOwn) {
			c.Focus(thread.ID)
			return
		}
	}
}

// frames returns a stack and the frame that the call means: by default the
// innermost in the project, as a panic or a pause stops inside the runtime.
func (c *debugCall) frames(ctx context.Context) (frames []dap.Frame, chosen int, err error) {
	frames, err = c.Stack(ctx, cmp.Or(c.in.Thread, c.Status().Thread))
	if err != nil {
		return nil, 0, err
	}
	chosen = max(0, slices.IndexFunc(frames, c.isOwn))
	if c.in.Frame != nil {
		chosen = *c.in.Frame
	}
	if chosen >= len(frames) {
		return nil, 0, fault.New(fault.Invalid, "there is no frame %d, as the stack has %d. Use stack to see them.", chosen, len(frames))
	}
	return frames, chosen, nil
}

// frame is [debugCall.frames] for looking at values.
func (c *debugCall) frame(ctx context.Context) (dap.Frame, error) {
	frames, chosen, err := c.frames(ctx)
	if err != nil {
		return dap.Frame{}, err
	}
	if c.isPrivate(frames[chosen]) {
		return dap.Frame{}, fault.New(fault.Private, "frame %d is in a private file, so its values are not shown. The list is the `private` setting.", chosen)
	}
	return frames[chosen], nil
}

func (c *debugCall) stack(ctx context.Context) error {
	const listedThreads = 30
	frames, _, err := c.frames(ctx)
	if err != nil {
		return err
	}
	for i, frame := range frames {
		c.data.Frames = append(c.data.Frames, c.placeOf(frame))
		fmt.Fprintf(&c.out, "#%d %s\n", i, c.placeOf(frame))
	}
	if len(frames) == dap.MaxFrames {
		fmt.Fprintf(&c.out, "[only the innermost %d frames]\n", dap.MaxFrames)
	}
	threads, err := c.Threads(ctx)
	if len(threads) > 1 {
		c.out.WriteString("threads:\n")
		for _, thread := range threads[:min(len(threads), listedThreads)] {
			fmt.Fprintf(&c.out, "  %d: %s\n", thread.ID, oneLine(thread.Name, 120))
		}
		if more := len(threads) - listedThreads; more > 0 {
			fmt.Fprintf(&c.out, "  [and %d more]\n", more)
		}
	}
	return err
}

func (c *debugCall) variables(ctx context.Context) error {
	frame, err := c.frame(ctx)
	if err != nil {
		return err
	}
	if name := cmp.Or(c.in.Name, c.in.Expression); name != "" {
		found, err := c.Lookup(ctx, frame, name)
		if err != nil {
			return err
		}
		found.Name = name
		return c.showValue(ctx, found)
	}
	locals, err := c.Locals(ctx, frame)
	fmt.Fprintf(&c.out, "%s\n", c.placeOf(frame))
	c.showVariables(locals, listedParts, 1000)
	return err
}

func (c *debugCall) evaluate(ctx context.Context) error {
	frame, err := c.frame(ctx)
	if err != nil {
		return err
	}
	value, err := c.Evaluate(ctx, frame, c.in.Expression)
	if err != nil {
		return err
	}
	defer c.showNewOutput()
	return c.showValue(ctx, value)
}

func (c *debugCall) output(context.Context) error {
	c.out.WriteString(cleanOutput(c.Output()))
	if c.out.Len() == 0 {
		c.out.WriteString("[no output]\n")
	}
	return nil
}

func (c *debugCall) end(context.Context) error {
	c.End()
	c.out.WriteString("the program and its debugger were ended\n")
	c.showNewOutput()
	return nil
}
