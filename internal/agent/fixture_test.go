package agent_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"tend/internal/agent"
	"tend/internal/base/fault"
	"tend/internal/executor"
	"tend/internal/executor/event"
	"tend/internal/executor/policy"
	"tend/internal/files/revision"
	"tend/internal/files/workspace"
	"tend/internal/journal"
	"tend/internal/model"
	"tend/internal/store/artifact"
	"tend/internal/store/session"
	"tend/internal/tool"
	"tend/internal/tool/read"
	"tend/internal/tool/write"
)

// fixture is an agent on real tools, with a model that plays a script and
// refuses what a real server would.
type fixture struct {
	testing.TB
	*agent.Agent
	root, home string

	script []step
	// summarise answers the requests without tools.
	summarise step
	// window is the server's own limit, at four bytes a token, or 0 for none.
	window int

	last                        model.Request
	calls, summaries, overflows int
	events                      []event.Event
}

type step func(ctx context.Context, onDelta func(model.Delta)) (model.Message, error)

func saying(text string) step {
	return func(_ context.Context, onDelta func(model.Delta)) (model.Message, error) {
		onDelta(model.Delta{Text: text})
		return model.Message{Text: text}, nil
	}
}

// calling takes names and arguments in turn.
func calling(pairs ...string) step {
	return func(context.Context, func(model.Delta)) (model.Message, error) {
		var message model.Message
		for pair := range slices.Chunk(pairs, 2) {
			message.Calls = append(message.Calls, model.Call{Name: pair[0], Arguments: pair[1]})
		}
		return message, nil
	}
}

// reading reads the file that [fixture.saveSample] makes, each time with other arguments, so that it is no circle.
func reading(ctx context.Context, onDelta func(model.Delta)) (model.Message, error) {
	return calling("read", fmt.Sprintf(`{"path":"a","limit":%d}`, 1000+readings.Add(1)%1000))(ctx, onDelta)
}

var readings atomic.Int64

func writing(name, content string) step {
	return calling("write", fmt.Sprintf(`{"path":%q,"content":%q}`, name, content))
}

// newFixture takes the window that the agent is told about.
func newFixture(t testing.TB, window int) *fixture {
	f := &fixture{TB: t, root: workspace.Physical(t.TempDir()), home: t.TempDir(), summarise: saying("The notes."), window: window}
	f.start(window)
	return f
}

// start makes a new agent, as a new process would.
func (f *fixture) start(window int) {
	files, err := workspace.Open(workspace.Options{Root: f.root})
	f.must(err)
	rules := policy.New(policy.Mode{AllowWrite: true, Approve: policy.Edits}, f.root, f.home)
	history := journal.Open(f.root, journal.Options{Store: filepath.Join(f.home, "journal"), MaxSize: 1 << 30, MaxAge: 1 << 50, Notify: func(string) {}})
	a := &agent.Agent{
		Provider: f, Info: model.Info{Model: "scripted", Window: window}, Session: journal.NewID(), MaxSteps: 1 << 20, Mention: read.Mention,
		Store: &session.Store{Dir: filepath.Join(f.home, "sessions"), Project: f.root},
		Executor: &executor.Executor{
			Project: executor.Project{Journal: history, Artifacts: artifact.Open(filepath.Join(f.home, "artifacts"))},
			Conversation: executor.Conversation{
				Workspace: files, Policy: rules, Revisions: revision.NewLedger(history.Saved), Window: window,
				Toolset: tool.NewToolset(slices.Concat(read.Tools(), write.Tools()), rules.Gate, false),
			},
			FrontEnd: executor.FrontEnd{Emit: event.Serial(func(e event.Event) { f.events = append(f.events, e) })},
		},
	}
	f.Cleanup(func() { a.Close(); _ = history.Close() })
	f.Agent = a
}

// restart resumes the latest conversation with a new agent.
func (f *fixture) restart() {
	f.Close()
	f.start(f.Info.Window)
	latest, err := f.Store.Latest("")
	f.must(err)
	_, err = f.Resume(latest.ID)
	f.must(err)
}

func (f *fixture) Stream(ctx context.Context, request model.Request, onDelta func(model.Delta)) (model.Response, error) {
	f.checkPairs(request.Messages)
	size := len(request.System) + len(textOf(request))
	for _, t := range request.Tools {
		size += len(t.Description) + len(t.Schema)
	}
	if f.window > 0 && size/4 > f.window {
		f.overflows++
		return model.Response{}, fault.New(fault.TooLarge, "the prompt is too long")
	}
	next := saying("Done.")
	if len(request.Tools) == 0 {
		next, f.summaries = f.summarise, f.summaries+1
	} else if f.last = request; len(f.script) > 0 {
		next, f.script = f.script[0], f.script[1:]
	}
	message, err := next(ctx, onDelta)
	message.Role = model.Assistant
	for i := range message.Calls {
		f.calls++
		message.Calls[i].ID = fmt.Sprint("call", f.calls)
	}
	return model.Response{Message: message, Usage: model.Usage{Input: size / 4, Output: 1}}, cmp.Or(ctx.Err(), err)
}

func (f *fixture) checkPairs(messages []model.Message) {
	var open []model.Call
	for i, m := range messages {
		switch {
		case m.Role == model.ToolResult && len(open) > 0 && open[0].ID == m.CallID:
			open = open[1:]
		case m.Role == model.ToolResult || len(open) > 0 || i == 0 && m.Role != model.User:
			f.Fatalf("message %d is out of place: %+v", i, m)
		default:
			open = m.Calls
		}
	}
	if len(open) > 0 || messages[len(messages)-1].Role == model.Assistant {
		f.Fatalf("the request ends with nothing to answer")
	}
}

func textOf(request model.Request) string {
	var out strings.Builder
	for _, m := range request.Messages {
		out.WriteString(m.Text + "\n")
		for _, call := range m.Calls {
			out.WriteString(call.Arguments)
		}
	}
	return out.String()
}

func (f *fixture) must(err error) {
	if f.Helper(); err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) saveSample(content string) {
	f.must(os.WriteFile(filepath.Join(f.root, "a"), []byte(content), 0o600))
}

// holds checks a file's content. A missing file holds "".
func (f *fixture) holds(name, want string) {
	f.Helper()
	got, err := os.ReadFile(filepath.Join(f.root, name))
	if err != nil || string(got) != want {
		f.Errorf("%s holds %q (%v), want %q", name, got, err, want)
	}
}

func (f *fixture) lacks(name string) {
	f.Helper()
	_, err := os.Lstat(filepath.Join(f.root, name))
	if !errors.Is(err, fs.ErrNotExist) {
		f.Errorf("%s should be missing, but looking for it gave %v", name, err)
	}
}

// turn runs a turn that must succeed.
func (f *fixture) turn(text string, script ...step) agent.Outcome {
	f.Helper()
	f.script = script
	outcome := f.Turn(f.TB.Context(), agent.Message{Text: text})
	f.must(outcome.Err)
	return outcome
}

// sent checks that the last request had each text, or lacked one that starts with "!".
func (f *fixture) sent(texts ...string) {
	f.Helper()
	all := textOf(f.last)
	for _, text := range texts {
		if wanted, absent := strings.CutPrefix(text, "!"); strings.Contains(all, wanted) == absent {
			f.Errorf("%q does not hold for the request:\n%.3000s", text, all)
		}
	}
}
