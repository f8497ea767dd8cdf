package write

import (
	"context"
	"math"
	"path/filepath"

	"tend/internal/base/text"
	"tend/internal/files/workspace"
	"tend/internal/search"
	grep "tend/internal/tool/search"
)

// matchingFiles returns the files in which grep finds the pattern, and notes what was not searched.
func (p *proposal) matchingFiles(ctx context.Context, in replaceInput) ([]string, error) {
	top, err := p.env.Files.Existing(in.Path, workspace.Read)
	if err != nil {
		return nil, err
	}
	scope := search.Scope{Path: top.Abs, Project: p.env.Files.Root, Glob: in.Glob}
	var paths []string
	seen := map[string]bool{}
	query := search.Query{
		Pattern: in.Pattern, Literal: in.Literal, IgnoreCase: in.IgnoreCase, Documents: grep.Documents(p.env), PerFile: true,
		Withhold: func(folder, name string) bool { return seen[folder+name] || p.env.Files.IsPrivate(folder+name) },
	}
	// A page holds only so much text, so each further search leaves out the files that are known.
	for {
		found, err := search.Grep(ctx, scope, query, search.Page{Limit: math.MaxInt32})
		if err != nil {
			return nil, err
		}
		known := len(paths)
		if known == 0 {
			p.noteSkipped(found)
		}
		for _, m := range found.Matches {
			if abs := filepath.Join(found.Dir, m.Path); !seen[abs] {
				seen[abs] = true
				paths = append(paths, abs)
			}
		}
		if added := len(paths) - known; added == 0 || added >= found.Files {
			return paths, nil
		}
	}
}

func (p *proposal) noteSkipped(found *search.GrepResult) {
	list := func(what string, paths []string) {
		names := make([]string, len(paths))
		for i, path := range paths {
			names[i] = p.name(filepath.Join(found.Dir, path))
		}
		p.noteAll("not searched, "+what, names)
	}
	skipped := found.Skipped
	var unreadable []string
	for _, failure := range skipped.Unreadable {
		unreadable = append(unreadable, failure.Path)
	}
	list("being unreadable", unreadable)
	list("being links", skipped.Links)
	list("as the glob has another letter case", skipped.OtherCase)
	list("for non-ASCII text, being not UTF-8", skipped.NotUTF8)
	if skipped.Withheld > 0 {
		p.note("not searched: %s", text.Count(skipped.Withheld, "private file"))
	}
	if found.Total == 0 && skipped.Ignored > 0 {
		p.note("not searched unless given as path: %s", text.Count(skipped.Ignored, "ignored path"))
	}
}
