// Package ast searches code by its syntax, through the ast-grep program.
//
// The files are chosen here and named to ast-grep one by one. So the ignore
// rules are those of every other search, and a withheld file is never opened.
package ast

import (
	"cmp"
	"context"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/volume"
	"tend/internal/process/proc"
	"tend/internal/search"
)

// Program is the name of the executable.
const Program = "ast-grep"

const (
	// MaxFileBytes keeps generated files out: ast-grep repeats a whole line for each match in it.
	MaxFileBytes    = 2 << 20
	maxPatternBytes = 4096
)

// Query says what to look for.
type Query struct {
	// Pattern is code in which $A stands for one node and $$$A for any number.
	Pattern string
	// Selector, if set, is the kind of the node in Pattern to look for; the rest is only context.
	Selector string
	// Language, if empty, is that of each source file.
	Language string
	// Withhold may be nil.
	Withhold search.Withhold
}

// Match is a piece of code that fits. Long texts are cut.
type Match struct {
	Path                  string // relative to Result.Dir, with "/"
	Line, Column, EndLine int    // from 1
	Text                  string
	Captures              map[string]string
	size                  int
}

// Result is a page of matches, in the order of their paths and places.
type Result struct {
	Dir      string
	Matches  []Match
	Total    int
	Skipped  search.Skipped
	TooLarge int // files over MaxFileBytes
	// OtherKinds counts the files whose names tell of no language, or of another than the query's.
	OtherKinds int
	// DataLanguages are those whose files were left out, as there was code to search.
	DataLanguages []string
	// Unparsed lists the languages in scope in which the pattern is not valid.
	Unparsed []string
}

// Search finds the code in scope that fits the pattern.
func Search(ctx context.Context, programs proc.Guard, scope search.Scope, query Query, page search.Page) (*Result, error) {
	if len(query.Pattern)+len(query.Selector) > maxPatternBytes || strings.ContainsRune(query.Pattern+query.Selector, 0) {
		return nil, fault.New(fault.Invalid, "the pattern has a NUL character or is longer than %d bytes. Search for a smaller piece of code.", maxPatternBytes)
	}
	query.Language = strings.TrimSpace(query.Language)
	found, err := search.Find(ctx, scope, search.Page{Limit: math.MaxInt})
	if err != nil {
		return nil, err
	}
	s := &searcher{Result: Result{Dir: found.Dir, Skipped: found.Skipped}, programs: programs, query: query, page: page}
	languages, err := s.languagesOf(found.Paths, !volume.IsFolder(scope.Path))
	if err != nil {
		return nil, err
	}
	files := s.sources(found.Paths, languages)
	for _, language := range slices.Sorted(maps.Keys(files)) {
		if err := s.searchLanguage(ctx, language, files[language]); err != nil {
			return nil, err
		}
	}
	if s.Total == 0 && len(files) > 0 && len(s.Unparsed) == len(files) {
		return nil, fault.New(fault.Invalid, "the pattern is not one complete piece of %s, or has no node of the selector's kind. "+
			"Write valid code with $A for a node and $$$ for several; put a fragment in its context and name its kind as selector.", strings.Join(s.Unparsed, " or "))
	}
	s.trim()
	s.Matches = s.Matches[min(page.Offset, len(s.Matches)):]
	return &s.Result, nil
}

type searcher struct {
	Result
	programs proc.Guard
	query    Query
	page     search.Page
}

func (s *searcher) searchLanguage(ctx context.Context, language string, files sources) error {
	before := s.Total
	doubtful := false
	for _, form := range forms(language, s.query) {
		for batch, err := range s.batches(files) {
			if err != nil {
				return err
			}
			verdict, err := run(ctx, s.programs, language, form, batch, s.add)
			if err != nil {
				return err
			}
			doubtful = doubtful || verdict.doubtful
			if verdict.refused {
				break
			}
		}
	}
	if doubtful && s.Total == before {
		s.Unparsed = append(s.Unparsed, language)
	}
	return nil
}

func (s *searcher) add(m Match) {
	if rel, err := filepath.Rel(s.Dir, m.Path); err == nil {
		m.Path = filepath.ToSlash(rel)
	}
	s.Total++
	s.Matches = append(s.Matches, m)
	if len(s.Matches)/2-s.page.Limit > s.page.Offset {
		s.trim()
	}
}

// trim sorts the matches and drops those after the page.
func (s *searcher) trim() {
	slices.SortFunc(s.Matches, func(a, b Match) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), a.Line-b.Line, a.Column-b.Column, b.size-a.size)
	})
	if len(s.Matches)-s.page.Limit > s.page.Offset {
		s.Matches = s.Matches[:s.page.Offset+s.page.Limit]
	}
}
