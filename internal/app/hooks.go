package app

import (
	"path/filepath"

	"tend/internal/executor"
	"tend/internal/executor/hook"
)

// loadHooks reads the hooks. It starts nothing.
func (p *Project) loadHooks() *executor.Hooks {
	hooks := &executor.Hooks{}
	for _, file := range p.hookFiles() {
		found, err := hook.Parse(file.Path, file.Content)
		if err != nil {
			p.Notify("Hooks were left out: " + err.Error() + ".")
		}
		for _, h := range found {
			if filepath.Dir(file.Path) != filepath.Clean(p.folders.Config) {
				h.Check = p.checkTrustedScripts
			}
			hooks.List = append(hooks.List, h)
		}
	}
	return hooks
}
