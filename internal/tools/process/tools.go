// Package process is the family of tools that propose commands.
package process

import "tend/internal/tool"

// Tools returns the family.
func Tools() []*tool.Tool {
	return tool.Family("process",
		bashTool(),
	)
}
