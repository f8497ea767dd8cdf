package dap

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	protocol "github.com/google/go-dap"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/workspace"
)

// MaxFrames is how deep a stack is read.
const MaxFrames = 100

// Thread is a thread or a goroutine.
type Thread struct {
	ID   int
	Name string
}

// Threads lists the program's threads.
func (s *Session) Threads(ctx context.Context) ([]Thread, error) {
	var answer struct{ Threads []Thread }
	err := s.ask(ctx, "threads", nil, &answer)
	return answer.Threads, err
}

// Frame is a call that has not returned. Path is resolved, or empty without a source.
type Frame struct {
	Function, Path string
	Line           int
	id             int
}

// Stack returns a stopped thread's frames, the innermost first.
func (s *Session) Stack(ctx context.Context, thread int) ([]Frame, error) {
	var answer protocol.StackTraceResponseBody
	err := s.ask(ctx, "stackTrace", protocol.StackTraceArguments{ThreadId: thread, Levels: MaxFrames}, &answer)
	frames := make([]Frame, min(len(answer.StackFrames), MaxFrames))
	for i := range frames {
		given := answer.StackFrames[i]
		frames[i] = (Frame{Function: given.Name, Line: given.Line, id: given.Id})
		if given.Source != nil && filepath.IsAbs(given.Source.Path) {
			frames[i].Path = workspace.Physical(filepath.Clean(given.Source.Path))
		}
	}
	return frames, err
}

// Exception describes the exception or panic that stopped the program, or is "".
func (s *Session) Exception(ctx context.Context) string {
	s.mu.Lock()
	stop := s.stop
	s.mu.Unlock()
	if stop == nil || !slices.Contains([]string{"exception", "panic", "fatal error", "signal"}, stop.Reason) {
		return ""
	}
	name, description := stop.Description, stop.Text
	var info protocol.ExceptionInfoResponseBody
	if s.capabilities.SupportsExceptionInfoRequest && s.client.call(ctx, "exceptionInfo", protocol.ExceptionInfoArguments{ThreadId: stop.ThreadId}, &info) == nil {
		name, description = info.ExceptionId, info.Description
	}
	return strings.Trim(name+": "+description, ": ")
}

// Variable is a name and its value as the debugger prints it.
type Variable struct {
	Name, Type, Value string
	reference         int
}

// HasParts reports whether the value has fields or elements.
func (v Variable) HasParts() bool { return v.reference > 0 }

// Parts returns a value's fields or elements.
func (s *Session) Parts(ctx context.Context, of Variable) ([]Variable, error) {
	if !of.HasParts() {
		return nil, nil
	}
	var answer protocol.VariablesResponseBody
	err := s.ask(ctx, "variables", protocol.VariablesArguments{VariablesReference: of.reference}, &answer)
	var parts []Variable
	for _, v := range answer.Variables {
		parts = append(parts, Variable{v.Name, v.Type, v.Value, v.VariablesReference})
	}
	if len(parts) == 1 && parts[0].Name == "" && parts[0].HasParts() && of.Name != "" { // what a pointer points to
		return s.Parts(ctx, parts[0])
	}
	return parts, err
}

// Locals returns a frame's arguments and variables.
func (s *Session) Locals(ctx context.Context, frame Frame) ([]Variable, error) {
	var answer protocol.ScopesResponseBody
	if err := s.ask(ctx, "scopes", protocol.ScopesArguments{FrameId: frame.id}, &answer); err != nil {
		return nil, err
	}
	var all []Variable
	for i, scope := range answer.Scopes {
		if i > 0 && scope.PresentationHint != "locals" && scope.PresentationHint != "arguments" {
			continue
		}
		variables, err := s.Parts(ctx, Variable{reference: scope.VariablesReference})
		if err != nil {
			return nil, err
		}
		all = append(all, slices.DeleteFunc(variables, isClutter)...)
	}
	return all, nil
}

// isClutter is true for Python's imports, and for Go's unnamed results, which have no value yet.
func isClutter(v Variable) bool { return v.Type == "module" || strings.HasPrefix(v.Name, "~r") }

// Lookup follows a name such as order.items[2] through a frame's variables, and runs no expression.
func (s *Session) Lookup(ctx context.Context, frame Frame, name string) (Variable, error) {
	level, err := s.Locals(ctx, frame)
	var found Variable
	for i, part := range strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune(".[]", r) }) {
		if i > 0 {
			level, err = s.Parts(ctx, found)
		}
		if err != nil {
			return Variable{}, err
		}
		at := slices.IndexFunc(level, func(v Variable) bool { return bare(v.Name) == bare(part) })
		if at < 0 {
			return Variable{}, fault.New(fault.NoMatch, "there is no %s in %s. Use variables to see what is there, or evaluate.", text.Clip(part, 80), cmp.Or(found.Name, "this frame"))
		}
		found = level[at]
	}
	return found, err
}

// bare drops what adapters put around an index or a key, as in [2], 02 and 'id'.
func bare(name string) string {
	name = strings.Trim(name, `[]'" `)
	if strings.Trim(name, "0123456789") == "" {
		return strings.TrimLeft(name, "0")
	}
	return name
}

// Evaluate runs an expression in a frame.
func (s *Session) Evaluate(ctx context.Context, frame Frame, expression string) (Variable, error) {
	var answer protocol.EvaluateResponseBody
	err := s.ask(ctx, "evaluate", protocol.EvaluateArguments{Expression: expression, FrameId: frame.id, Context: s.adapter.evaluation()}, &answer)
	return Variable{expression, answer.Type, answer.Result, answer.VariablesReference}, err
}

// evaluation returns the context in which an adapter takes statements too. In
// the console of an unknown one, text may be a debugger's command instead.
func (a Adapter) evaluation() string {
	if a.tailor != nil {
		return "repl"
	}
	return "watch"
}
