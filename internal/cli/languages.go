package cli

import (
	"tend/internal/dap"
	"tend/internal/files/workspace"
	"tend/internal/lsp"
)

// languages are a project's language servers and its debugger. None runs until a tool proposes it.
type languages struct {
	servers  *lsp.Pool
	debugger *dap.Debugger
}

func (p *project) openLanguages(files *workspace.Workspace) languages {
	return languages{lsp.NewPool(files, p.settings.LSP), dap.New(files.Root, p.settings.Debug)}
}
