package main

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"tend/internal/testutil/modeltest"
	"tend/internal/testutil/needs"
	"tend/internal/testutil/treetest"
)

func bashCall(script string) []string {
	return []string{"tool", "bash", fmt.Sprintf(`{"command":%q}`, script), "--allow-command", "--yes", "--sandbox", "off"}
}

// untilGo makes a script tell that it has come so far, and wait for the test.
const untilGo = "touch ../tmp/there; until test -e ../tmp/go; do sleep 0.01; done"

// startUntilThere returns once the script has made ../tmp/there.
func (p *trial) startUntilThere(script string) (kill, finish func()) {
	command := p.command("tend", bashCall(script)...)
	p.must(command.Start())
	for start := time.Now(); ; time.Sleep(200 * time.Microsecond) {
		if _, err := os.Lstat(p.path("../tmp/there")); err == nil {
			break
		}
		if time.Since(start) > patience {
			p.Fatal("the command did not get there")
		}
	}
	kill = func() {
		_ = command.Process.Kill() // it may have finished
		_ = command.Wait()
	}
	return kill, func() {
		p.save("../tmp/go", "")
		p.must(command.Wait())
	}
}

func (p *trial) undoes(flags ...string) {
	p.Helper()
	if out, err := p.command("tend", append([]string{"undo"}, flags...)...).CombinedOutput(); err != nil {
		p.Fatalf("undo: %v\n%s", err, out)
	}
}

// inStore returns the one path of the project's store that fits a pattern.
func (p *trial) inStore(pattern string) string {
	found, _ := filepath.Glob(p.path("../tend/state/journal/*/" + pattern))
	if len(found) != 1 {
		p.Fatalf("the store has %q for %s", found, pattern)
	}
	return found[0]
}

// withoutTimes suits commands, for which a new time alone is no change.
func withoutTimes(tree treetest.Tree) treetest.Tree {
	nanoseconds := regexp.MustCompile(` \d{19}\b`)
	for name, facts := range tree {
		tree[name] = nanoseconds.ReplaceAllString(facts, "")
	}
	return tree
}

func TestACommandIsUndoneWhereverTendWasKilled(t *testing.T) {
	operations := []string{"echo new > X", "echo more >> X", "rm -rf X", "mkdir -p X", "mv -T X Y", "cp -r X Y", "ln -sfn X Y", "chmod 750 X", "sed -i s/^/x/ X"}
	names := []string{"a", "b", "d", "d/f", "d/e", "d/e/f", "data", "data/f", "n", "n/f"}
	rounds := 12
	_, _ = fmt.Sscan(os.Getenv("TEND_TEST_ROUNDS"), &rounds) // it is seldom set
	for seed := range rounds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(uint64(seed), 1))
			pick := func(from []string) string { return from[random.IntN(len(from))] }
			p := newTrial(t, ".gitignore", "data\n", "first", "0", "a", "1", "b", "2", "d/f", "3", "d/e/f", "4", "data/f", "5")
			before := withoutTimes(p.tree())
			// Its processes inherit the lock, so that is free once all have ended.
			lines := []string{"exec 9> ../tmp/lock; flock 9; rm first"}
			const length = 15
			mark := random.IntN(length)
			for n := range length {
				lines = append(lines, strings.NewReplacer("X", pick(names), "Y", pick(names)).Replace(pick(operations)))
				if n == mark {
					lines = append(lines, "touch ../tmp/there")
				}
			}
			script := strings.Join(lines, "\n")
			kill, _ := p.startUntilThere(script)
			time.Sleep(time.Duration(random.IntN(10_000)) * time.Microsecond)
			kill()
			lock := flock.New(p.path("../tmp/lock"))
			p.must(lock.Lock())
			p.must(lock.Close())
			p.undoes()
			if difference := before.Diff(withoutTimes(p.tree())); difference != "" {
				t.Errorf("%s\n\n%s", script, difference)
			}
		})
	}
}

