package main

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"tend/internal/testutil/modeltest"
)

func TestAKilledTurnResumes(t *testing.T) {
	const waiting = `{"command":"touch reached; while [ -e reached ]; do sleep 0.05; done"}`
	for name, moment := range map[string]struct {
		stall   bool
		before  []modeltest.Step
		results []string
	}{
		"before the first answer": {stall: true},
		"between steps":           {true, []modeltest.Step{modeltest.Call("read", `{"path":"a"}`)}, []string{"alpha"}},
		"in a command": {false, []modeltest.Step{modeltest.Calls(
			modeltest.ToolCall{Name: "read", Arguments: `{"path":"a"}`}, modeltest.ToolCall{Name: "bash", Arguments: waiting},
		)}, []string{"alpha", "may or may not have taken effect"}},
	} {
		t.Run(name, func(t *testing.T) {
			p := newTrial(t, "a", "alpha\n")
			if p.model.Add(moment.before...); moment.stall {
				p.model.Add(modeltest.Func(func(modeltest.Request) modeltest.Step {
					p.save("reached", "")
					return modeltest.Stall(modeltest.Chunk(`{"content":"Half an"}`, ""))
				}))
			}
			command := p.command("tend", "run", "First.", "--allow-command", "--yes")
			p.must(command.Start())
			for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
				if _, err := os.Stat(p.path("reached")); err == nil {
					break
				}
			}
			p.must(command.Process.Kill())
			_ = command.Wait()
			p.must(os.Remove(p.path("reached")))

			p.model.Add(modeltest.Text("Back."))
			if out, status := p.tend("run", "Second.", "-c"); status != 0 || out != "Back.\n" {
				t.Fatalf("exit status %d: %s", status, out)
			}
			p.must(p.model.Last().CheckCalls())
			p.results(moment.results...)
			if said := strings.Join(p.model.Last().Said("user"), "\n"); slices.ContainsFunc([]string{"First.", "Second."}, func(s string) bool { return !strings.Contains(said, s) }) {
				t.Errorf("the model got %q", said)
			}
		})
	}
}
