// Package read is the family of tools that show files and folders.
package read

import "tend/internal/tool"

// Tools returns the family.
func Tools() []*tool.Tool {
	return tool.Family("read",
		readTool(),
		lsTool(),
		statTool(),
	)
}
