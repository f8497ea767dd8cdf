package main

import (
	"bufio"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestServingTheTypeScriptClient(t *testing.T) {
	p := newTrial(t, "a.txt", "one\n", ".env", "KEY=1\n", "dot.png", onePixel())
	p.runPeer("@modelcontextprotocol/sdk", "mcp-host.cjs", strings.ReplaceAll(p.examples("serving.md", "json")[0], "/path/to/project", p.root))
	if history, _ := p.tend("history"); strings.Count(history, "tend mcp for host") != 2 {
		t.Errorf("the history is\n%s", history)
	}
	p.tend("undo")
	p.tend("undo")
	p.holds("a.txt", "one, saved\n")
}

func TestServingAShellsPipe(t *testing.T) {
	example := func(p *trial) string { return p.examples("serving.md", "sh")[0] }
	for name, script := range map[string]func(*trial) string{
		"the manual": example,
		"a mark, CRLF and bad lines": func(p *trial) string {
			return strings.NewReplacer("'EOF'\n", "'EOF'\n\uFEFF", "}\n", "}\r\n\n{oops\n[]\n").Replace(example(p))
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newTrial(t, "README.md", "hello\n")
			out, err := p.command("sh", "-c", script(p)).Output()
			if err != nil || !strings.Contains(string(out), `1|hello`) || strings.Count(string(out), "-32700") != 2*strings.Count(script(p), "oops") {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
}

func TestServingEverythingNeedsCwd(t *testing.T) {
	p := newTrial(t)
	for _, folder := range []string{"/", p.path("../home")} {
		for flag, want := range map[string]int{"--plan": 2, "--cwd=": 2, "--cwd=.": 0} {
			command := p.command("tend", "mcp", flag)
			command.Dir = folder
			out, _ := command.CombinedOutput()
			if got := command.ProcessState.ExitCode(); got != want || want != 0 && !strings.Contains(string(out), "--cwd") {
				t.Errorf("in %s with %s: status %d, %s", folder, flag, got, out)
			}
		}
	}
}

// servedTo connects a client of the newest protocol version, which gets questions as results.
func (p *trial) servedTo(flags ...string) func(*mcp.CallToolParams) *mcp.CallToolResult {
	client := mcp.NewClient(&mcp.Implementation{Name: "host"}, &mcp.ClientOptions{
		Capabilities:   &mcp.ClientCapabilities{Elicitation: &mcp.ElicitationCapabilities{}},
		MultiRoundTrip: &mcp.MultiRoundTripOptions{Disabled: true},
	})
	command := p.command("tend", append([]string{"mcp"}, flags...)...)
	// A killed tend would leave its browser writing to the folders that the test removes.
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	session, err := client.Connect(p.Context(), &mcp.CommandTransport{Command: command}, nil)
	p.must(err)
	p.Cleanup(func() { _ = session.Close() })
	return func(params *mcp.CallToolParams) *mcp.CallToolResult {
		result, err := session.CallTool(p.Context(), params)
		if err != nil {
			p.Error(err)
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{}}}
		}
		return result
	}
}

func TestServingQuestionsAsResults(t *testing.T) {
	p := newTrial(t)
	call := p.servedTo("--allow-write")
	write := func(name string) *mcp.CallToolParams {
		return &mcp.CallToolParams{Name: "write", Arguments: map[string]string{"path": name, "content": "new\n"}}
	}
	answer := func(question *mcp.CallToolResult, action, want string) {
		t.Helper()
		params := write("never-shown")
		params.RequestState, params.InputResponses = question.RequestState, mcp.InputResponseMap{"approval": &mcp.ElicitResult{Action: action}}
		if got := call(params).Content[0].(*mcp.TextContent).Text; !strings.HasPrefix(got, want) {
			t.Errorf("%s gave %q, want %q", action, got, want)
		}
	}
	call(write("abandoned"))
	first, second := call(write("a")), call(write("a"))
	if shown := first.InputRequests["approval"].(*mcp.ElicitParams).Message; !strings.Contains(shown, "+new") {
		t.Errorf("the question is %q", shown)
	}
	answer(first, "decline", "error[denied]")
	answer(first, "accept", "error[invalid]")
	p.lacks("a")
	answer(second, "accept", "done")
	p.holds("a", "new\n")
	p.lacks("abandoned")
	p.lacks("never-shown")
}

func TestServingKeepsSettingsAndForgetsAnswers(t *testing.T) {
	p := newTrial(t, "../tend/config.toml", "[rules.deny]\npaths = [\"kept\"]\n")
	page := func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "page") }
	allowed, other := p.serveSite(page), p.serveSite(page)
	call := p.servedTo("--allow-write", "--allow-host", allowed.host)
	if result := call(&mcp.CallToolParams{Name: "write", Arguments: fields{"path": "kept", "content": ""}}); !result.IsError {
		t.Errorf("a rule was passed over: %+v", result)
	}
	call(&mcp.CallToolParams{Name: "read", Arguments: fields{"path": allowed.url}})
	for range 2 {
		params := &mcp.CallToolParams{Name: "read", Arguments: fields{"path": other.url}}
		if params.RequestState = call(params).RequestState; params.RequestState == "" {
			t.Fatal("nobody was asked about a new host")
		}
		params.InputResponses = mcp.InputResponseMap{"approval": &mcp.ElicitResult{Action: "accept"}}
		call(params)
	}
	if allowed.hits.Load() == 0 || other.hits.Load() == 0 {
		t.Errorf("the hosts got %d and %d requests", allowed.hits.Load(), other.hits.Load())
	}
}

