package app

import (
	"context"
	"fmt"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/client/mcpclient"
)

var mcpCommand = Command{Name: "mcp", Usage: "[[ACTION] SERVER]", Summary: "show MCP servers and tools; reconnect, login", Run: manageServers}

func manageServers(ctx context.Context, c *Conversation, argument string) (Reply, error) {
	p := c.project
	if argument == "" {
		return p.serverStates(ctx)
	}
	verb, name, _ := strings.Cut(argument, " ")
	if verb != "reconnect" && verb != "login" {
		name = argument
	}
	if name == "" {
		return nil, fault.New(fault.Invalid, "/mcp %s takes a server's name. /mcp lists them.", verb)
	}
	server, err := p.Server(strings.TrimSpace(name))
	if err != nil {
		return nil, err
	}
	switch verb {
	case "login":
		_, err := server.Login(ctx, func(page string) { p.Notify("To sign in, open this page in a browser on this machine:\n" + page) })
		if err != nil {
			return nil, err
		}
		server.Disconnect()
	case "reconnect":
		server.Disconnect()
	}
	return serverTools(ctx, server)
}

func (p *Project) serverStates(ctx context.Context) (Reply, error) {
	checks, err := p.CheckServers(ctx)
	if err != nil {
		return nil, err
	}
	lines := make([]string, len(checks))
	for i, check := range checks {
		lines[i] = fmt.Sprintf("%s (%s): %s", check.Name, check.State, text.Visible(check.Detail))
	}
	return Text(p.Secrets.Text(strings.Join(lines, "\n"))), nil
}

func serverTools(ctx context.Context, server *mcpclient.Server) (Reply, error) {
	tools, err := server.Tools(ctx)
	if err != nil {
		return nil, err
	}
	lines := []string{fmt.Sprintf("Connected to %s, which has %s.", server, text.Count(len(tools), "tool"))}
	for _, t := range tools {
		lines = append(lines, "  "+text.VisibleLine(text.Clip(text.OneLine(t.Name+"  "+t.Description), 120)))
	}
	return Text(strings.Join(lines, "\n")), nil
}
