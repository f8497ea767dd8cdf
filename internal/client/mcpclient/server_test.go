package mcpclient

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"tend/internal/base/fault"
	"tend/internal/config"
	"tend/internal/process/proc"
	"tend/internal/testutil/needs"
)

// peer is a server with the tools hello and wait, of which the second only reports progress.
func peer(*http.Request) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "peer"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "hello"}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "hi"}}}, nil, nil
	})
	mcp.AddTool(server, &mcp.Tool{Name: "wait"}, func(ctx context.Context, call *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
		_ = call.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: call.Params.GetProgressToken(), Progress: 1, Total: 2, Message: "half"})
		<-ctx.Done()
		return nil, nil, ctx.Err()
	})
	return server
}

func serve(t *testing.T, handler http.Handler) string {
	web := httptest.NewServer(handler)
	t.Cleanup(func() {
		web.CloseClientConnections()
		web.Close()
	})
	return web.URL
}

func newServer(t *testing.T, entry config.Server) *Server {
	entry.Name, entry.Source = "peer", config.Own(t.TempDir())
	s := New(entry, Options{Root: t.TempDir(), Logins: t.TempDir(), Permit: func(*Server, bool) error { return nil }})
	t.Cleanup(s.Close)
	return s
}

// greet calls hello, and expects an answer or else a failure of that code and wording.
func greet(t *testing.T, s *Server, code fault.Code, wording string) {
	t.Helper()
	output, err := s.Call(t.Context(), "hello", json.RawMessage("{}"), io.Discard)
	if code == "" && (err != nil || output.Text != "hi") || code != "" && (!fault.Is(err, code) || !strings.Contains(err.Error(), wording)) {
		t.Fatalf("got %q, %v; want %s %q", output.Text, err, code, wording)
	}
}

func TestHeadersGoToTheServerAlone(t *testing.T) {
	t.Parallel()
	elsewhere := serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect to another host was followed") }))
	routes := http.NewServeMux()
	routes.Handle("/http/", mcp.NewStreamableHTTPHandler(peer, nil))
	routes.Handle("/stateless", mcp.NewStreamableHTTPHandler(peer, &mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true}))
	routes.Handle("/sse", mcp.NewSSEHandler(peer, nil))
	routes.Handle("/moved", http.RedirectHandler(elsewhere, http.StatusTemporaryRedirect))
	routes.HandleFunc("/huge", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, strings.Repeat(" ", maxMessage+1))
	})
	home := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer right" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		routes.ServeHTTP(w, r)
	}))
	for _, c := range []struct {
		kind, path, key string
		code            fault.Code
		wording         string
	}{
		{config.HTTP, "/http/", "right\n", "", ""},
		{config.HTTP, "/stateless", "right", "", ""},
		{config.SSE, "/sse", "right", "", ""},
		{config.HTTP, "/http/", "wrong", fault.Unavailable, "HTTP 401"},
		{config.SSE, "/sse", "wrong", fault.Unavailable, "HTTP 401"},
		{config.HTTP, "/moved", "right", fault.Unavailable, "redirects to " + elsewhere},
		{config.HTTP, "/nothing", "right", fault.Unavailable, "Not Found"},
		{config.HTTP, "/huge", "right", fault.Unavailable, "more than 16 MiB"},
	} {
		greet(t, newServer(t, config.Server{Type: c.kind, URL: home + c.path, Headers: map[string]config.Word{"authorization": config.Word("Bearer " + c.key)}}), c.code, c.wording)
	}
}

func TestAForgottenSessionIsOpenedAgain(t *testing.T) {
	t.Parallel()
	var forgotten atomic.Int64
	handler := mcp.NewStreamableHTTPHandler(peer, nil)
	s := newServer(t, config.Server{Type: config.HTTP, URL: serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost {
			w.WriteHeader(http.StatusMethodNotAllowed)
		} else if status := forgotten.Swap(0); status != 0 {
			http.Error(w, `{"jsonrpc": "2.0", "id": null, "error": {"code": -32000, "message": "No valid session ID"}}`, int(status))
		} else {
			handler.ServeHTTP(w, r)
		}
	}))})
	for _, status := range []int64{0, http.StatusNotFound, http.StatusBadRequest} {
		forgotten.Store(status)
		greet(t, s, "", "")
	}
}

