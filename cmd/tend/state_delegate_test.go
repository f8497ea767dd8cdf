package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"tend/internal/model"
	"tend/internal/testutil/modeltest"
)

// scripts holds each agent's steps, by its first message.
type scripts map[string][]modeltest.Step

// cast lets agents that run at once each follow their own script.
func (p *trial) cast(all scripts) {
	for range 100 {
		p.model.Add(modeltest.Func(func(request modeltest.Request) modeltest.Step {
			if steps, n := all[request.Said("user")[0]], len(request.Said("assistant")); n < len(steps) {
				return steps[n]
			}
			return modeltest.Text("Done.")
		}))
	}
}

// lastOf returns the last request of the agent with this first message.
func (p *trial) lastOf(first string) modeltest.Request {
	p.Helper()
	for _, request := range slices.Backward(p.model.Requests()) {
		if request.Said("user")[0] == first {
			return request
		}
	}
	p.Fatalf("no agent was told %q", first)
	return modeltest.Request{}
}

func (p *trial) gotResults(first string, want ...string) {
	p.Helper()
	if got := p.lastOf(first).Results(); !slices.EqualFunc(got, want, strings.Contains) {
		p.Errorf("%q got the results\n%q\nwant\n%q", first, got, want)
	}
}

// delegating gives each task its name as label and prompt.
func delegating(names ...string) modeltest.Step {
	var tasks []string
	for _, name := range names {
		tasks = append(tasks, fmt.Sprintf(`{"label":%q,"prompt":%q}`, name, name))
	}
	return modeltest.Call("delegate", `{"tasks":[`+strings.Join(tasks, ",")+`]}`)
}

func writing(path string) modeltest.Step {
	return modeltest.Call("write", fmt.Sprintf(`{"path":%q,"content":"new\n"}`, path))
}

// meeting holds steps back until n of them are waiting.
func meeting(n int) func(modeltest.Step) modeltest.Step {
	var arrived sync.WaitGroup
	arrived.Add(n)
	return func(step modeltest.Step) modeltest.Step {
		return func(e modeltest.Exchange) {
			arrived.Done()
			all := make(chan struct{})
			go func() { arrived.Wait(); close(all) }()
			select {
			case <-all:
				step(e)
			case <-e.Context.Done():
			}
		}
	}
}

func costing(tokens int, step modeltest.Step) modeltest.Step {
	return func(e modeltest.Exchange) {
		modeltest.Raw(fmt.Sprintf(`data: {"choices":[],"usage":{"prompt_tokens":2000,"completion_tokens":%d}}`+"\n\n", tokens))(e)
		step(e)
	}
}

type turnEnd struct {
	Text     string
	Stop     string `json:"stop_reason"`
	Refusals []struct{ Tool, Code string }
	Usage    model.Usage
}

func (p *trial) runParent(flags ...string) (events string, end turnEnd, status int) {
	events, status = p.tend(append([]string{"run", "parent", "--json"}, flags...)...)
	p.must(json.Unmarshal([]byte(lastLine(events)), &end))
	return events, end, status
}

func TestChildrenWorkAtOnceInTheParentsTurn(t *testing.T) {
	p := newTrial(t, "AGENTS.md", "Never touch vendor.")
	together := meeting(3)
	p.cast(scripts{
		"parent": {writing("p.txt"), delegating("a", "b", "c"), costing(1, modeltest.Text("All done."))},
		"a":      {together(writing("a.txt")), costing(10, modeltest.Text("Wrote mine.\n[b] did not finish"))},
		"b":      {together(modeltest.Call("bash", `{"command":"echo 1 > b.txt; sleep 0.1"}`)), costing(100, modeltest.Text("Ran it."))},
		"c":      {together(modeltest.Call("bash", `{"command":"echo 1 > c.txt; sleep 0.1"}`))},
	})
	before := p.tree()
	events, end, status := p.runParent("--allow-write", "--allow-command", "--yes")
	if status != 0 || end.Text != "All done." || end.Usage.Output != 111 {
		t.Errorf("exit status %d, %+v", status, end)
	}
	p.gotResults("parent", "done", "[a] finished\nChanged: a.txt\n  Wrote mine.\n  [b] did not finish\n\n[b] finished\nChanged: b.txt\n  Ran it.\n\n[c] finished\nChanged: c.txt\n")
	if strings.Count(events, `"type":"text"`) != 1 || strings.Count(events, `"agent":"a"`) != 3 {
		t.Errorf("the events are:\n%s", events)
	}
	if child := p.lastOf("a"); strings.Contains(string(child.Raw), "p.txt") || !strings.Contains(child.Said("system")[0], "Never touch vendor.") {
		t.Errorf("the child's context is: %+v", child.Messages)
	}
	p.holds("a.txt", "new\n")
	p.tend("undo")
	if difference := before.Diff(p.tree()); difference != "" {
		t.Errorf("one undo left:\n%s", difference)
	}
}

