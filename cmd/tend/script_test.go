package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"tend/internal/testutil/modeltest"
	"tend/internal/testutil/needs"
	"tend/internal/testutil/treetest"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"tend": main}) }

// TestScripts runs testdata/script/*.txtar against the real program. $WORK is
// the project; $HOME, $TEND_HOME and the empty folder $OUTSIDE lie outside it.
// CONTRIBUTING.md describes the commands that are added here.
func TestScripts(t *testing.T) {
	runScripts(t, testscript.Params{Dir: filepath.Join("testdata", "script")}, "")
}

// TestScriptsWithScans holds a scan to the same promises as the watcher, where both make them.
func TestScriptsWithScans(t *testing.T) {
	files := []string{filepath.Join("testdata", "script", "undo_commands.txtar")}
	runScripts(t, testscript.Params{Files: files}, "[undo]\nwatch = false\n")
}

func runScripts(t *testing.T, which testscript.Params, settings string) {
	testscript.Run(t, testscript.Params{
		Dir:   which.Dir,
		Files: which.Files,
		Setup: func(env *testscript.Env) error {
			beside := t.TempDir()
			for _, name := range []string{"HOME", "TEND_HOME", "OUTSIDE", "TMPDIR"} {
				folder := filepath.Join(beside, strings.ToLower(name))
				env.Setenv(name, folder)
				if err := os.Mkdir(folder, 0o700); err != nil {
					return err
				}
			}
			if settings != "" {
				if err := os.WriteFile(filepath.Join(env.Getenv("TEND_HOME"), "config.toml"), []byte(settings), 0o600); err != nil {
					return err
				}
			}
			env.Setenv("USERPROFILE", env.Getenv("HOME")) // the same two, as Windows names them
			env.Setenv("TMP", env.Getenv("TMPDIR"))
			env.Setenv("ProgramFiles", os.Getenv("ProgramFiles"))
			env.Setenv("NODE_PATH", os.Getenv("NODE_PATH"))
			env.Values[stateKey{}] = &scriptState{test: env.T(), trees: map[string]treetest.Tree{}}
			return os.Remove(filepath.Join(env.WorkDir, ".tmp"))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exitsCommand, "snapshot": snapshotCommand, "unchanged": unchangedCommand,
			"bytes": bytesCommand, "holds": holdsCommand, "model": modelCommand, "sent": sentCommand,
			"needs": needsCommand, "documents": documentsCommand,
		},
	})
}

type stateKey struct{}

type scriptState struct {
	test  needs.Test
	trees map[string]treetest.Tree
	model *modeltest.Server
}

func stateOf(ts *testscript.TestScript) *scriptState { return ts.Value(stateKey{}).(*scriptState) }

// needs PROGRAM...: the rest of the script drives these programs.
func needsCommand(ts *testscript.TestScript, _ bool, args []string) {
	for _, name := range args {
		needs.Program(stateOf(ts).test, name)
	}
}

// exits N PROGRAM ARGS...: the program exits with that status.
func exitsCommand(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Fatalf("%v", err)
		}
		got = exit.ExitCode()
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// snapshot [NAME]: remember every name, mode, time and content in the project.
func snapshotCommand(ts *testscript.TestScript, _ bool, args []string) {
	tree, err := treetest.Read(ts.Getenv("WORK"))
	ts.Check(err)
	stateOf(ts).trees[strings.Join(args, " ")] = tree
}

// [!] unchanged [NAME]: the project is as in the snapshot.
func unchangedCommand(ts *testscript.TestScript, negated bool, args []string) {
	want, ok := stateOf(ts).trees[strings.Join(args, " ")]
	got, err := treetest.Read(ts.Getenv("WORK"))
	ts.Check(err)
	if difference := want.Diff(got); !ok || (difference == "") == negated {
		ts.Fatalf("snapshot taken: %v, differences:\n%s", ok, difference)
	}
}

func unescape(ts *testscript.TestScript, escaped string) string {
	plain, err := strconv.Unquote(`"` + strings.ReplaceAll(escaped, `"`, `\"`) + `"`)
	ts.Check(err)
	return plain
}

// bytes FILE TEXT: write a file, with Go's escapes in the text.
func bytesCommand(ts *testscript.TestScript, _ bool, args []string) {
	path := ts.MkAbs(args[0])
	ts.Check(os.MkdirAll(filepath.Dir(path), 0o777))
	ts.Check(os.WriteFile(path, []byte(unescape(ts, args[1])), 0o666))
}

// holds FILE TEXT: the file (or stdout) has exactly these bytes.
func holdsCommand(ts *testscript.TestScript, _ bool, args []string) {
	if got, want := ts.ReadFile(args[0]), unescape(ts, args[1]); got != want {
		ts.Fatalf("%s holds %q, want %q", args[0], got, want)
	}
}

// model STEP...: start a scripted model and point tend at it. A step is
// 'say TEXT', 'status CODE', 'raw FILE', or calls as 'NAME JSON ; NAME JSON'.
func modelCommand(ts *testscript.TestScript, _ bool, args []string) {
	server := modeltest.Start()
	ts.Defer(server.Close)
	for _, step := range args {
		switch kind, rest, _ := strings.Cut(step, " "); kind {
		case "say":
			server.Add(modeltest.Text(unescape(ts, rest)))
		case "status":
			code, err := strconv.Atoi(rest)
			ts.Check(err)
			server.Add(modeltest.Failure(code, "0", `{"error":{"message":"scripted"}}`))
		case "raw":
			server.Add(modeltest.Raw(ts.ReadFile(rest)))
		default:
			var calls []modeltest.ToolCall
			for call := range strings.SplitSeq(step, " ; ") {
				name, arguments, _ := strings.Cut(call, " ")
				calls = append(calls, modeltest.ToolCall{Name: name, Arguments: arguments})
			}
			server.Add(modeltest.Calls(calls...))
		}
	}
	stateOf(ts).model = server
	ts.Setenv("TEND_BASE_URL", server.URL)
	ts.Setenv("TEND_MODEL", modeltest.Model)
}

// sent WHAT: print, of the model's last request, the 'tools', the 'raw' body, or
// each message of a role after "N: ". 'count' prints how many requests there were.
func sentCommand(ts *testscript.TestScript, _ bool, args []string) {
	server := stateOf(ts).model
	switch last := server.Last(); args[0] {
	case "count":
		fmt.Fprintln(ts.Stdout(), len(server.Requests()))
	case "tools":
		fmt.Fprintln(ts.Stdout(), strings.Join(last.ToolNames(), " "))
	case "raw":
		fmt.Fprintln(ts.Stdout(), string(last.Raw))
	default:
		for i, said := range last.Said(args[0]) {
			fmt.Fprintf(ts.Stdout(), "%d: %s\n", i+1, said)
		}
	}
}
