package cli

import (
	"slices"

	"tend/internal/proc"
	"tend/internal/tool"
	"tend/internal/tools/integration"
	"tend/internal/tools/process"
	"tend/internal/tools/read"
	"tend/internal/tools/search"
	"tend/internal/tools/state"
	"tend/internal/tools/write"
)

// registry returns every tool, in the order in which a model is offered them.
func (p *project) registry(needs state.Needs, runner *proc.Runner) []*tool.Tool {
	return slices.Concat(read.Tools(), search.Tools(), p.remoteTools(needs.Artifacts), write.Tools(), process.Tools(&runner.Jobs, runner.Sandbox), state.Tools(needs), integration.Tools(),
		integration.LanguageTools(p.languages.servers, p.languages.debugger), planned())
}

// planned returns the tools whose names are reserved and which are not built yet.
func planned() []*tool.Tool {
	return []*tool.Tool{

		tool.Promised("browser_tab", "browser", tool.Network, "Open, list and close browser tabs."),
		tool.Promised("browser_extract", "browser", tool.Network, "Read a page as Markdown."),
		tool.Promised("browser_screenshot", "browser", tool.Network, "Take a picture of a page."),
		tool.Promised("browser_state", "browser", tool.Network, "Read a page's cookies, storage and console."),
		tool.Promised("browser_action", "browser", tool.Command, "Click, type and navigate in a page."),
	}
}
