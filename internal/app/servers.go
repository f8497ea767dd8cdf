package app

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"tend/internal/base/fault"
	"tend/internal/client/mcpclient"
	"tend/internal/config"
	"tend/internal/process/proc"
	"tend/internal/process/sandbox"
	"tend/internal/tool"
	"tend/internal/tool/integration"
)

// withForeignTools adds the custom tools and the MCP servers to the built-in tools. It starts nothing.
func (p *Project) withForeignTools(builtIn []*tool.Tool, root string) []*tool.Tool {
	tools := slices.Concat(builtIn, integration.Custom(root, p.sources, builtIn))
	for _, server := range p.servers {
		tools = append(tools, integration.ServerTool(server))
	}
	return tools
}

// configuredServers returns an editor's servers, a trusted project's and the user's. Of two with one name, the first wins.
func (p *Project) configuredServers(root string) []*mcpclient.Server {
	var entries []config.Server
	for _, given := range p.options.Servers {
		given.Source = editorSettings{config.Own(p.folders.Config)}
		entries = append(entries, given)
	}
	for _, source := range p.serverSources() {
		listed, err := config.LoadServers(source)
		if err != nil {
			p.leaveOut("MCP servers were left out: " + err.Error())
		}
		for _, entry := range listed {
			entry.Disabled = entry.Disabled || p.shared.disables(entry)
			entries = append(entries, entry.Resolve(root, p.options.Home, os.LookupEnv))
		}
	}
	options := mcpclient.Options{Root: root, Version: p.options.Version, Logins: filepath.Join(p.folders.State, "mcp-logins"), Permit: p.permitServer, Start: p.startServer}
	var servers []*mcpclient.Server
	taken := map[string]config.Server{}
	for _, entry := range entries {
		key := mcpclient.Key(entry.Name)
		if first, found := taken[key]; !found {
			taken[key] = entry
			if !entry.Disabled {
				servers = append(servers, mcpclient.New(entry, options))
			}
		} else if first.Name != entry.Name {
			p.leaveOut("The MCP server " + entry.Name + " was left out, as its tools would be named like those of " + first.Name + ". Rename one.")
		}
	}
	return servers
}

// permitServer applies the mode and the rules. Nobody is asked, as the user configured the server.
func (p *Project) permitServer(server *mcpclient.Server, running bool) error {
	gates := p.Conversation().Executor.Policy
	mode := gates.Mode()
	starts := !running && server.Config.Type == config.Stdio
	host, port := server.Host()
	switch err := gates.ForbidsServer(integration.ServerTool(server), host, port); {
	case err != nil:
		return err
	case mode.Organize:
		return fault.New(fault.NotAllowed, "the organize profile uses no MCP servers. Tell the user.")
	case starts && mode.Plan:
		return fault.New(fault.NotAllowed, "plan mode starts no programs, and %s is one. Only the user can leave plan mode.", server)
	case starts && p.DryRun:
		return proc.Preview{What: server.String()}
	case starts:
		return p.Runner.Sandbox.Refusal()
	}
	return nil
}

func (p *Project) startServer(spec proc.Spec) (*proc.Process, error) {
	spec.Confined = p.Runner.Sandbox.Mode() == sandbox.On
	return p.Runner.Start(spec)
}

// DiscoverTools returns the tools, with the servers' and their real health.
func (p *Project) DiscoverTools(ctx context.Context, onlyExecutable bool) (*tool.Toolset, error) {
	toolset := p.Conversation().Executor.Toolset
	toolset.Discover(ctx, func(group *tool.Tool) error {
		if onlyExecutable {
			return toolset.Admit(group)
		}
		return nil
	})
	return toolset, ctx.Err()
}

// noteBrokenTools tells the person of the tools that they set up and a model will not be offered.
func (p *Project) noteBrokenTools() {
	e := p.Conversation().Executor
	for _, t := range e.Toolset.All() {
		if t.Source == "builtin" || e.Policy.Gate(t) != nil {
			continue
		}
		if err := t.Ready(); err != nil {
			p.Notify(err.Error())
		}
	}
}

func (p *Project) closeServers() {
	mcpclient.Each(p.servers, (*mcpclient.Server).Close)
}

// editorSettings is the source of the servers that an editor passes, so that an error sends nobody to mcp.json.
type editorSettings struct{ config.Own }

func (editorSettings) Path(string) string { return "the editor's settings" }

// Server returns the MCP server with this name.
func (p *Project) Server(name string) (*mcpclient.Server, error) {
	return integration.FindServer(p.servers, name)
}