func TestServingCallsAtOnceLosesNone(t *testing.T) {
	const calls = 12
	var before, after string
	for i := range calls {
		before, after = before+fmt.Sprintf("<old %d>\n", i), after+fmt.Sprintf("<new %d>\n", i)
	}
	p := newTrial(t, "a", before)
	call := p.servedTo("--allow-write", "--approve", "edits")
	var running sync.WaitGroup
	for i := range calls {
		patch := fmt.Sprintf(`[{"old_string": "old %d>", "new_string": "new %[1]d>"}]`, i)
		running.Go(func() {
			call(&mcp.CallToolParams{Name: "edit", Arguments: map[string]string{"path": "a", "edits": patch}})
		})
		running.Go(func() { call(&mcp.CallToolParams{Name: "grep", Arguments: map[string]string{"pattern": "old"}}) })
	}
	running.Wait()
	p.holds("a", after)
	p.tend("undo")
	if got, _ := os.ReadFile(p.path("a")); strings.Count(string(got), "old") != 1 {
		t.Errorf("one undo left\n%s", got)
	}
}

// BenchmarkServedRead is the round trip of a 2 KB read, from request to answer on the pipes.
func BenchmarkServedRead(b *testing.B) {
	const (
		hello = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}`
		read  = `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"read","arguments":{"path":"a.txt"}}}` + "\n"
	)
	root := b.TempDir()
	command := exec.Command("tend", "mcp", "--cwd", root)
	command.Env = append(os.Environ(), "TEND_HOME="+b.TempDir())
	in, inErr := command.StdinPipe()
	out, outErr := command.StdoutPipe()
	if err := errors.Join(inErr, outErr, os.WriteFile(filepath.Join(root, "a.txt"), []byte(strings.Repeat("some forty bytes of text on every line.\n", 50)), 0o600), command.Start()); err != nil {
		b.Fatal(err)
	}
	defer func() { _, _ = in.Close(), command.Wait() }()
	answers := bufio.NewScanner(out)
	fmt.Fprintln(in, hello)
	answers.Scan()
	var times []time.Duration
	for id := 1; b.Loop(); id++ {
		began := time.Now()
		if fmt.Fprintf(in, read, id); !answers.Scan() || !strings.Contains(answers.Text(), "50|some") {
			b.Fatal(answers.Text())
		}
		times = append(times, time.Since(began))
	}
	slices.Sort(times)
	b.ReportMetric(float64(times[len(times)/2]), "median-ns")
}
