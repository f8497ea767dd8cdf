package lsp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"tend/internal/base/fault"
	"tend/internal/base/text"
)

// Address names a symbol in a file as a reader would.
type Address struct {
	Path string
	// Symbol may be qualified, as in Store.Get.
	Symbol string
	// Line counts from 1, and Occurrence among the name's places on it. Both may be 0.
	Line, Occurrence int
}

// Target is a symbol that was found.
type Target struct {
	Place
	name string
}

func inName(r rune) bool {
	return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

func words(s string) []string { return strings.FieldsFunc(s, func(r rune) bool { return !inName(r) }) }

// occurrences returns the offsets at which body has word, not as part of a longer name.
func occurrences(body []byte, word string) []int {
	var offsets []int
	for from := 0; word != ""; {
		i := bytes.Index(body[from:], []byte(word))
		if i < 0 {
			break
		}
		start := from + i
		from = start + len(word)
		before, _ := utf8.DecodeLastRune(body[:start])
		after, _ := utf8.DecodeRune(body[from:])
		// A $ is a sigil in some languages and starts an interpolation in others.
		if (!inName(before) || before == '$') && !inName(after) {
			offsets = append(offsets, start)
		}
	}
	return offsets
}

// Locate finds the one symbol that an address means. It never guesses: several
// places count as one only if the server gives them the same definition.
func (s *Server) Locate(ctx context.Context, at Address) (Target, error) {
	content, err := s.open(at.Path)
	if err != nil {
		return Target{}, err
	}
	candidates, err := content.Candidates(at, s.files.Name(at.Path))
	if err != nil {
		return Target{}, err
	}
	s.settle(ctx)
	parts := words(at.Symbol)
	name := parts[len(parts)-1]
	if at.Line == 0 && at.Occurrence == 0 {
		if declared := s.declarations(ctx, at.Path, parts, candidates); len(declared) > 0 {
			candidates = declared
		}
	}
	if qualified := content.qualified(candidates, at.Symbol, name); len(qualified) > 0 {
		candidates = qualified
	}
	switch {
	case at.Occurrence > len(candidates):
		return Target{}, fault.New(fault.NoMatch, "%s is there only %s. Give a lower occurrence.", name, text.Count(len(candidates), "time"))
	case at.Occurrence > 0:
		candidates = candidates[at.Occurrence-1:][:1]
	}
	candidates, err = s.distinct(ctx, at.Path, candidates)
	if err != nil {
		return Target{}, err
	}
	if len(candidates) > 1 && at.Line > 0 {
		return Target{}, fault.New(fault.Ambiguous, "%s means different things on line %d. Give occurrence: 1 for the first on that line, 2 for the second.", name, at.Line)
	} else if len(candidates) > 1 {
		return Target{}, fault.New(fault.Ambiguous, "%s means different things in %s. Give its line: %s.", name, s.files.Name(at.Path), lineNumbers(candidates))
	}
	return Target{Place{at.Path, candidates[0]}, name}, nil
}

// Candidates returns the places that an address could mean. It needs no server.
func (t *Text) Candidates(at Address, file string) ([]Position, error) {
	parts := words(at.Symbol)
	if len(parts) == 0 {
		return nil, fault.New(fault.Invalid, "this action needs `symbol`: a name as it is written in the file.")
	}
	name := parts[len(parts)-1]
	var everywhere, onLine []Position
	for _, offset := range occurrences(t.Body, name) {
		position := t.position(offset)
		everywhere = append(everywhere, position)
		if at.Line == 0 || position.Line == at.Line-1 {
			onLine = append(onLine, position)
		}
	}
	switch {
	case len(everywhere) == 0:
		return nil, fault.New(fault.NoMatch, "%s does not have the name %s. Check its spelling, or find its file with the symbols action.", file, text.Clip(name, 80))
	case len(onLine) == 0:
		return nil, fault.New(fault.NoMatch, "line %d of %s does not have the name %s. Give one of the lines that do: %s.", at.Line, file, name, lineNumbers(everywhere))
	}
	return onLine, nil
}

// qualified returns the places of name where all of symbol is spelled out.
func (t *Text) qualified(places []Position, symbol, name string) []Position {
	qualifier := []byte(strings.TrimSpace(symbol[:strings.LastIndex(symbol, name)]))
	return slices.DeleteFunc(slices.Clone(places), func(p Position) bool { return !bytes.HasSuffix(t.Body[:t.offset(p)], qualifier) })
}

// declarations returns the places of a name at which the file declares it, in the container that parts name.
func (s *Server) declarations(ctx context.Context, path string, parts []string, places []Position) []Position {
	symbols, _ := s.outline(ctx, path) // without them, every place is a candidate
	var declared []Position
	for _, symbol := range symbols {
		full := words(symbol.Container + " " + symbol.Name)
		if symbol.Local || !slices.Equal(full[max(0, len(full)-len(parts)):], parts) {
			continue
		}
		if i := slices.IndexFunc(places, func(p Position) bool { return p.compare(symbol.Position) >= 0 }); i >= 0 {
			declared = append(declared, places[i])
		}
	}
	return declared
}

// distinct keeps one place for each definition, and drops those in comments and strings.
func (s *Server) distinct(ctx context.Context, path string, places []Position) ([]Position, error) {
	if len(places) == 1 || !s.offers("definitionProvider") {
		return places, nil
	}
	var kept []Position
	seen := map[string]bool{}
	for _, position := range places {
		definitions, err := s.places(ctx, "textDocument/definition", Place{path, position}.params())
		if _, refused := errors.AsType[*refusal](err); err != nil && !refused {
			return nil, err
		}
		if key := fmt.Sprint(definitions); len(definitions) > 0 && !seen[key] {
			seen[key], kept = true, append(kept, position)
		}
	}
	if len(kept) == 0 {
		return places[:1], nil
	}
	return kept, nil
}

func lineNumbers(positions []Position) string {
	const listed = 12
	var numbers []string
	for _, p := range positions {
		numbers = append(numbers, strconv.Itoa(p.Line+1))
	}
	numbers = slices.Compact(numbers)
	if len(numbers) > listed {
		numbers = append(numbers[:listed], "and more")
	}
	return strings.Join(numbers, ", ")
}
