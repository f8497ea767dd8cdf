package integration

import (
	"context"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"sync"
	"time"

	"tend/internal/base/text"
	"tend/internal/client/dap"
	"tend/internal/client/lsp"
	"tend/internal/files/workspace"
	"tend/internal/process/proc"
)

// How much one result shows.
const (
	linesAround  = 4
	listedLocals = 40
	listedParts  = 200
	stopOutput   = 4000
)

type debugData struct {
	State     string          `json:"state" jsonschema:"running, stopped or exited"`
	Reason    string          `json:"reason,omitempty" jsonschema:"why it stopped"`
	Exit      *int            `json:"exit,omitempty"`
	Frames    []debugPlace    `json:"frames,omitempty" jsonschema:"the place of a stop, or the stack"`
	Value     *debugVariable  `json:"value,omitempty" jsonschema:"what was evaluated or opened"`
	Variables []debugVariable `json:"variables,omitempty" jsonschema:"the locals, or the value's parts"`
}

type debugPlace struct {
	Function string `json:"function"`
	Path     string `json:"path,omitempty" jsonschema:"missing outside the roots"`
	Line     int    `json:"line,omitempty"`
}

func (p debugPlace) String() string {
	if p.Path == "" {
		return oneLine(p.Function, 200) + " (outside the project)"
	}
	return fmt.Sprintf("%s at %s:%d", oneLine(p.Function, 200), text.VisibleLine(p.Path), p.Line)
}

type debugVariable struct {
	Name  string `json:"name"`
	Type  string `json:"type,omitempty"`
	Value string `json:"value"`
}

func (v debugVariable) String() string {
	// Delve starts a composite's value with its type.
	if v.Type == "" || strings.HasPrefix(withoutImportPaths(v.Value), v.Type) {
		return v.Name + " = " + v.Value
	}
	return v.Name + ": " + v.Type + " = " + v.Value
}

