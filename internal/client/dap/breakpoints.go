package dap

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	protocol "github.com/google/go-dap"

	"tend/internal/base/fault"
)

// Breakpoint is a line at which the program stops if the condition holds.
type Breakpoint struct {
	Path      string
	Line      int
	Condition string
	// Actual is the line that the adapter chose. Problem says why it set none.
	Actual  int
	Problem string
	id      int
}

func (b *Breakpoint) settle(answer protocol.Breakpoint) {
	b.id = answer.Id
	b.Actual = cmp.Or(answer.Line, b.Line)
	b.Problem = ""
	if !answer.Verified {
		b.Problem = cmp.Or(answer.Message, "the debugger has found no code there yet")
	}
}

// Breakpoints returns those that were asked for.
func (s *Session) Breakpoints() []Breakpoint {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.breakpoints)
}

// Break adds breakpoints. One on the same line is replaced.
func (s *Session) Break(ctx context.Context, added []Breakpoint) error {
	return s.explain(s.setBreakpoints(ctx, append(without(s.Breakpoints(), added), added...)))
}

// Clear removes breakpoints; all of them if none is given.
func (s *Session) Clear(ctx context.Context, removed []Breakpoint) error {
	var kept []Breakpoint
	if len(removed) > 0 {
		kept = without(s.Breakpoints(), removed)
	}
	return s.explain(s.setBreakpoints(ctx, kept))
}

func without(all, some []Breakpoint) []Breakpoint {
	return slices.DeleteFunc(all, func(b Breakpoint) bool {
		return slices.ContainsFunc(some, func(other Breakpoint) bool {
			return b.Path == other.Path && (b.Line == other.Line || b.Actual == other.Line)
		})
	})
}

// setBreakpoints makes these the only ones. The protocol replaces a whole file's at a time.
func (s *Session) setBreakpoints(ctx context.Context, wanted []Breakpoint) error {
	var paths []string
	for _, b := range slices.Concat(s.Breakpoints(), wanted) {
		paths = append(paths, b.Path)
		if b.Condition != "" && !s.capabilities.SupportsConditionalBreakpoints {
			return fault.New(fault.Unsupported, "%s has no conditional breakpoints. Leave the condition out.", s.adapter.Name)
		}
	}
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		own := slices.DeleteFunc(slices.Clone(wanted), func(b Breakpoint) bool { return b.Path != path })
		// The library's struct would leave out an empty list.
		request := struct {
			Source protocol.Source             `json:"source"`
			Lines  []protocol.SourceBreakpoint `json:"breakpoints"`
		}{protocol.Source{Name: filepath.Base(path), Path: path}, make([]protocol.SourceBreakpoint, len(own))}
		for i, b := range own {
			request.Lines[i] = protocol.SourceBreakpoint{Line: b.Line, Condition: b.Condition}
		}
		var answer protocol.SetBreakpointsResponseBody
		if err := s.client.call(ctx, "setBreakpoints", request, &answer); err != nil {
			return err
		}
		for i := range min(len(own), len(answer.Breakpoints)) {
			own[i].settle(answer.Breakpoints[i])
		}
		s.update(func() {
			s.breakpoints = append(slices.DeleteFunc(s.breakpoints, func(b Breakpoint) bool { return b.Path == path }), own...)
		})
	}
	return nil
}
