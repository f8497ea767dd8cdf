package lsp

import (
	"cmp"
	"context"
	"slices"
)

// Symbol is something that a file declares.
type Symbol struct {
	Place
	Name, Kind, Detail string
	// Container names what it is declared in, and Depth counts those.
	Container string
	Depth     int
	// Extent is all of its declaration.
	Extent Range
	// Local is set for a function's own variables.
	Local bool
}

// wireSymbol is a DocumentSymbol or a SymbolInformation.
type wireSymbol struct {
	Name, Detail, ContainerName string
	Kind                        int
	Range, SelectionRange       Range
	Location                    *location
	Children                    []wireSymbol
}

func kindName(kind int) string {
	names := [...]string{
		"symbol", "file", "module", "namespace", "package", "class", "method", "property", "field", "constructor", "enum", "interface", "function", "variable",
		"constant", "string", "number", "boolean", "array", "object", "key", "null", "member", "struct", "event", "operator", "type parameter",
	}
	if kind < 0 || kind >= len(names) {
		kind = 0
	}
	return names[kind]
}

// flatten lists symbols in the order of their files, each before those that it holds.
func flatten(found []wireSymbol, parent Symbol) []Symbol {
	var all []Symbol
	for _, w := range found {
		symbol := Symbol{
			Place: Place{parent.Path, w.SelectionRange.Start}, Name: w.Name, Kind: kindName(w.Kind), Detail: w.Detail,
			Container: cmp.Or(w.ContainerName, parent.Name), Depth: parent.Depth + 1, Extent: w.Range,
		}
		if w.Location != nil {
			symbol.Place, symbol.Extent = Place{w.Location.URI.path(), w.Location.Range.Start}, w.Location.Range
		}
		inFunction := slices.Contains([]string{"function", "method", "constructor"}, parent.Kind)
		symbol.Local = parent.Local || inFunction && (symbol.Kind == "variable" || symbol.Kind == "constant" || symbol.Kind == "property")
		all = append(append(all, symbol), flatten(w.Children, symbol)...)
	}
	slices.SortStableFunc(all, func(a, b Symbol) int { return a.compare(b.Place) })
	return all
}

// Outline returns what a file declares.
func (s *Server) Outline(ctx context.Context, path string) ([]Symbol, error) {
	if _, err := s.open(path); err != nil {
		return nil, err
	}
	return s.outline(ctx, path)
}

func (s *Server) outline(ctx context.Context, path string) ([]Symbol, error) {
	if err := s.must("documentSymbolProvider", "list a file's symbols"); err != nil {
		return nil, err
	}
	var found []wireSymbol
	err := s.call(ctx, "textDocument/documentSymbol", about(path), &found)
	symbols := flatten(found, Symbol{Place: Place{Path: path}, Depth: -1})
	for i := range symbols {
		symbols[i].Detail = s.withoutSecrets(symbols[i].Detail)
	}
	return symbols, err
}

// Search returns the project's symbols whose names are like query. Some servers
// know no project until a file of it is open, so it takes one.
func (s *Server) Search(ctx context.Context, query, anyFile string) ([]Symbol, error) {
	if err := s.must("workspaceSymbolProvider", "search for symbols"); err != nil {
		return nil, err
	}
	_, _ = s.Outline(ctx, anyFile) // the search may work without it
	s.prepareFor(ctx, query)
	var found []wireSymbol
	err := s.call(ctx, "workspace/symbol", struct {
		Query string `json:"query"`
	}{query}, &found)
	return flatten(found, Symbol{Depth: -1}), err
}
