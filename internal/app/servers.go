package cli

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"tend/internal/base/fault"
	"tend/internal/client/mcpclient"
	"tend/internal/config"
	"tend/internal/executor/event"
	"tend/internal/process/proc"
	"tend/internal/process/sandbox"
	"tend/internal/tool"
	"tend/internal/tool/integration"
)

// withForeignTools adds the custom tools and the MCP servers to the built-in tools. It starts nothing.
func (p *project) withForeignTools(builtIn []*tool.Tool, root string) []*tool.Tool {
	tools := slices.Concat(builtIn, integration.Custom(root, p.sources, builtIn))
	if p.Executor == nil { // a new conversation keeps the servers that it has
		p.servers = p.configuredServers(root)
	}
	for _, server := range p.servers {
		tools = append(tools, integration.ServerTool(server))
	}
	return tools
}

// configuredServers returns an editor's servers, a trusted project's and the user's. Of two with one name, the first wins.
func (p *project) configuredServers(root string) []*mcpclient.Server {
	var entries []config.Server
	for _, given := range p.in.servers {
		given.Source = editorSettings{config.Own(p.folders.Config)}
		entries = append(entries, given)
	}
	for _, source := range p.sources {
		listed, err := config.LoadServers(source)
		if err != nil {
			p.printer.Emit(event.Notice{Text: "MCP servers were left out: " + err.Error()})
		}
		for _, entry := range listed {
			entries = append(entries, entry.Resolve(root, p.in.home, os.LookupEnv))
		}
	}
	options := mcpclient.Options{Root: root, Version: version(), Logins: filepath.Join(p.folders.State, "mcp-logins"), Permit: p.permitServer, Start: p.startServer}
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
			p.printer.Emit(event.Notice{Text: "The MCP server " + entry.Name + " was left out, as its tools would be named like those of " + first.Name + ". Rename one."})
		}
	}
	return servers
}

// permitServer applies the mode and the rules. Nobody is asked, as the user configured the server.
func (p *project) permitServer(server *mcpclient.Server, running bool) error {
	mode, starts := p.Policy.Mode(), !running && server.Config.Type == config.Stdio
	host, port := server.Host()
	switch err := p.Policy.ForbidsServer(integration.ServerTool(server), host, port); {
	case err != nil:
		return err
	case mode.Organize:
		return fault.New(fault.NotAllowed, "the organize profile uses no MCP servers. Tell the user.")
	case starts && mode.Plan:
		return fault.New(fault.NotAllowed, "plan mode starts no programs, and %s is one. Only the user can leave plan mode.", server)
	case starts:
		return p.Runner.Sandbox.Refusal()
	}
	return nil
}

func (p *project) startServer(spec proc.Spec) (*proc.Process, error) {
	spec.Confined = p.Runner.Sandbox.Mode() == sandbox.On
	return p.Runner.Start(spec)
}

// discoverTools lets a listing show the servers' tools and their real health.
func (p *project) discoverTools(ctx context.Context, onlyExecutable bool) error {
	ctx, stop := interruptible(ctx)
	defer stop()
	p.Toolset.Discover(ctx, func(group *tool.Tool) error {
		if onlyExecutable {
			return p.Toolset.Admit(group)
		}
		return nil
	})
	return ctx.Err()
}

// noteBrokenTools tells the person of the tools that they set up and a model will not be offered.
func (p *project) noteBrokenTools() {
	for _, t := range p.Toolset.All() {
		if t.Source == "builtin" || p.Policy.Gate(t) != nil {
			continue
		}
		if err := t.Ready(); err != nil {
			p.notify(err.Error())
		}
	}
}

func (p *project) closeServers() {
	mcpclient.Each(p.servers, (*mcpclient.Server).Close)
}
