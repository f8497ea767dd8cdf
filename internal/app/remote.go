package app

import (
	"bytes"
	"context"
	"os"

	"tend/internal/client/remote"
	"tend/internal/client/web"
	"tend/internal/model/connect"
	"tend/internal/process/proc"
	"tend/internal/store/artifact"
	"tend/internal/tool"
	"tend/internal/tool/integration"
	"tend/internal/tool/read"
	"tend/internal/tool/search"
)

// secretVariables are kept from every program that tend starts.
func secretVariables() []string { return append(connect.KeyVariables(), web.KeyVariables()...) }

// ProgramEnvironment is for the programs that start outside a tool's call.
func ProgramEnvironment() proc.Environment {
	return proc.NewEnvironment(os.Environ(), secretVariables())
}

// remoteTools returns the tools that reach other machines.
func (p *Project) remoteTools(artifacts *artifact.Store) []*tool.Tool {
	searcher := func() (web.Searcher, error) { return web.NewSearcher(p.settings.WebSearch, os.Getenv) }
	return append(search.Remote(searcher), integration.SSHTools(artifacts)...)
}

// addRemoteSchemes lets read open addresses on other machines.
func (p *Project) addRemoteSchemes() {
	p.Machines = &remote.Machines{Home: p.options.Home}
	p.Schemes[remote.Scheme] = read.Remote
	var pages web.Reader
	for _, scheme := range []string{"http", "https"} {
		p.Schemes[scheme] = func(ctx context.Context, env *tool.Env, address string) (tool.Resource, error) {
			page, err := pages.Open(ctx, env.Net, scheme+"://"+address)
			return tool.Resource{
				Name: page.Name, Selector: page.Selector, MediaType: page.MediaType, Notes: page.Notes,
				Content: bytes.NewReader(page.Content), Size: int64(len(page.Content)),
			}, err
		}
	}
}
