package search

import (
	"sync"

	engine "tend/internal/search"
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
