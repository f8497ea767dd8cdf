package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"tend/bench/measure"
	"tend/internal/cli"
	"tend/internal/testutil/modeltest"
	"tend/internal/testutil/needs"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"tend": func() { os.Exit(cli.Main()) }})
}

func newRunner(t *testing.T, url string) runner {
	needs.Program(t, "sh")
	return runner{agent: "tend", tend: "tend", url: url, model: modeltest.Model, out: t.TempDir(), limit: 2 * time.Minute, cache: cache(filepath.Join(t.TempDir(), "cache"))}
}

var greeting = task{name: "greeting", request: "Greet.", check: "grep -q hello a.txt"}

func TestTheJudgesOfGeneratedTasksAreProved(t *testing.T) {
	needs.Program(t, "python3")
	needs.Program(t, "node")
	for _, task := range slices.Concat(measure.Must(loadSuite("suite", "")), measure.Must(loadSuite("small", ""))) {
		if task.request == "" || task.check == "" || task.solution == "" {
			t.Errorf("%s lacks a part", task.name)
		}
		if task.Registry == "" {
			if err := newRunner(t, "").check(t.Context(), task); err != nil {
				t.Errorf("%s: %v", task.name, err)
			}
		}
	}
}

func TestARunIsRecordedAndReplayed(t *testing.T) {
	server := modeltest.Start(modeltest.Call("read", `{"path":"missing"}`), modeltest.Call("bash", `{"command":"echo Could not find it; exit 3"}`),
		modeltest.Call("write", `{"path":"a.txt","content":"hello"}`), modeltest.Text("Done."))
	defer server.Close()
	r := newRunner(t, server.URL)
	if err := r.runAndSave(t.Context(), greeting); err != nil {
		t.Fatal(err)
	}
	got, err := r.load(greeting, "tend")
	if err != nil || !got.Solved || got.Requests != 4 || got.Calls != 3 || got.FailedCalls != 1 || got.Weighted >= got.Bytes/2 {
		t.Fatalf("got %+v, %v", got, err)
	}
	var table strings.Builder
	err = r.replayAll(t.Context(), []task{greeting}, &table)
	if err != nil || !regexp.MustCompile(`ask +2 +1 +true\n.*edits +1 +1 +true\n.*undoable +[01] +1 +true`).MatchString(table.String()) {
		t.Errorf("got %v\n%s", err, &table)
	}
}

func TestAModelThatNeverAnswersGetsNoScore(t *testing.T) {
	server := modeltest.Start(modeltest.Status(401))
	defer server.Close()
	err := newRunner(t, server.URL).runAndSave(t.Context(), greeting)
	if err == nil || !strings.Contains(err.Error(), "the model did not answer") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyARepeatedPrefixCountsATenth(t *testing.T) {
	// The tools take 10 bytes, and each message 20.
	const first = `{"tools":["abcdef"],"messages":[{"content":"111111"},{"content":"222222"}]}`
	for second, saved := range map[string]int{
		first: 45,
		strings.Replace(first, "222222", "333333", 1): 27,
		strings.Replace(first, "111111", "333333", 1): 9,
		strings.Replace(first, "abcdef", "ghijkl", 1): 0,
	} {
		got, _, err := analyse([][]byte{[]byte(first), []byte(second)})
		if err != nil || got.Bytes != 2*len(first) || got.Bytes-got.Weighted != saved {
			t.Errorf("%s: got %+v, %v; want %d saved", second, got, err, saved)
		}
	}
}

func TestTheReportGivesGeometricMeans(t *testing.T) {
	r := newRunner(t, "")
	tasks := []task{{name: "a"}, {name: "b"}, {name: "unpaired"}}
	for path, size := range map[string]int{
		r.path(tasks[0], "tend"): 100, r.path(tasks[0], "pi"): 400, r.path(tasks[1], "tend"): 50, r.path(tasks[1], "pi"): 50, r.path(tasks[2], "tend"): 9,
	} {
		data, _ := json.Marshal(result{traffic: traffic{Requests: 1, Bytes: size, Weighted: size}})
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var table strings.Builder
	err := r.report(tasks, &table)
	if err != nil || !regexp.MustCompile(`all \(2\) +tend/pi +1.00 +0.50 +0.50`).MatchString(table.String()) {
		t.Errorf("got %v\n%s", err, &table)
	}
}
