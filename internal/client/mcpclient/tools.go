package mcpclient

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"tend/internal/base/fault"
)

// maxListed is how many tools, prompts or resources are taken from one server.
const maxListed = 2000

// Tool is what a server says of one of its tools. Its hints, such as that it
// only reads, are left out: nothing stands behind them.
type Tool struct{ Name, Description, Schema string }

// collect takes a list's entries up to the limit, which also ends one whose pages never do.
func collect[T any](entries iter.Seq2[*T, error]) ([]*T, error) {
	var all []*T
	for entry, err := range entries {
		if err != nil || len(all) == maxListed {
			return all, err
		}
		if entry != nil {
			all = append(all, entry)
		}
	}
	return all, nil
}

func (l *link) offers() mcp.ServerCapabilities {
	if offered := l.session.InitializeResult().Capabilities; offered != nil {
		return *offered
	}
	return mcp.ServerCapabilities{}
}

func listTools(ctx context.Context, l *link) ([]Tool, error) {
	listed, err := collect(l.session.Tools(ctx, nil))
	if _, answered := serverError(err); answered && l.offers().Tools == nil { // some have tools without saying so
		return nil, nil
	}
	tools := make([]Tool, len(listed))
	for i, t := range listed {
		schema, _ := json.Marshal(t.InputSchema) // it has just been decoded
		tools[i] = Tool{t.Name, t.Description, string(schema)}
	}
	return tools, err
}

// Tools returns the server's tools.
func (s *Server) Tools(ctx context.Context) ([]Tool, error) {
	return remembered(ctx, s, &s.tools, func(l *link) *listState { return &l.tools }, listTools)
}

// Instructions returns what a running server says about using its tools.
func (s *Server) Instructions() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.link == nil {
		return ""
	}
	return strings.TrimSpace(s.link.session.InitializeResult().Instructions)
}

// ToolsChanged reports whether the server runs, and may have other tools than it last listed.
func (s *Server) ToolsChanged() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.link != nil && !s.doubted && s.link.tools.listed.Load() != s.link.tools.changes.Load()+1
}

// remembered asks for a list only if the link is new, or the server has said that it changed.
func remembered[T any](ctx context.Context, s *Server, kept *[]T, state func(*link) *listState, list func(context.Context, *link) ([]T, error)) ([]T, error) {
	return request(ctx, s, func(ctx context.Context, l *link) ([]T, error) {
		if edition := state(l).changes.Load() + 1; state(l).listed.Load() != edition {
			fresh, err := list(ctx, l)
			if err != nil {
				return nil, err
			}
			s.mu.Lock()
			*kept = fresh
			state(l).listed.Store(edition)
			s.mu.Unlock()
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		return *kept, nil
	})
}

// Call calls a tool, and writes its reports of progress to progress.
func (s *Server) Call(ctx context.Context, name string, arguments json.RawMessage, progress io.Writer) (Output, error) {
	result, err := request(ctx, s, func(ctx context.Context, l *link) (*mcp.CallToolResult, error) {
		call, token := &mcp.CallToolParams{Name: name, Arguments: arguments}, rand.Text()
		call.SetProgressToken(token)
		l.watchers.Store(token, progress)
		defer l.watchers.Delete(token)
		return l.session.CallTool(ctx, call)
	})
	if err != nil {
		return Output{}, err
	}
	output := Output{Structured: result.StructuredContent}
	for _, content := range result.Content {
		s.add(&output, content)
	}
	if output.Text == "" && output.Structured != nil {
		encoded, _ := json.Marshal(output.Structured) // it has just been decoded
		output.Text = string(encoded)
	}
	if result.IsError {
		return Output{}, fault.New(fault.Failed, "%s says that %s failed: %s", s, name, output.Text)
	}
	return output, nil
}

func (l *link) showProgress(note *mcp.ProgressNotificationParams) {
	token, _ := note.ProgressToken.(string)
	watcher, found := l.watchers.Load(token)
	if !found {
		return
	}
	line := fmt.Sprint(note.Progress)
	if note.Total > 0 {
		line += fmt.Sprint(" of ", note.Total)
	}
	_, _ = fmt.Fprintln(watcher.(io.Writer), line, note.Message)
}