func TestAFailedLoginSaysWhy(t *testing.T) {
	t.Parallel()
	broken := func(r *http.Request) *mcp.Server {
		server := peer(r)
		server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
			return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
				if method == "tools/list" {
					return nil, errors.New("the toolset is empty")
				}
				return next(ctx, method, request)
			}
		})
		return server
	}
	s := newServer(t, config.Server{Type: config.HTTP, URL: serve(t, mcp.NewStreamableHTTPHandler(broken, nil))})
	_, err := s.Login(t.Context(), func(string) { t.Error("a page was opened") })
	if !fault.Is(err, fault.Failed) || !strings.Contains(err.Error(), "the toolset is empty") {
		t.Errorf("got %v, want the server's reason", err)
	}
}

// The first process stops reading after the handshake, so that even sending it a call blocks.
func TestAProgramThatHangsIsReplaced(t *testing.T) {
	t.Parallel()
	needs.Program(t, "sh")
	const script = `answer() { read -r _; echo "{\"jsonrpc\": \"2.0\", \"id\": $1, \"result\": $2}"; }
		answer 1 '{"protocolVersion": "2025-11-25"}'; read -r _
		mkdir started && exec sleep 600
		answer 2 '{"content": [{"type": "text", "text": "hi"}]}'`
	s := newServer(t, config.Server{Type: config.Stdio, Command: "sh", Args: []config.Word{"-c", script}})
	runner := proc.NewRunner(proc.Options{Env: os.Environ()})
	t.Cleanup(runner.Close)
	s.options.Start = runner.Start
	hung, err := s.connected(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	s.Config.Timeout = 0.05
	if _, err := s.Call(t.Context(), "hello", json.RawMessage(`{"a": "`+strings.Repeat("x", 1<<20)+`"}`), io.Discard); !fault.Is(err, fault.Timeout) {
		t.Fatalf("got %v, want a timeout", err)
	}
	s.Config.Timeout = 0
	greet(t, s, "", "")
	<-hung.process.Done()
}

type writerFunc func(string)

func (f writerFunc) Write(p []byte) (int, error) {
	f(string(p))
	return len(p), nil
}

func TestACallThatHangsCostsOnlyItself(t *testing.T) {
	t.Parallel()
	s := newServer(t, config.Server{Type: config.HTTP, URL: serve(t, mcp.NewStreamableHTTPHandler(peer, nil))})
	ctx, interrupt := context.WithCancelCause(t.Context())
	_, err := s.Call(ctx, "wait", json.RawMessage("{}"), writerFunc(func(line string) { interrupt(fault.New(fault.Failed, "%s", line)) }))
	if err == nil || context.Cause(ctx).Error() != "1 of 2 half\n" {
		t.Fatalf("got %v, after the progress %q", err, context.Cause(ctx))
	}
	greet(t, s, "", "")

	s.Config.Timeout = 0.05
	if _, err := s.Call(t.Context(), "wait", json.RawMessage("{}"), io.Discard); !fault.Is(err, fault.Timeout) {
		t.Fatalf("got %v, want a timeout", err)
	}
	if usable, trouble := s.Health(); !usable || !strings.Contains(trouble, "gave no answer") {
		t.Errorf("health: %v, %q", usable, trouble)
	}
	s.Config.Timeout = 0
	greet(t, s, "", "")
	if _, trouble := s.Health(); trouble != "" {
		t.Errorf("health after a good call: %q", trouble)
	}
}

func TestAKeyInTheAddressIsNotShown(t *testing.T) {
	t.Parallel()
	home := serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	s := newServer(t, config.Server{Type: config.HTTP, URL: home + "/?key=secret"})
	greet(t, s, fault.Unavailable, "could not be reached")
	if usable, trouble := s.Health(); usable || strings.Contains(trouble, "secret") {
		t.Errorf("health: %v, %q", usable, trouble)
	}
}

func TestPromptArguments(t *testing.T) {
	prompt := Prompt{Parameters: []Parameter{{"city", true}, {"note", false}}}
	for typed, want := range map[string]map[string]string{
		`Oslo`:                     {"city": "Oslo"},
		`Oslo it's "cold"  a=b`:    {"city": "Oslo", "note": `it's "cold"  a=b`},
		`"New York" "very wet"`:    {"city": "New York", "note": "very wet"},
		`note="a b" CITY=São Tomé`: {"city": "São Tomé", "note": "a b"},
		`city`:                     {"city": "city"},
		`note=x`:                   nil,
		``:                         nil,
	} {
		if got, err := prompt.arguments(typed); !maps.Equal(got, want) || fault.Is(err, fault.Invalid) != (want == nil) {
			t.Errorf("%s: got %q, %v", typed, got, err)
		}
	}
	if _, err := (Prompt{}).arguments("x"); err == nil {
		t.Error("words for a prompt that takes none were dropped")
	}
}
