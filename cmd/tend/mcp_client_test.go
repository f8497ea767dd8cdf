//go:build unix

package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/creack/pty"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/oauth2"

	"tend/internal/testutil/modeltest"
	"tend/internal/testutil/needs"
)

func TestMCPPage(t *testing.T) {
	needs.Program(t, "mcp-server-everything")
	p := newTrial(t)
	p.save("../tend/mcp.json", p.examples("adding-tools.md", "json")[0])
	p.replay(p.examples("adding-tools.md", "console")[0])
}

func TestCustomToolsPage(t *testing.T) {
	needs.Program(t, "python3")
	p := newTrial(t)
	p.save(".tend/tools/word_count.json", p.examples("adding-tools.md", "json")[1])
	p.save(".tend/tools/word_count.py", p.examples("adding-tools.md", "python")[0])
	p.replay(p.examples("adding-tools.md", "console")[1])
}

// greeter is an MCP server with a tool named hello and a prompt named review.
func greeter() http.Handler {
	server := mcp.NewServer(&mcp.Implementation{Name: "greeter"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "hello"}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "greetings"}}}, nil, nil
	})
	review := &mcp.Prompt{Name: "review", Description: "Look closely", Arguments: []*mcp.PromptArgument{{Name: "what", Required: true}}}
	server.AddPrompt(review, func(_ context.Context, asked *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: "Review " + asked.Params.Arguments["what"] + ", not @a.txt"}}}}, nil
	})
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true})
}

// useServers starts a server, and configures it under the names one and two.
func (p *trial) useServers(handler http.Handler) {
	web := httptest.NewServer(handler)
	p.Cleanup(web.Close)
	p.save("../tend/mcp.json", fmt.Sprintf(`{"mcpServers": {"one": {"url": "%[1]s/mcp"}, "two": {"url": "%[1]s/other"}}}`, web.URL))
}

func TestMCPGrantsArePerServer(t *testing.T) {
	p := newTrial(t)
	p.useServers(greeter())
	one, two := modeltest.Call("mcp__one__hello", "{}"), modeltest.Call("mcp__two__hello", "{}")
	p.model.Add(modeltest.Call("bash", `{"command":"true"}`), one, one, two, one, modeltest.Text("done"))
	s := p.onTerminal()
	s.say("go")
	s.answer("$ true", "a")
	s.expect("cannot be undone")
	s.answer("allow all actions on the MCP server one this session", "a")
	s.expect("auto-approved: call hello on the MCP server one")
	s.answer("the MCP server two", "n")
	s.answer("call hello on the MCP server one", "y")
	s.expect("done")
	s.quit()
	p.results("[exit 0]", "greetings", "greetings", "error[denied]", "greetings")
}

func TestMCPPromptsAreSlashCommands(t *testing.T) {
	p := newTrial(t, "a.txt", "unasked")
	p.useServers(greeter())
	p.model.Add(modeltest.Text("reviewed"))
	command := p.command("tend")
	command.Env = append(command.Env, "TERM=xterm")
	terminal, err := pty.StartWithSize(command, &pty.Winsize{Cols: 120, Rows: 40})
	p.must(err)
	defer terminal.Close()
	s := &seat{trial: p, process: command, terminal: terminal}
	s.expect(modeltest.Model)
	s.send("/mcp__two")
	s.expect("closely")
	s.send("__review the parser")
	s.expect("parser")
	s.send("\r")
	s.expect("reviewed")
	if said := p.model.Last().Said("user"); len(said) != 1 || said[0] != "Review the parser, not @a.txt" {
		t.Errorf("the model got %q", said)
	}
	p.must(command.Process.Signal(syscall.SIGTERM))
	for s.watch() {
	}
	_ = command.Wait()
}

// issuer is an OAuth server that guards a handler. Each of its refresh tokens works once.
type issuer struct {
	sync.Mutex
	guarded                    http.Handler
	challenge, access, refresh string
}

func (i *issuer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	i.Lock()
	defer i.Unlock()
	answer := func(format string, args ...any) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, strings.ReplaceAll(format, "HOME", "http://"+r.Host), args...)
	}
	switch r.URL.Path {
	case "/resource":
		answer(`{"resource": "HOME/mcp", "authorization_servers": ["HOME"]}`)
	case "/.well-known/oauth-authorization-server":
		answer(`{"issuer": "HOME", "authorization_endpoint": "HOME/ask", "token_endpoint": "HOME/token", "registration_endpoint": "HOME/register",
			"response_types_supported": ["code"], "code_challenge_methods_supported": ["S256"]}`)
	case "/register":
		answer(`{"client_id": "client", "token_endpoint_auth_method": "none"}`)
	case "/ask":
		i.challenge = r.FormValue("code_challenge")
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?code=granted&state="+url.QueryEscape(r.FormValue("state")), http.StatusFound)
	case "/token":
		proven := r.FormValue("code") == "granted" && oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) == i.challenge
		if !proven && r.FormValue("refresh_token") != i.refresh {
			http.Error(w, `{"error": "invalid_grant"}`, http.StatusBadRequest)
			return
		}
		i.access, i.refresh = rand.Text(), rand.Text()
		answer(`{"token_type": "Bearer", "access_token": %q, "refresh_token": %q}`, i.access, i.refresh)
	default:
		if r.Header.Get("Authorization") == "Bearer "+i.access {
			i.guarded.ServeHTTP(w, r)
			return
		}
		w.Header().Set("WWW-Authenticate", `Bearer resource_metadata="http://`+r.Host+`/resource"`)
		w.WriteHeader(http.StatusUnauthorized)
	}
}

func TestMCPLogin(t *testing.T) {
	p, guard := newTrial(t), &issuer{guarded: greeter(), access: "none", refresh: "none"}
	p.useServers(guard)
	call := func(server, want string) {
		t.Helper()
		if out, _ := p.tend("tool", "mcp__"+server+"__hello", "--allow-command", "--yes"); !strings.Contains(out, want) {
			t.Fatalf("got %q, want %q", out, want)
		}
	}
	call("one", "error[unavailable]: the MCP server one needs a login. The user must run `tend mcp login one`")

	s := p.onTerminal("mcp", "login", "one")
	s.expect("Waiting")
	page, err := http.Get(regexp.MustCompile(`http://\S+`).FindString(s.shown))
	p.must(err)
	p.must(page.Body.Close())
	s.expect("Signed in")
	s.exits(0)
	call("one", "greetings")
	call("two", "needs a login")
	saved, _ := filepath.Glob(p.path("../tend/state/mcp-logins/*.json"))
	if info, err := os.Stat(strings.Join(saved, "")); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the saved login %q: %v, %v", saved, info, err)
	}

	for range 2 {
		guard.Lock()
		guard.access = "revoked"
		guard.Unlock()
		call("one", "greetings")
	}
	p.tend("mcp", "logout", "one")
	call("one", "needs a login")
}
