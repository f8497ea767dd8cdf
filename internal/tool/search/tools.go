// Package search is the family of tools that look through a project: by name,
// by content, by syntax and by history; and through GitHub and the web.
package search

import (
	"tend/internal/client/web"
	"tend/internal/tool"
)

// Tools returns the family.
func Tools() []*tool.Tool {
	return tool.Family("search",
		findTool(),
		grepTool(),
		astSearchTool(),
		gitHistoryTool(),
	)
}

// Remote returns the tools of the family that search elsewhere.
func Remote(searcher func() (web.Searcher, error)) []*tool.Tool {
	return tool.Family("search",
		githubTool(),
		webSearchTool(searcher),
	)
}
