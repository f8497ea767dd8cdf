package main

import (
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"tend/internal/testutil/modeltest"
)

func TestTheFirstRequestIsSmallAndEachLaterOneOnlyAddsToIt(t *testing.T) {
	p := newTrial(t, "a.txt", "one\n")
	p.model.Add(
		modeltest.Call("read", `{"path":"a.txt"}`),
		modeltest.Call("edit", `{"path":"a.txt","edits":[{"old_string":"one","new_string":"two"}]}`),
		modeltest.Call("load_tools", `{"names":["file_move"]}`),
		modeltest.Call("read", `{"path":`),
	)
	p.tend("run", "Count on.", "--allow-write", "--allow-command", "--yes")
	requests := p.model.Requests()
	if len(requests) != 5 || len(requests[0].Raw) > 7000 {
		t.Fatalf("%d requests, the first of %d bytes; want 5, and at most 7,000", len(requests), len(requests[0].Raw))
	}
	var earlier, later struct{ Messages, Tools []json.RawMessage }
	for i, request := range requests {
		earlier, later.Messages, later.Tools = later, nil, nil
		p.must(json.Unmarshal(request.Raw, &later))
		if i > 0 && (!startsWith(later.Messages, earlier.Messages) || !startsWith(later.Tools, earlier.Tools)) {
			t.Errorf("request %d does not start with the bytes of the one before:\n%s\n%s", i+1, requests[i-1].Raw, request.Raw)
		}
	}
}

func startsWith(all, start []json.RawMessage) bool {
	return len(all) >= len(start) && reflect.DeepEqual(all[:len(start)], start)
}

func TestReadsKeepTheirPlaceAroundAChange(t *testing.T) {
	p := newTrial(t, "a.txt", "before\n")
	var calls []modeltest.ToolCall
	var want []string
	for _, content := range []string{"before", "after"} {
		for i := range 20 {
			name := fmt.Sprintf("%s%d.txt", content, i)
			p.save(name, name)
			calls = append(calls, modeltest.ToolCall{Name: "read", Arguments: `{"path":"` + name + `"}`}, modeltest.ToolCall{Name: "read", Arguments: `{"path":"a.txt"}`})
			want = append(want, "1|"+name, "1|"+content)
		}
		calls = append(calls, modeltest.ToolCall{Name: "edit", Arguments: `{"path":"a.txt","edits":[{"old_string":"before","new_string":"after"}]}`})
		want = append(want, "")
	}
	p.model.Add(modeltest.Calls(calls...))
	p.tend("run", "Read them all.", "--allow-write", "--yes")
	p.results(want...)
}

func TestTimeStampsNeverDecideARevision(t *testing.T) {
	p := newTrial(t, "a.txt", "mine\n")
	was, err := os.Stat(p.path("a.txt"))
	p.must(err)
	p.model.Add(modeltest.Call("read", `{"path":"a.txt"}`), modeltest.Func(func(modeltest.Request) modeltest.Step {
		p.save("a.txt", "ours\n")
		p.must(os.Chtimes(p.path("a.txt"), was.ModTime(), was.ModTime()))
		return modeltest.Call("write", `{"path":"a.txt","content":"blind\n"}`)
	}))
	p.tend("run", "Rewrite it.", "--allow-write", "--yes")
	p.results("1|mine", "-mine\n+ours")
	p.holds("a.txt", "ours\n")
}

func TestAFileOver64MiBIsReadWithoutARevision(t *testing.T) {
	p := newTrial(t, "huge.log", strings.Repeat("line\n", 3000))
	p.must(os.Truncate(p.path("huge.log"), 64<<20+1))
	if out, _ := p.tend("tool", "read", `{"path":"huge.log"}`, "--json"); strings.Contains(out, "sha256") || !strings.Contains(out, `"next":"huge.log:2001-"`) {
		t.Errorf("read gave …%s", out[max(0, len(out)-300):])
	}
	if out, _ := p.tend("tool", "edit", `{"path":"huge.log","edits":[{"old_string":"a","new_string":"b"}]}`, "--dry-run"); !strings.HasPrefix(out, "error[too_large]") {
		t.Errorf("edit gave %s", out)
	}
}
