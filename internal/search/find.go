package search

import (
	"context"
	"strings"

	"tend/internal/search/walk"
)

// FindResult is a page of files.
type FindResult struct {
	Dir     string   // Scope.Path, or its folder if it is a file
	Paths   []string // relative to Dir, with "/"
	Total   int
	Skipped Skipped
}

// Find lists the regular files in scope.
func Find(ctx context.Context, scope Scope, page Page) (*FindResult, error) {
	t, err := scope.check()
	if err != nil {
		return nil, err
	}
	type finder struct {
		first smallest[string]
		total int
	}
	first := smallest[string]{n: page.end(), compare: strings.Compare}
	var finders []*finder
	skipped, err := t.visit(ctx, func() walk.Visitor {
		f := &finder{first: first}
		finders = append(finders, f)
		return func(e walk.Entry) error {
			f.total++
			f.first.add(e.Path())
			return nil
		}
	})
	if err != nil {
		return nil, err
	}
	result := &FindResult{Dir: t.dir, Skipped: skipped}
	for _, f := range finders {
		result.Total += f.total
		first.items = append(first.items, f.first.items...)
	}
	paths := first.sorted()
	result.Paths = paths[min(page.Offset, len(paths)):]
	return result, nil
}
