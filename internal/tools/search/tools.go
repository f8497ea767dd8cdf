// Package search is the family of tools that look through a project: by name,
// by content, by syntax and by history.
package search

import "tend/internal/tool"

// Tools returns the family.
func Tools() []*tool.Tool {
	return tool.Family("search",
		findTool(),
		grepTool(),
		astSearchTool(),
		gitHistoryTool(),
	)
}
