package app

import (
	"slices"

	"tend/internal/process/proc"
	"tend/internal/tool"
	"tend/internal/tool/browser"
	"tend/internal/tool/integration"
	"tend/internal/tool/process"
	"tend/internal/tool/read"
	"tend/internal/tool/search"
	"tend/internal/tool/state"
	"tend/internal/tool/write"
)

// registry returns every tool, in the order in which a model is offered them.
func (p *Project) registry(needs state.Needs, runner *proc.Runner) []*tool.Tool {
	return slices.Concat(read.Tools(), search.Tools(), p.remoteTools(needs.Artifacts), write.Tools(), process.Tools(&runner.Jobs, runner.Sandbox), state.Tools(needs),
		integration.LanguageTools(p.languages.servers, p.languages.debugger), browser.Tools(p.browser))
}
