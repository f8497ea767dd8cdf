// Package write is the family of tools that propose changes to files. Each
// works on a draft, and returns what the draft would change.
package write

import "tend/internal/tool"

// Tools returns the family.
func Tools() []*tool.Tool {
	return tool.Family("write",
		writeTool(),
		editTool(),
		replaceTool(),
		editLinesTool(),
		patchTool(),
		moveTool(),
		copyTool(),
		renameTool(),
		mkdirTool(),
		deleteTool(),
	)
}
