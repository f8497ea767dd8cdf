package search

import (
	"context"
	"strings"
	"sync"

	engine "tend/internal/search"
	"tend/internal/text"
	"tend/internal/tool"
	"tend/internal/workspace"
)

func scopeOf(env *tool.Env, path workspace.Path, glob string, noIgnore bool) (engine.Scope, error) {
	scope := engine.Scope{Path: path.Abs, Project: env.Files.Root, Glob: glob, NoIgnore: noIgnore}
	if path.Info.IsDir() {
		return scope, nil
	}
	return scope, path.MustBeFile()
}

// globNotes keeps a glob that fits no file from passing for a search that found nothing.
func globNotes(ctx context.Context, env *tool.Env, scope engine.Scope, total int) []string {
	if total > 0 || scope.Glob == "" {
		return nil
	}
	if kept, err := engine.Find(ctx, scope, engine.Page{}); err != nil || kept.Total > 0 {
		return nil
	}
	return append([]string{"the glob fits no file"}, globStart(env, scope)...)
}

// globStart says where a glob with folders starts, if that is not the project root.
func globStart(env *tool.Env, scope engine.Scope) []string {
	if scope.Path == scope.Project || !strings.Contains(strings.TrimPrefix(scope.Glob, "**/"), "/") {
		return nil
	}
	return []string{"a glob with / starts from " + text.VisibleLine(env.Files.Name(scope.Path))}
}

// withhold returns a test, for any goroutine, of whether a file below a
// permitted path must stay unread. A view checks the files of one folder much
// faster than one by one, but cannot be shared, hence the pool.
func withhold(env *tool.Env, permitted workspace.Path) func(abs string) bool {
	views := sync.Pool{New: func() any { return env.Files.View(permitted.Abs) }}
	return func(abs string) bool {
		view := views.Get().(*workspace.View)
		defer views.Put(view)
		return view.Check(abs, workspace.Read) != nil
	}
}
