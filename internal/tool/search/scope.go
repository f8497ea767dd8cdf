package search

import (
	"context"
	"path/filepath"
	"strings"
	"sync"

	"tend/internal/base/text"
	"tend/internal/files/workspace"
	engine "tend/internal/search"
	"tend/internal/tool"
)

// scope is the files that a call covers.
type scope struct {
	engine.Scope
	// path is what is searched, which has passed the rules.
	path workspace.Path
	// globStart says where a glob with folders starts, if that is not the project root.
	globStart []string
}

func scopeOf(env *tool.Env, path workspace.Path, access workspace.Access, glob string, noIgnore bool) (scope, error) {
	s := scope{Scope: engine.Scope{Path: path.Abs, Project: env.Files.Root, Glob: glob, NoIgnore: noIgnore}, path: path}
	if !path.Info.IsDir() {
		return s, path.MustBeFile()
	}
	if s.Path != s.Project && strings.Contains(strings.TrimPrefix(glob, "**/"), "/") {
		s.globStart = []string{"a glob with / starts from " + text.VisibleLine(path.Name)}
	}
	// A walk enters neither a link nor .git, so one that the glob names is taken as the path.
	if folder, rest := s.SplitGlob(); folder != "" {
		typed := filepath.Join(path.Abs, folder)
		named, err := env.Files.Existing(typed, access)
		if err == nil && named.Info.IsDir() && (named.Abs != typed || strings.Contains("/"+folder, "/.git/")) {
			s.path = named
			s.Path = named.Abs
			s.Glob = rest
		}
	}
	return s, nil
}

// globNotes keeps a glob that fits no file from passing for a search that found nothing.
func (s scope) globNotes(ctx context.Context, total int) []string {
	if total > 0 || s.Glob == "" {
		return nil
	}
	if kept, err := engine.Find(ctx, s.Scope, engine.Page{}); err != nil || kept.Total > 0 {
		return nil
	}
	return append([]string{"the glob fits no file"}, s.globStart...)
}

// withhold returns a test, for any goroutine, of whether a file below a
// permitted path must stay unread. A view checks the files of one folder much
// faster than one by one, but cannot be shared, hence the pool.
func withhold(env *tool.Env, permitted workspace.Path) engine.Withhold {
	views := sync.Pool{New: func() any { return env.Files.View(permitted.Abs) }}
	return func(folder, name string) bool {
		view := views.Get().(*workspace.View)
		defer views.Put(view)
		return view.Withholds(folder, name)
	}
}
