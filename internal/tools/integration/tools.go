// Package integration is the family of tools that work through other programs
// and machines: MCP servers, custom tools, language servers, debuggers and SSH.
package integration

import "tend/internal/tool"

// Tools returns the family.
func Tools() []*tool.Tool {
	var tools []*tool.Tool
	return tool.Family("integration", tools...)
}
