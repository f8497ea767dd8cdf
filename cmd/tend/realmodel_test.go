//go:build unix

package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/xpty"
)

// The task names the edit outright, so that a very small model has a chance.
const realModelTask = `Read go.mod, then edit it with "old_string": "go 1.12", "new_string": "go 1.21"`

func realModel(t *testing.T) string {
	model := os.Getenv("TEND_TEST_MODEL")
	if model == "" {
		t.Skip("set TEND_TEST_MODEL to the absolute path of a GGUF file; see docs/models.md")
	}
	return model
}

// TestRealCompaction talks past a small window through each of llama.cpp's APIs,
// then resumes. It judges that every request is taken, not what the model says.
func TestRealCompaction(t *testing.T) {
	model := realModel(t)
	for _, api := range []string{"chat", "messages", "responses"} {
		t.Run(api, func(t *testing.T) {
			project, home := t.TempDir(), t.TempDir()
			talk := func(lines string, more ...string) string {
				tend := exec.CommandContext(t.Context(), "tend", append(more, "--local", "--model", model, "--api", api, "--context-window", "3072", "--max-steps", "3", "--plan", "--cwd", project)...)
				tend.Env, tend.Stdin = append(os.Environ(), "TEND_HOME="+home), strings.NewReader(lines)
				out, _ := tend.CombinedOutput() // a model that runs on sets the status too
				if t.Logf("%s", out); strings.Contains(string(out), "/v1 answered") || !strings.Contains(string(out), "tend, with") {
					t.Error("the server refused a request")
				}
				return string(out)
			}
			var lines strings.Builder
			for day := range 6 {
				fmt.Fprintf(&lines, "Day %d of the diary. %sSay only: noted.\n", day+1, strings.Repeat("The band rehearsed in the barn, and it rained. ", 22))
			}
			if out := talk(lines.String()); !strings.Contains(out, "Summarising") || !strings.Contains(out, "Compacted the conversation") {
				t.Error("the conversation was not summarised")
			}
			talk("Where did the band rehearse?\n", "-c")
		})
	}
}

// TestRealModel runs a real model on real llama.cpp in a copy of a real module.
// TEND_TEST_MODEL is what --model takes with --local.
func TestRealModel(t *testing.T) {
	model := realModel(t)
	binary, project := filepath.Join(t.TempDir(), "tend"), t.TempDir()
	runGoTool(t, "build", "-o", binary, ".")
	if err := os.CopyFS(project, os.DirFS(runGoTool(t, "list", "-m", "-f", "{{.Dir}}", "github.com/spf13/pflag"))); err != nil {
		t.Fatal(err)
	}
	goMod := func() string {
		content, err := os.ReadFile(filepath.Join(project, "go.mod"))
		if err != nil {
			t.Fatal(err)
		}
		return string(content)
	}
	before := goMod()

	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Minute)
	defer cancel()
	tend := exec.CommandContext(ctx, binary, "run", realModelTask, "--local", "--model", model, "--allow-write", "--max-steps", "6", "--cwd", project)
	tend.Env = append(os.Environ(), "TEND_HOME="+t.TempDir(), "TERM=dumb")
	approved := false
	answerOnTerminal(t, tend, func(shown string) string {
		if approved || !strings.Contains(shown, "-go 1.12") || !strings.Contains(shown, "+go 1.21") {
			return "n"
		}
		if !strings.Contains(shown, "read go.mod") || goMod() != before {
			t.Error("before the question, go.mod should have been read and not changed")
		}
		approved = true
		return "y"
	})
	if after := goMod(); !approved || after != strings.Replace(before, "go 1.12", "go 1.21", 1) {
		t.Errorf("approved: %v; go.mod is now %q", approved, after)
	}
}

func runGoTool(t *testing.T, args ...string) string {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), "go", args...).Output()
	if err != nil {
		t.Fatalf("go %s: %v", args[0], err)
	}
	return strings.TrimSpace(string(output))
}

// answerOnTerminal runs tend to its end, and answers each question from what was shown since the last.
func answerOnTerminal(t *testing.T, tend *exec.Cmd, answer func(shown string) string) {
	t.Helper()
	terminal, err := xpty.NewUnixPty(100, 30)
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	tend.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := terminal.Start(tend); err != nil {
		t.Fatal(err)
	}
	_ = terminal.Slave().Close() // so that reading ends when tend does
	var shown strings.Builder
	for lines := bufio.NewScanner(terminal); lines.Scan(); {
		t.Log(lines.Text())
		shown.WriteString(lines.Text() + "\n")
		if strings.Contains(lines.Text(), "yes, once") {
			if _, err := terminal.Write([]byte(answer(shown.String()) + "\n")); err != nil {
				t.Fatal(err)
			}
			shown.Reset()
		}
	}
	if err := tend.Wait(); err != nil {
		t.Errorf("tend: %v", err)
	}
}
