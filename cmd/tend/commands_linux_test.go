package main

import (
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"tend/internal/testutil/modeltest"
	"tend/internal/testutil/needs"
)

func TestAPrefixGrantCoversOnlyItselfAndRunsConfined(t *testing.T) {
	p := newTrial(t, "../outside/keep", "")
	p.model.Add(running("cp source ../outside/read"), running("cp source ../outside/unseen"), running("cp source a && touch b"), running("cp source c"))
	p.save("source", "x")
	s := p.onTerminal("run", "Go.", "--allow-command")
	s.answer("start with `cp`", "p")
	s.expect("auto-approved: run cp source ../outside/unseen")
	s.answer("start with `touch`", "n")
	s.answer("cp source c", "y")
	s.exits(0)
	p.holds("../outside/read", "x")
	p.lacks("../outside/unseen")
	p.results("[exit 0]", "`unsandboxed`", "error[denied]", "create c")
}

func TestUnsandboxedAsksEvenWhenAllIsApproved(t *testing.T) {
	p := newTrial(t, "../outside/keep", "")
	p.model.Add(modeltest.Call("bash", `{"command":"printf x > ../outside/out","unsandboxed":true}`))
	s := p.onTerminal("run", "Go.", "--allow-command", "--yes", "--sandbox", "on")
	s.answer("outside the sandbox", "y")
	s.exits(0)
	p.holds("../outside/out", "x")
}

func TestSandboxOnConfinesWhatAPersonApproved(t *testing.T) {
	p := newTrial(t, "../outside/keep", "")
	s := p.onTerminal("tool", "bash", `{"command":"printf x > ../outside/out"}`, "--allow-command", "--sandbox", "on")
	s.answer("it runs confined", "y")
	s.exits(0)
	p.lacks("../outside/out")
}

func TestAProcessOutsideTheSandboxGetsNothingUnseen(t *testing.T) {
	needs.Program(t, "node")
	p := newTrial(t, "../outside/keep", "")
	const escape = `fs.writeFileSync('../outside/out', 'x')`
	p.model.Add(
		modeltest.Call("node_eval", `{"code":"1"}`), running("true"), modeltest.Call("node_eval", `{"code":"2"}`),
		modeltest.Call("node_eval", `{"reset":true,"code":"`+escape+`"}`),
	)
	s := p.onTerminal("run", "Go.", "--allow-command")
	s.answer("In Node:\n1", "y")
	s.answer("ALL commands", "a")
	s.answer("runs outside the sandbox", "y")
	s.expect("auto-approved: run in Node")
	s.exits(0)
	p.lacks("../outside/out")
}

// brood starts children that each try another way to stay: deaf to TERM, in a
// group of their own, and as a daemon. Each writes its id to a file.
const brood = `child() { "$@" sh -c 'trap "" TERM HUP; echo $$ >> pids; exec sleep 300' & }; child env; child timeout 300; child setsid -f; ` +
	`until [ "$(cat pids | wc -l)" = 3 ]; do sleep 0.02; done; touch begun`

func (p *trial) broodEnds() {
	p.Helper()
	pids, err := os.ReadFile(p.path("pids"))
	p.must(err)
	for pid := range strings.FieldsSeq(string(pids)) {
		for start := time.Now(); ; time.Sleep(10 * time.Millisecond) {
			if stat, err := os.ReadFile("/proc/" + pid + "/stat"); err != nil || strings.Contains(string(stat), ") Z") {
				break
			} else if time.Since(start) > patience {
				p.Fatalf("this outlived tend: %s", stat)
			}
		}
	}
}

func TestNoProcessOutlivesTend(t *testing.T) {
	t.Parallel()
	for name, signal := range map[string]syscall.Signal{"exit": 0, "interrupt": syscall.SIGINT, "hang-up": syscall.SIGHUP, "kill": syscall.SIGKILL} {
		t.Run(name, func(t *testing.T) {
			p := newTrial(t)
			if signal == 0 {
				p.model.Add(running(brood))
			} else {
				p.model.Add(running(brood + "; wait"))
			}
			s := p.onTerminal("run", "Go.", "--allow-command", "--yes")
			s.awaitFile("begun")
			p.must(s.process.Process.Signal(signal))
			_ = s.process.Wait()
			p.broodEnds()
		})
	}
}

func TestStoppingAJobEndsAllThatItStartedAndNoOtherJob(t *testing.T) {
	p := newTrial(t, "brood.sh", brood+"; echo up; wait")
	p.model.Add(
		modeltest.Call("bash", `{"command":"sleep 300","background":true}`), modeltest.Call("bash", `{"command":"bash brood.sh","background":true}`),
		modeltest.Call("job", `{"id":2,"pattern":"up","timeout":100}`), modeltest.Call("job", `{"id":2,"action":"stop"}`), modeltest.Call("job", `{"id":1}`),
	)
	s := p.onTerminal("--yes")
	s.say("Go.")
	s.expect("Done.")
	p.broodEnds()
	p.results("job 1", "job 2", "up", "stopped", "job 1: running")
	s.quit()
}

func TestAFloodOfOutputNeedsLittleMemory(t *testing.T) {
	const limitKiB = 100 << 10
	if build, _ := debug.ReadBuildInfo(); slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector's own memory would be counted")
	}
	p := newTrial(t)
	flood := p.command("tend", "tool", "bash", `{"command":"yes | head -c 150000000; grep VmHWM /proc/$PPID/status"}`, "--allow-command", "--yes")
	out, err := flood.Output()
	p.must(err)
	_, peak, _ := strings.Cut(string(out), "VmHWM:")
	var kiB int
	if _, err := fmt.Sscan(peak, &kiB); err != nil || kiB > limitKiB {
		t.Errorf("the peak is %q", peak)
	}
}

func TestTheExamplesOfTheCommandsPageWork(t *testing.T) {
	p := newTrial(t)
	for _, settings := range slices.Concat(p.examples("settings.md", "toml"), p.examples("commands.md", "toml")) {
		p.save("../tend/config.toml", settings)
		if _, status := p.tend("tools"); status != 0 {
			t.Errorf("these settings are refused:\n%s", settings)
		}
	}
	p.save("../tend/config.toml", "")
	p.replay(p.examples("commands.md", "console")[0])
}

func TestConsoleListsShowsAndStopsJobs(t *testing.T) {
	p := newTrial(t)
	p.model.Add(modeltest.Call("bash", `{"command":"echo $((6*7))th; sleep 300","background":true}`), modeltest.Call("job", `{"id":1,"pattern":"th","timeout":100}`))
	w := p.inWindow(80, "--yes", "--task", "Go.")
	w.shows("Done.", idle)
	w.press("/jobs", keyEnter)
	w.shows("Done.", "1  running for", "sleep 300")
	w.press("/jobs 1", keyEnter)
	w.shows("Job 1: running", "42th")
	w.press("/jobs stop 1", keyEnter)
	w.shows("Job 1: exit 143")
	w.press("/jobs one", keyEnter)
	w.shows("takes a job's number")
}
