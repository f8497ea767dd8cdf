package app

import (
	"tend/internal/client/dap"
	"tend/internal/client/lsp"
	"tend/internal/files/workspace"
)

// languages are a project's language servers and its debugger. None runs until a tool proposes it.
type languages struct {
	servers  *lsp.Pool
	debugger *dap.Debugger
}

func (p *Project) openLanguages(files *workspace.Workspace) languages {
	return languages{lsp.NewPool(files, p.settings.LSP), dap.New(files.Root, p.settings.Debug)}
}
