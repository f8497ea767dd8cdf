// Package mcp serves tend's tools to another agent over the Model Context Protocol.
//
// A connection is like a conversation in what it knows of files, and unlike one
// in all else: each call is a turn with a policy of its own, so nothing that a
// person answered for one call reaches another.
package mcp

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"tend/internal/app"
	"tend/internal/base/text"
	"tend/internal/tool"
)

const instructions = "Paths are relative to the project root. Read a file before you replace it: a change to a file that " +
	"has changed since is refused as stale. Every change is all or nothing, and the user can take it back with `tend undo`. " +
	"A failure starts with error[CODE] and says what to do next. After error[denied], do not look for another way. The project root is "

// anyTool is the one tool that the SDK knows. Every call is sent there, since
// the executor has the say on names, aliases, gates and health.
const anyTool = "any"

type server struct {
	conversation *app.Conversation
	// toolset has the tools that are served.
	toolset *tool.Toolset
	// lifetime ends with the connection.
	lifetime context.Context
	// changing is held by the call that is changing files or running a command.
	changing chan struct{}
	// detached counts the calls that outlive their request, and waiting holds those with an open question.
	detached sync.WaitGroup
	waiting  sync.Map
}

// Serve answers one client until its input or ctx ends, and returns when no call is running.
func Serve(ctx context.Context, c *app.Conversation, version string, in io.Reader, out io.Writer) error {
	lifetime, end := context.WithCancel(ctx)
	s := &server{conversation: c, lifetime: lifetime, changing: make(chan struct{}, 1)}
	defer s.detached.Wait()
	defer end()
	e := c.Executor
	tools := slices.DeleteFunc(e.Toolset.All(), func(t *tool.Tool) bool { return !served(t) })
	s.toolset = tool.NewToolset(tools, e.Policy.Gate, e.Workspace.Organize)

	protocol := sdk.NewServer(&sdk.Implementation{Name: "tend", Version: version}, &sdk.ServerOptions{
		Instructions: instructions + e.Workspace.Root,
		Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}},
	})
	protocol.AddTool(&sdk.Tool{Name: anyTool, InputSchema: &jsonschema.Schema{Type: "object"}}, s.call)
	protocol.AddReceivingMiddleware(s.route)
	if err := protocol.Run(ctx, newLines(in, out)); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// served leaves out what belongs to an agent's own conversation, and other servers' tools.
func served(t *tool.Tool) bool { return t.Policy != tool.State && t.Members == nil && t.Group == "" }

type nameKey struct{}

func (s *server) route(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		if call, ok := request.(*sdk.CallToolRequest); ok && call.Params != nil {
			ctx = context.WithValue(ctx, nameKey{}, call.Params.Name)
			call.Params.Name = anyTool
		}
		result, err := next(ctx, method, request)
		if list, ok := result.(*sdk.ListToolsResult); ok && list != nil {
			list.Tools = list.Tools[:0]
			for _, t := range s.toolset.Available() {
				list.Tools = append(list.Tools, describe(t))
			}
		}
		return result, err
	}
}

// author names the client in the history.
func author(request *sdk.CallToolRequest) string {
	if client := request.ClientInfo(); client != nil && client.Name != "" {
		return "tend mcp for " + text.VisibleLine(text.Clip(cmp.Or(client.Title, client.Name), 40))
	}
	return "tend mcp"
}
