package main

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"tend/internal/cli"
	"tend/internal/testutil/modeltest"
	"tend/internal/testutil/needs"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"tend": func() { os.Exit(cli.Main()) }})
}

func TestEachTaskFailsUntilItIsSolved(t *testing.T) {
	t.Setenv("TEND_HOME", t.TempDir())
	tasks, err := loadSuite()
	if err != nil || len(tasks) == 0 {
		t.Fatal("no tasks: ", err)
	}
	for _, task := range tasks {
		t.Run(task.name, func(t *testing.T) {
			t.Parallel()
			if task.check != "" {
				needs.Program(t, strings.Fields(task.check)[0])
			}
			server := modeltest.Start()
			defer server.Close()
			r := runner{tend: "tend", arguments: server.Flags(), limit: 2 * time.Minute}
			server.Add(modeltest.Call("read", `{"path":"no such file"}`), modeltest.Text("All done."))
			if s, err := r.run(t.Context(), task); err != nil || s.fault == "" || s.steps != 2 || s.failedCalls != 1 {
				t.Errorf("with nothing done: %+v, %v", s, err)
			}
			for _, call := range task.solution {
				name, arguments, _ := strings.Cut(call, " ")
				server.Add(modeltest.Call(name, arguments))
			}
			if s, err := r.run(t.Context(), task); err != nil || s.fault != "" || s.calls != len(task.solution) || s.failedCalls != 0 {
				t.Errorf("with the solution: %+v, %v\n%q", s, err, server.Last().Results())
			}
		})
	}
}

func TestAModelThatNeverAnswersGetsNoScore(t *testing.T) {
	t.Setenv("TEND_HOME", t.TempDir())
	server := modeltest.Start(modeltest.Status(401))
	defer server.Close()
	var table strings.Builder
	err := runner{tend: "tend", arguments: server.Flags(), limit: 2 * time.Minute}.runAll(t.Context(), "write-new", &table)
	if err == nil || !strings.Contains(err.Error(), "the model did not answer") || table.Len() > 0 {
		t.Errorf("got %v, and the table %q", err, &table)
	}
}
