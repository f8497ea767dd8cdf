package lsp

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/files/change"
	"tend/internal/files/workspace"
)

type workspaceEdit struct {
	Changes         map[uri][]textEdit
	DocumentChanges []step
}

// step edits a file or, with a Kind, creates, renames or deletes one.
type step struct {
	Kind                string
	Document            struct{ URI uri } `json:"textDocument"`
	Edits               []textEdit
	URI, OldURI, NewURI uri
	Options             struct{ Overwrite, IgnoreIfExists, IgnoreIfNotExists, Recursive bool }
}

func (e workspaceEdit) steps() []step {
	if len(e.DocumentChanges) > 0 {
		return e.DocumentChanges
	}
	var steps []step
	for _, file := range slices.Sorted(maps.Keys(e.Changes)) {
		steps = append(steps, step{Document: struct{ URI uri }{file}, Edits: e.Changes[file]})
	}
	return steps
}

// Rename plans giving a symbol a new name everywhere.
func (s *Server) Rename(ctx context.Context, view *workspace.View, at Address, name string) (change.Plan, error) {
	if err := s.must("renameProvider", "rename symbols"); err != nil {
		return change.Plan{}, err
	}
	return s.plan(ctx, view, func() (edit workspaceEdit, err error) {
		target, err := s.Locate(ctx, at)
		if err != nil || target.name == name {
			return edit, err
		}
		s.prepareFor(ctx, target.name)
		target = s.declarationOf(ctx, target)
		err = s.call(ctx, "textDocument/rename", struct {
			positionParams
			Name string `json:"newName"`
		}{target.params(), name}, &edit)
		if err == nil && len(edit.steps()) == 0 {
			err = fault.New(fault.Unsupported, "%s cannot rename %s there. It may come from a library, or be in a comment or a string.", s.Name, target.name)
		}
		return edit, err
	})
}

// declarationOf goes from a use to the declaration of the same name in the roots.
// Asked at a use, some servers only give the import an alias.
func (s *Server) declarationOf(ctx context.Context, use Target) Target {
	places, _ := s.Definition(ctx, use) // the use will do
	if len(places) != 1 || !s.readable(places[0].Path) || !s.handles(places[0].Path) {
		return use
	}
	content, err := s.open(places[0].Path)
	if err != nil || !slices.Contains(occurrences(content.Body, use.name), content.offset(places[0].Position)) {
		return use
	}
	return Target{places[0], use.name}
}

// Format plans formatting a file.
func (s *Server) Format(ctx context.Context, view *workspace.View, path string) (change.Plan, error) {
	if err := s.must("documentFormattingProvider", "format files"); err != nil {
		return change.Plan{}, err
	}
	return s.plan(ctx, view, func() (workspaceEdit, error) {
		content, err := s.open(path)
		if err != nil {
			return workspaceEdit{}, err
		}
		var edits []textEdit
		err = s.call(ctx, "textDocument/formatting", struct {
			documentParams
			Options indentation `json:"options"`
		}{about(path), content.indentation()}, &edits)
		return workspaceEdit{Changes: map[uri][]textEdit{uriOf(path): edits}}, err
	})
}

type indentation struct {
	Width  int  `json:"tabSize"`
	Spaces bool `json:"insertSpaces"`
}

// indentation returns that of the first indented line, for servers that have no style of their own.
func (t *Text) indentation() indentation {
	for line := range bytes.Lines(t.Body) {
		if width := len(line) - len(bytes.TrimLeft(line, " ")); line[0] == '\t' {
			return indentation{4, false}
		} else if width == 2 || width == 4 {
			return indentation{width, true}
		}
	}
	return indentation{4, true}
}

// IsName reports whether a new name could be one in some language, so that a
// server that checks nothing is not asked to write anything else.
func IsName(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool { return !inName(r) && !strings.ContainsRune("#@'-?!", r) })
}
