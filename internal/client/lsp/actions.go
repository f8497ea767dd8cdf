package lsp

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/change"
	"tend/internal/files/workspace"
)

// Selection is the part of a file that a code action is for. Lines count from
// 1; without any it is the whole file. Text narrows it to what the lines hold.
type Selection struct {
	Path          string
	Line, EndLine int
	Text          string
}

// Action is a fix or a refactoring that a server offers.
type Action struct {
	Title, Kind string
	Edit        *workspaceEdit
	Data        json.RawMessage
	Disabled    json.RawMessage
	raw         json.RawMessage
}

// Selected returns the range of a selection. It needs no server.
func (t *Text) Selected(in Selection) (Range, error) {
	first, last := max(in.Line, 1), in.EndLine
	if last == 0 && in.Line == 0 {
		last = max(1, len(text.Lines(string(t.Body))))
	} else if last == 0 {
		last = first
	}
	lines, err := t.lines(first, last)
	if err != nil || in.Text == "" {
		return lines, err
	}
	start := t.offset(lines.Start)
	within := t.Body[start:t.offset(lines.End)]
	found := text.Find(within, in.Text, 1)
	if whole := occurrences(within, in.Text); len(whole) > 0 {
		found = []text.Span{{Start: whole[0], End: whole[0] + len(in.Text)}}
	}
	if len(found) == 0 {
		return Range{}, fault.New(fault.NoMatch, "lines %d to %d do not have %q. Read them again.", first, last, text.Clip(in.Text, 80))
	}
	return Range{t.position(start + found[0].Start), t.position(start + found[0].End)}, nil
}

// Actions returns the actions for a selection that come as edits. Those that
// are only a command are left out, as the server would carry them out unseen.
func (s *Server) Actions(ctx context.Context, in Selection) ([]Action, error) {
	if err := s.must("codeActionProvider", "suggest code actions"); err != nil {
		return nil, err
	}
	content, err := s.open(in.Path)
	if err != nil {
		return nil, err
	}
	params := struct {
		documentParams
		Range   Range `json:"range"`
		Context struct {
			Diagnostics []json.RawMessage `json:"diagnostics"`
			Only        []string          `json:"only"`
		} `json:"context"`
	}{documentParams: about(in.Path)}
	params.Range, err = content.Selected(in)
	if err != nil {
		return nil, err
	}
	problems, err := s.Diagnose(ctx, []string{in.Path})
	if err != nil {
		return nil, err
	}
	params.Context.Diagnostics, params.Context.Only = []json.RawMessage{}, []string{"quickfix", "refactor", "source"}
	for _, d := range problems {
		if d.Range.Start.Line <= params.Range.End.Line && d.Range.End.Line >= params.Range.Start.Line {
			params.Context.Diagnostics = append(params.Context.Diagnostics, d.raw)
		}
	}
	var offered []json.RawMessage
	err = s.call(ctx, "textDocument/codeAction", params, &offered)
	var actions []Action
	for _, raw := range offered {
		action := Action{raw: raw}
		if json.Unmarshal(raw, &action) == nil && action.Disabled == nil && (action.Edit != nil || action.Data != nil) {
			action.Title = s.withoutPrivate(action.Title)
			actions = append(actions, action)
		}
	}
	return actions, err
}

// Act plans the action that has this title, this kind, or these words in its title.
func (s *Server) Act(ctx context.Context, view *workspace.View, in Selection, title string) (change.Plan, error) {
	return s.plan(ctx, view, func() (workspaceEdit, error) {
		actions, err := s.Actions(ctx, in)
		if err != nil {
			return workspaceEdit{}, err
		}
		action, err := choose(actions, title)
		if err != nil {
			return workspaceEdit{}, err
		}
		return s.editOf(ctx, action)
	})
}

// OrganizeImports plans adding, removing and sorting a file's imports, as far as the server does that.
func (s *Server) OrganizeImports(ctx context.Context, view *workspace.View, path string) (change.Plan, error) {
	const kind = "source.organizeImports"
	return s.plan(ctx, view, func() (workspaceEdit, error) {
		actions, err := s.Actions(ctx, Selection{Path: path})
		if i := slices.IndexFunc(actions, func(a Action) bool { return strings.HasPrefix(a.Kind, kind) }); i >= 0 {
			return s.editOf(ctx, actions[i])
		}
		// A server that can do it offers nothing where all is in order.
		if err == nil && (s.importsByCommand || !strings.Contains(string(s.capabilities["codeActionProvider"]), kind)) {
			err = fault.New(fault.Unsupported, "%s cannot organise imports as an edit. Use edit, or a command.", s.Name)
		}
		return workspaceEdit{}, err
	})
}

func (s *Server) editOf(ctx context.Context, action Action) (workspaceEdit, error) {
	if action.Edit == nil {
		if err := s.call(ctx, "codeAction/resolve", action.raw, &action); err != nil {
			return workspaceEdit{}, err
		}
	}
	if action.Edit == nil {
		return workspaceEdit{}, fault.New(fault.Unsupported, "%s would carry out %q by itself, unseen, so it was not asked to. Use edit.", s.Name, action.Title)
	}
	return *action.Edit, nil
}

func choose(actions []Action, wanted string) (Action, error) {
	for _, fits := range []func(Action) bool{
		func(a Action) bool { return strings.EqualFold(a.Title, wanted) },
		func(a Action) bool { return a.Kind == wanted || strings.HasPrefix(a.Kind, wanted+".") },
		func(a Action) bool { return strings.Contains(strings.ToLower(a.Title), strings.ToLower(wanted)) },
	} {
		switch fitting := slices.DeleteFunc(slices.Clone(actions), func(a Action) bool { return !fits(a) }); {
		case wanted == "" || len(fitting) == 0:
		case len(fitting) == 1:
			return fitting[0], nil
		default:
			return Action{}, fault.New(fault.Ambiguous, "%q fits several actions. Give one whole title, and its line if they are alike:%s", wanted, titles(fitting))
		}
	}
	if len(actions) == 0 {
		return Action{}, fault.New(fault.NoMatch, "the server offers no action there. Try the line of a diagnostic, or use edit.")
	}
	return Action{}, fault.New(fault.NoMatch, "no action there has the title %q. Give one of these:%s", text.Clip(wanted, 120), titles(actions))
}

func titles(actions []Action) string {
	var out strings.Builder
	for _, action := range actions {
		out.WriteString("\n" + text.VisibleLine(action.Title))
	}
	return out.String()
}