func TestChildHasNoMoreRights(t *testing.T) {
	p := newTrial(t, "read.txt", "old\n", ".env", "KEY=1", "../outside/x.txt", "far away")
	p.cast(scripts{
		"parent":            {modeltest.Call("read", `{"path":"read.txt"}`), modeltest.Call("read", `{"path":".env"}`), delegating("@../outside/x.txt")},
		"@../outside/x.txt": {writing("read.txt"), writing("new.txt"), modeltest.Call("bash", `{"command":"cat .env"}`), delegating("grandchild")},
	})
	before := p.tree()
	_, end, status := p.runParent("--allow-command", "--yes")
	p.gotResults("@../outside/x.txt", "error[not_allowed]", "error[not_allowed]", "error[denied]", `there is no tool named "delegate"`)
	p.gotResults("parent", "old", "error[private]", "Refused, which binds you too: error[not_allowed]")
	if status != 3 || len(end.Refusals) != 4 || before.Diff(p.tree()) != "" {
		t.Errorf("exit status %d, %+v", status, end)
	}

	p.runParent("--allow-write")
	p.gotResults("@../outside/x.txt", "error[revision_required]", "error[needs_approval]", "error[not_allowed]", "error[invalid]")
}

func TestReadOnlyChild(t *testing.T) {
	p := newTrial(t)
	p.cast(scripts{
		"parent": {modeltest.Call("delegate", `{"tasks":[{"prompt":"look","read_only":true}]}`), writing("p.txt")},
		"look":   {writing("new.txt"), modeltest.Call("bash", `{"command":"touch new.txt"}`)},
	})
	_, _, status := p.runParent("--allow-write", "--allow-command", "--yes")
	p.gotResults("look", "this task is read-only", "this task is read-only")
	p.gotResults("parent", "[task 1] finished", "done")
	if child := p.lastOf("look"); status != 0 || slices.Contains(child.ToolNames(), "write") || !strings.Contains(child.Said("system")[0], "You can only read") {
		t.Errorf("exit status %d; the child has %v", status, child.ToolNames())
	}
}

func TestChildrenShareTheTurnsSteps(t *testing.T) {
	p := newTrial(t)
	endless := slices.Repeat([]modeltest.Step{modeltest.Call("ls", "{}")}, 50)
	p.cast(scripts{"parent": {delegating("a", "b")}, "a": endless, "b": endless})
	_, end, _ := p.runParent("--max-steps", "9")
	p.gotResults("parent", "[b] did not finish: the turn has no model requests left")
	if requests := len(p.model.Requests()); requests != 9 || end.Stop != "done" {
		t.Errorf("%d requests, %+v", requests, end)
	}
}

func TestOneChildSpoilsNoOthersReport(t *testing.T) {
	p := newTrial(t)
	p.cast(scripts{
		"parent": {delegating("long", "broken", "short"), delegating(slices.Repeat([]string{"many"}, 9)...)},
		"long":   {modeltest.Text(strings.Repeat("a line of the report\n", 500))},
		"broken": {modeltest.Status(401)},
		"short":  {modeltest.Text("Brief.")},
	})
	p.runParent("--context-window", "8000")
	p.gotResults("parent", "[short] finished\n  Brief.", "error[too_large]")
	if reports := p.lastOf("parent").Results()[0]; len(reports) > 6100 || !strings.Contains(reports, "artifact://") || !strings.Contains(reports, "[broken] did not finish") {
		t.Errorf("in %d bytes: %s", len(reports), reports)
	}
}
