// Package integration is the family of tools that work through other programs
// and machines: MCP servers, custom tools, language servers, debuggers and SSH.
package integration

import (
	"tend/internal/client/dap"
	"tend/internal/client/lsp"
	"tend/internal/tool"
)

// LanguageTools returns the part of the family that works through language servers and debuggers.
func LanguageTools(servers *lsp.Pool, debugger *dap.Debugger) []*tool.Tool {
	return tool.Family("integration", append(languageTools{servers}.tools(), debugTool{debugger}.tool())...)
}
