// Package state is the family of tools that change only what the agent itself knows.
package state

import "tend/internal/tool"

// Tools returns the family.
func Tools() []*tool.Tool {
	return tool.Family("state",
		loadTool(),
	)
}