func TestWorkAfterAKillIsNotTheCommands(t *testing.T) {
	p := newTrial(t, "a", "old\n")
	kill, _ := p.startUntilThere("echo command > a; " + untilGo)
	kill()
	earlier := time.Now().Add(-time.Hour)
	p.must(os.Chtimes(p.inStore("pending/*.command"), earlier, earlier))
	p.save("a", "an hour's work\n")
	if _, status := p.tend("undo"); status != 1 {
		t.Errorf("undo exited with %d, want a conflict", status)
	}
	p.holds("a", "an hour's work\n")
	p.undoes("--force")
	p.holds("a", "old\n")
}

func TestWhatWasSavedOutlastsAFailureToRecord(t *testing.T) {
	p := newTrial(t, "a", "one\n", "b", "two\n")
	_, finish := p.startUntilThere("rm a; echo new > b; " + untilGo)
	entries := p.inStore("entries")
	p.must(os.Remove(entries))
	p.must(os.WriteFile(entries, nil, 0o600))
	finish()
	p.must(os.Remove(entries))
	p.must(os.Mkdir(entries, 0o700))
	p.undoes()
	p.holds("a", "one\n")
	p.holds("b", "two\n")
}

func TestTheProjectIsRenamedWhileACommandRuns(t *testing.T) {
	p := newTrial(t, "a", "one\n", "b", "two\n")
	p.env = []string{"HOME=" + p.path("..")} // the temporary folder around it is not covered
	_, finish := p.startUntilThere("echo new | tee a made; " + untilGo + "; echo more >> a; rm b")
	p.must(os.Rename(p.root, p.path("../renamed")))
	p.root = p.path("../renamed")
	finish()
	p.undoes()
	p.holds("a", "one\n")
	p.holds("b", "two\n")
	p.lacks("made")
}

func TestAServiceIsCoveredInEachCallOfAnInterpreter(t *testing.T) {
	needs.Program(t, "python3")
	p := newTrial(t, "a", "one\n")
	listener, err := new(net.ListenConfig).Listen(t.Context(), "unix", p.path("../s"))
	p.must(err)
	defer listener.Close()
	go func() {
		if client, err := listener.Accept(); err == nil {
			_, _ = bufio.NewReader(client).ReadString('\n')
			_ = os.Remove(p.path("a")) // checked below
			_ = client.Close()
		}
	}()
	p.model.Add(
		modeltest.Call("python_eval", `{"code":"import socket; s = socket.socket(socket.AF_UNIX); s.connect('../s')"}`),
		modeltest.Call("python_eval", `{"code":"s.send(b'delete\\n'); s.recv(1)"}`),
		modeltest.Text("Done."),
	)
	p.tend("run", "Go.", "--allow-command", "--yes")
	p.lacks("a")
	p.undoes()
	p.holds("a", "one\n")
}

func TestTheTimeoutStandsStillWhileACommandIsHeld(t *testing.T) {
	large := strings.Repeat("x", 2<<20)
	p := newTrial(t, "take", large, "../tend/config.toml", "[undo]\nmax_size_mb = 1\n")
	s := p.onTerminal("tool", "bash", `{"command":"echo new > take","timeout":2}`, "--allow-command", "--yes")
	s.expect("overwrite take (2.0 MiB)", "/n> ")
	time.Sleep(2500 * time.Millisecond)
	p.holds("take", large)
	s.send("y\n")
	s.exits(0)
	p.holds("take", "new\n")
}

func TestWhatADebuggedProgramDeletesComesBack(t *testing.T) {
	needs.Program(t, "dlv")
	p := newTrial(t, "go.mod", "module wipe\n\ngo 1.24\n", ".gitignore", "data\n", "data/only", "only",
		"main.go", "package main\n\nimport \"syscall\"\n\nfunc main() {\n\tsyscall.Unlink(\"data/only\")\n}\n")
	p.model.Add(
		modeltest.Call("debug", `{"action":"launch","program":"main.go","timeout":100,"breakpoints":[{"path":"main.go","line":6}]}`),
		modeltest.Call("debug", `{"action":"continue"}`),
		modeltest.Text("Done."),
	)
	p.tend("run", "Go.", "--allow-command", "--yes")
	p.results("main.go:6", "exited")
	p.lacks("data/only")
	p.undoes()
	p.holds("data/only", "only")
}
