package app

import (
	"os"
	"path/filepath"

	"tend/internal/client/browser"
	"tend/internal/files/change"
	"tend/internal/files/workspace"
)

// newBrowser returns the project's browser, which does not run until a tool needs it.
func (p *Project) newBrowser(files *workspace.Workspace) *browser.Browser {
	return &browser.Browser{
		Program: os.Getenv("TEND_BROWSER"), Files: files,
		Profiles: filepath.Join(p.folders.Cache, "browser"),
		Saved:    filepath.Join(p.folders.State, "browser", change.Key(files.Root)),
	}
}