var importPath = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\w[\w.~-]*/)+`) })

// withoutImportPaths writes a Go type as source code does.
func withoutImportPaths(typeName string) string { return importPath().ReplaceAllString(typeName, "") }

func oneLine(s string, size int) string { return text.VisibleLine(text.Clip(s, size)) }

func (c *debugCall) isOwn(frame dap.Frame) bool {
	return frame.Path != "" && c.env.Files.Check(frame.Path, workspace.Look) == nil
}

func (c *debugCall) isPrivate(frame dap.Frame) bool {
	return frame.Path != "" && c.env.Files.IsPrivate(frame.Path)
}

func (c *debugCall) placeOf(frame dap.Frame) debugPlace {
	if !c.isOwn(frame) {
		return debugPlace{Function: frame.Function}
	}
	return debugPlace{frame.Function, c.env.Files.Name(frame.Path), frame.Line}
}

// sourceLines returns nil for a file that cannot be shown.
func sourceLines(abs string) []string {
	content, err := lsp.ReadText(abs)
	if err != nil {
		return nil
	}
	return text.Lines(string(content.Body))
}

func (c *debugCall) showStop(ctx context.Context, status dap.Status) error {
	c.in.Thread, c.in.Frame = 0, nil
	frames, chosen, err := c.frames(ctx)
	if err != nil && c.Status().State == dap.Stopped {
		fmt.Fprintf(&c.out, "stopped (%s) with no stack to show: %s\nUse stack with a thread.\n", oneLine(status.Reason, 80), oneLine(err.Error(), 200))
		return nil
	} else if err != nil {
		return err
	}
	frame := frames[chosen]
	c.data.Frames = []debugPlace{c.placeOf(frame)}
	fmt.Fprintf(&c.out, "stopped (%s) in %s\n", oneLine(status.Reason, 80), c.placeOf(frame))
	if chosen > 0 {
		fmt.Fprintf(&c.out, "this is frame %d; frame 0 is %s\n", chosen, c.placeOf(frames[0]))
	}
	if c.isPrivate(frame) {
		c.out.WriteString("[its source and values are withheld, as the file is private]\n")
		return nil
	}
	if exception := c.Exception(ctx); exception != "" {
		c.out.WriteString(text.Clip(exception, 2000) + "\n")
	}
	if c.isOwn(frame) {
		c.showSource(frame)
	}
	locals, err := c.Locals(ctx, frame)
	if err != nil && c.Status().State == dap.Stopped {
		fmt.Fprintf(&c.out, "[no locals: %s]\n", oneLine(err.Error(), 200))
		return nil
	}
	c.out.WriteString("locals:\n")
	c.showVariables(locals, listedLocals, 200)
	return err
}

func (c *debugCall) showSource(frame dap.Frame) {
	if info, err := os.Stat(frame.Path); err == nil && info.ModTime().After(c.Process.Started) && info.ModTime().Before(time.Now()) {
		c.out.WriteString("[the file has changed since the launch, and the program still runs the old code]\n")
	}
	lines := sourceLines(frame.Path)
	for number := max(1, frame.Line-linesAround); number <= min(len(lines), frame.Line+linesAround); number++ {
		marker := "  "
		if number == frame.Line {
			marker = "> "
		}
		c.out.WriteString(marker + text.Clip(text.Numbered(number, lines[number-1]), 240) + "\n")
	}
}

func shownVariable(v dap.Variable, size int) debugVariable {
	return debugVariable{oneLine(v.Name, 120), oneLine(withoutImportPaths(v.Type), 120), oneLine(v.Value, size)}
}

func (c *debugCall) showVariables(variables []dap.Variable, count, size int) {
	for _, v := range variables[:min(len(variables), count)] {
		c.data.Variables = append(c.data.Variables, shownVariable(v, size))
		fmt.Fprintf(&c.out, "  %s\n", shownVariable(v, size))
	}
	if more := len(variables) - count; more > 0 {
		fmt.Fprintf(&c.out, "  [and %d more; variables and evaluate reach them]\n", more)
	}
}

func (c *debugCall) showValue(ctx context.Context, value dap.Variable) error {
	if value.Value == "" && !value.HasParts() {
		c.out.WriteString("[no value]\n")
		return nil
	}
	c.data.Value = new(shownVariable(value, 8000))
	fmt.Fprintf(&c.out, "%s\n", c.data.Value)
	parts, err := c.Parts(ctx, value)
	c.showVariables(parts, listedParts, 200)
	return err
}

// showBreakpoints takes the error of the change that came before.
func (c *debugCall) showBreakpoints(err error) error {
	for _, b := range c.Breakpoints() {
		c.out.WriteString(c.describeBreakpoint(b))
	}
	if c.out.Len() == 0 {
		c.out.WriteString("[no breakpoints]\n")
	}
	return err
}

// showUnset lists the breakpoints that are not where they were asked for.
func (c *debugCall) showUnset() {
	for _, b := range c.Breakpoints() {
		if b.Problem != "" || b.Actual != b.Line {
			c.out.WriteString(c.describeBreakpoint(b))
		}
	}
}

func (c *debugCall) describeBreakpoint(b dap.Breakpoint) string {
	line := fmt.Sprintf("breakpoint at %s:%d", c.env.Files.Name(b.Path), b.Line)
	if b.Condition != "" {
		line += " if " + b.Condition
	}
	if b.Problem != "" {
		line += " is NOT set: " + strings.ReplaceAll(b.Problem, b.Path, c.env.Files.Name(b.Path))
	} else if b.Actual != b.Line {
		line += fmt.Sprintf(" has moved to line %d", b.Actual)
	}
	return oneLine(line, 600) + "\n"
}

func (c *debugCall) showNewOutput() {
	output := cleanOutput(c.NewOutput())
	if size := min(stopOutput, c.env.Budget/3); len(output) > size {
		output = "[the output action has what came before]\n" + text.Tail(output, size)
	}
	if output != "" {
		c.out.WriteString("output:\n" + output)
	}
}

// cleanOutput returns whole lines, without colour codes or overdrawn text.
func cleanOutput(raw string, lost int) string {
	var log proc.Log
	if lost > 0 {
		fmt.Fprintf(&log, "[%s of earlier output was dropped]\n", text.Size(int64(lost)))
	}
	_, _ = io.WriteString(&log, raw) // a log takes anything
	clean := log.Take()
	clean = text.WholeLines(clean)
	return clean
}
