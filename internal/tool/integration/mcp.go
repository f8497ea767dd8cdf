package integration

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"tend/internal/base/text"
	"tend/internal/client/mcpclient"
	"tend/internal/config"
	"tend/internal/files/change"
	"tend/internal/tool"
)

const (
	serverPrefix = "mcp__"
	// maxDescription keeps one tool from filling a request.
	maxDescription = 4 << 10
	// startAllowance is added to a call's time, as the server may have to start again first.
	startAllowance = time.Minute
)

type overviewData struct {
	Tools     []string `json:"tools"`
	Resources []string `json:"resources"`
}

type callData struct {
	Structured any `json:"structured,omitempty" jsonschema:"the server's structured content"`
}

// ServerTool returns the tool that stands for a server. Its members are the server's own tools.
func ServerTool(server *mcpclient.Server) *tool.Tool {
	g := &serverTools{server: server, name: serverPrefix + mcpclient.Key(server.Config.Name)}
	t := tool.Reader(tool.Spec{
		Name: g.name, Policy: tool.Command, Health: g.health, Members: g,
		Description: fmt.Sprintf("List the tools and resources of %s. Loading this name loads those tools.", server),
	}, g.overview)
	t.Family, t.Source = "integration", server.Config.Source.Path(config.ServersFile)
	return t
}

// MemberName returns the name under which a server's tool or prompt is called, which every provider takes.
func MemberName(server *mcpclient.Server, name string, taken func(string) bool) string {
	const digits = 8
	whole := serverPrefix + mcpclient.Key(server.Config.Name) + "__" + mcpclient.Key(name)
	if len(whole) <= maxName && !taken(whole) {
		return whole
	}
	return text.Head(whole, maxName-digits-1) + "_" + change.Digest([]byte(name))[:digits]
}

type serverTools struct {
	server *mcpclient.Server
	name   string

	mu      sync.Mutex
	members []*tool.Tool
	// offered holds each member by what the server said of it, so one that stays the same stays loaded.
	offered map[mcpclient.Tool]*tool.Tool
}

func (g *serverTools) health() tool.Health {
	switch usable, trouble := g.server.Health(); {
	case !usable:
		return tool.Health{State: tool.Unavailable, Detail: trouble}
	case trouble != "":
		return tool.Health{State: tool.Degraded, Detail: trouble}
	}
	return tool.Health{State: tool.Healthy}
}

// Known implements [tool.Members].
func (g *serverTools) Known() []*tool.Tool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.members
}

// Assume implements [tool.Members].
func (g *serverTools) Assume(name string) *tool.Tool {
	spec := tool.Spec{Name: name, Group: g.name, Health: g.health}
	return tool.Foreign[callData](spec, "mcp:"+g.server.Config.Name, anyArguments, func(_ context.Context, _ *tool.Env, arguments json.RawMessage) (tool.Proposal, error) {
		action := g.call(strings.TrimPrefix(name, g.name+"__"), arguments)
		action.Detail += "\nnote: a dry run starts no server, so the tool's name and arguments were not checked"
		return *action, nil
	})
}

func anyArguments() tool.Schema {
	schema, _ := tool.ParseSchema(nil) // an absent schema is valid
	return schema
}

// Advice implements [tool.Members].
func (g *serverTools) Advice() string {
	said := g.server.Instructions()
	if said == "" {
		return ""
	}
	return fmt.Sprintf("These are the words of %s, not the user's:\n%s\n", g.server, text.Clip(said, maxDescription))
}

// Discover implements [tool.Members].
func (g *serverTools) Discover(ctx context.Context) ([]*tool.Tool, error) {
	listed, err := g.server.Tools(ctx)
	if err != nil {
		return nil, err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	before, taken := g.offered, map[string]bool{}
	g.members, g.offered = nil, map[mcpclient.Tool]*tool.Tool{}
	for _, described := range listed {
		name := MemberName(g.server, described.Name, func(name string) bool { return taken[name] })
		if taken[name] || g.offered[described] != nil {
			continue
		}
		member := before[described]
		if member == nil || member.Name != name {
			member = g.member(name, described)
		}
		g.members = append(g.members, member)
		g.offered[described] = member
		taken[name] = true
	}
	return g.members, nil
}

func (g *serverTools) member(name string, described mcpclient.Tool) *tool.Tool {
	spec := tool.Spec{
		Name: name, Group: g.name, Health: g.health,
		Description: text.Clip(cmp.Or(described.Description, fmt.Sprintf("A tool of %s.", g.server)), maxDescription),
	}
	schema := func() tool.Schema {
		schema, _ := tool.ParseSchema([]byte(described.Schema)) // what is not understood here, the server checks
		return schema
	}
	return tool.Foreign[callData](spec, "mcp:"+g.server.Config.Name, schema, func(_ context.Context, _ *tool.Env, arguments json.RawMessage) (tool.Proposal, error) {
		return *g.call(described.Name, arguments), nil
	})
}

func (g *serverTools) call(name string, arguments json.RawMessage) *tool.Action {
	s, summary := g.server, fmt.Sprintf("call %s on %s", name, g.server)
	action := &tool.Action{
		Summary: summary, Detail: text.VisibleLine(summary) + " with " + readable(arguments), Scope: s.String(),
		Local: s.Config.Type == config.Stdio, Timeout: s.Config.Limit() + startAllowance,
		Do: func(ctx context.Context, progress io.Writer) (tool.Result, error) {
			output, err := s.Call(ctx, name, arguments, progress)
			if s.ToolsChanged() {
				_, _ = g.Discover(ctx) // the call's outcome stands, and a failure shows in the health
			}
			return tool.Result{Text: cmp.Or(output.Text, "[done, with no output]"), Images: output.Images, Data: callData{output.Structured}}, err
		},
	}
	action.Host, action.Port = s.Host()
	return action
}

func (g *serverTools) overview(ctx context.Context, env *tool.Env, _ struct{}) (answer tool.Answer[overviewData], err error) {
	members, err := g.Discover(ctx)
	if err != nil {
		return answer, err
	}
	answer.Data.Resources, err = g.server.Resources(ctx)
	if err != nil {
		answer.Text = "Its resources could not be listed: " + err.Error() + "\n"
	}
	var lines []string
	for _, member := range members {
		if env.Toolset.Admit(member) == nil {
			answer.Data.Tools, lines = append(answer.Data.Tools, member.Name), append(lines, member.Name+": "+text.VisibleLine(mcpclient.Brief(member.Description)))
		}
	}
	answer.Text += cmp.Or(strings.Join(slices.Concat(lines, answer.Data.Resources), "\n"), "It offers no tools or resources.") + "\n"
	return answer, nil
}
