package app

import (
	"slices"

	"tend/internal/config"
	"tend/internal/store/trust"
)

// sharedSetup is what a project has for other agents. It is empty unless that is trusted.
type sharedSetup struct {
	content  *trust.Content
	settings []config.ClaudeSettings
}

func (p *Project) addSharedSetup(content *trust.Content) {
	settings, problems := config.LoadClaudeSettings(content)
	for _, problem := range problems {
		p.leaveOut("Settings were left out: " + problem.Error())
	}
	p.shared = sharedSetup{content, settings}
	for _, file := range settings {
		permissions := content.Permissions(file)
		p.settings.Rules = p.settings.Rules.Plus(permissions.Rules)
		p.settings.Private = slices.Concat(p.settings.Private, permissions.Private)
		p.ruleSources = append(p.ruleSources, ruleSource{file.Path, permissions.Rules})
	}
}

// serverSources returns a trusted project's, then the user's.
func (p *Project) serverSources() []config.Source {
	if p.shared.content == nil {
		return p.sources
	}
	return slices.Insert(slices.Clone(p.sources), len(p.sources)-1, p.shared.content.Servers())
}

func (s sharedSetup) disables(server config.Server) bool {
	_, isShared := server.Source.(config.SharedServers)
	return isShared && slices.ContainsFunc(s.settings, func(file config.ClaudeSettings) bool {
		return slices.Contains(file.DisabledServers, server.Name)
	})
}

func (s sharedSetup) hookFiles() []config.HookFile {
	var files []config.HookFile
	for _, file := range s.settings {
		if file.DisableAllHooks {
			return nil
		}
		files = append(files, file.HookFile)
	}
	return files
}

// leaveOut tells of something that is not used, and keeps that for the inventory. It is for while the project opens.
func (p *Project) leaveOut(notice string) {
	p.leftOut = append(p.leftOut, notice)
	p.Notify(notice)
}
