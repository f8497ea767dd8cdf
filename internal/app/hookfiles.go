package app

import (
	"slices"

	"tend/internal/config"
)

// hookFiles returns the user's file of hooks, then the project's as they were trusted. A broken one is a notice.
func (p *Project) hookFiles() []config.HookFile { return p.readHookFiles(p.Notify) }

func (p *Project) readHookFiles(notify func(string)) []config.HookFile {
	var files []config.HookFile
	for _, source := range slices.Backward(p.sources) {
		content, err := config.ReadJSON(source, config.HooksFile)
		if err != nil {
			notify("Hooks were left out: " + err.Error())
		} else if content != nil {
			files = append(files, config.HookFile{Path: source.Path(config.HooksFile), Content: content})
		}
	}
	return append(files, p.shared.hookFiles()...)
}

// checkTrustedScripts fails once a trusted file, or a script that one names, has changed.
func (p *Project) checkTrustedScripts() error {
	for _, source := range p.serverSources() {
		if err := source.Unchanged(); err != nil {
			return err
		}
	}
	return nil
}
