package lsp

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"tend/internal/base/fault"
)

// Place is a position in a file. Path is empty for what is no local file.
type Place struct {
	Path string
	Position
}

func (p Place) params() positionParams { return positionParams{about(p.Path), p.Position} }

func (p Place) compare(other Place) int {
	return cmp.Or(cmp.Compare(p.Path, other.Path), p.Position.compare(other.Position))
}

func (s *Server) places(ctx context.Context, method string, params any) ([]Place, error) {
	var found oneOrMany[location]
	if err := s.call(ctx, method, params, &found); err != nil {
		return nil, err
	}
	places := make([]Place, len(found))
	for i, l := range found {
		places[i] = (Place{l.URI.path(), l.Range.Start})
		if l.TargetURI != "" {
			places[i] = Place{l.TargetURI.path(), l.TargetRange.Start}
		}
	}
	slices.SortFunc(places, Place.compare)
	return slices.Compact(places), nil
}

// Definition returns where a symbol is defined.
func (s *Server) Definition(ctx context.Context, at Target) ([]Place, error) {
	if err := s.must("definitionProvider", "find definitions"); err != nil {
		return nil, err
	}
	places, err := s.places(ctx, "textDocument/definition", at.params())
	if err != nil || len(places) != 1 || !s.openSourcesOf(ctx, places[0].Path) {
		return places, err
	}
	return s.places(ctx, "textDocument/definition", at.params())
}

// openSourcesOf opens the files that are named like a C header, where the
// bodies of its functions usually are, and reports whether there were new ones.
func (s *Server) openSourcesOf(ctx context.Context, header string) (opened bool) {
	stem := func(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }
	if !isHeader(header) {
		return false
	}
	for path := range s.stamps {
		if stem(path) == stem(header) && s.opened[path] == nil && s.handles(path) && s.readable(path) {
			_, err := s.Outline(ctx, path)
			opened = opened || err == nil
		}
	}
	return opened
}

// Implementations returns what implements an interface or one of its methods.
func (s *Server) Implementations(ctx context.Context, at Target) ([]Place, error) {
	if err := s.must("implementationProvider", "find implementations"); err != nil {
		return nil, err
	}
	s.prepareFor(ctx, at.name)
	return s.places(ctx, "textDocument/implementation", at.params())
}

// References returns where a symbol is declared and used.
func (s *Server) References(ctx context.Context, at Target) ([]Place, error) {
	if err := s.must("referencesProvider", "find references"); err != nil {
		return nil, err
	}
	s.prepareFor(ctx, at.name)
	return s.references(ctx, at.Place)
}

func (s *Server) references(ctx context.Context, at Place) ([]Place, error) {
	type scope struct {
		Declaration bool `json:"includeDeclaration"`
	}
	return s.places(ctx, "textDocument/references", struct {
		positionParams
		Scope scope `json:"context"`
	}{at.params(), scope{true}})
}

// Hover returns a symbol's type and documentation.
func (s *Server) Hover(ctx context.Context, at Target) (string, error) {
	if err := s.must("hoverProvider", "describe symbols"); err != nil {
		return "", err
	}
	// A constant's description holds its value.
	definitions, _ := s.Definition(ctx, at) // a keyword has none
	for _, place := range definitions {
		if place.Path != "" && s.files.IsPrivate(place.Path) {
			return "", fault.New(fault.Private, "%s is defined in a private file, so it is not described. The list is the `private` setting.", at.name)
		}
	}
	var hover struct{ Contents oneOrMany[markup] }
	err := s.call(ctx, "textDocument/hover", at.params(), &hover)
	parts := make([]string, len(hover.Contents))
	for i, part := range hover.Contents {
		parts[i] = strings.TrimSpace(string(part))
	}
	return s.withoutPrivate(strings.TrimSpace(strings.Join(parts, "\n\n"))), err
}
