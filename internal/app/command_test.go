package app_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"tend/internal/app"
	"tend/internal/base/fault"
	"tend/internal/executor/event"
	"tend/internal/executor/policy"
	"tend/internal/journal"
	"tend/internal/model"
)

func scratchHome(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("TEND_HOME", t.TempDir())
}

func open(t *testing.T, front app.FrontEnd) *app.Project {
	t.Helper()
	front.Emit = func(event.Event) {}
	p, err := app.Open(t.Context(), app.Options{Root: t.TempDir(), Mode: policy.Mode{AllowWrite: true, Approve: policy.Edits}}, front)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { p.Close(t.Context()) })
	return p
}

// write makes a file in a turn of its own, and returns that turn's id.
func write(t *testing.T, p *app.Project, name string) string {
	t.Helper()
	c := p.Conversation()
	turn := app.Turn{Author: journal.Author{By: "test", Title: name}, FrontEnd: c.Executor.FrontEnd}
	result := c.Call(t.Context(), turn, model.Call{Name: "write", Arguments: `{"path":"` + name + `","content":"x"}`})
	turns, err := p.Turns(t.Context(), false)
	if !result.OK || err != nil {
		t.Fatal(result.Text, err)
	}
	return turns[0].ID
}

func run(t *testing.T, p *app.Project, name, argument string) {
	t.Helper()
	if _, err := p.RunCommand(t.Context(), name, argument); err != nil {
		t.Fatal(err)
	}
}

func exists(p *app.Project, name string) bool {
	_, err := os.Stat(filepath.Join(p.Workspace.Root, name))
	return err == nil
}

func TestUndoAndRedoTakeAnIDOfThisProject(t *testing.T) {
	scratchHome(t)
	p := open(t, app.FrontEnd{})
	other := open(t, app.FrontEnd{})
	first := write(t, p, "a")
	write(t, p, "b")
	foreign := write(t, other, "c")

	for _, argument := range []string{first[:1], first + " " + first, "--all", foreign} {
		if _, err := p.RunCommand(t.Context(), "undo", argument); !fault.Is(err, fault.Invalid) {
			t.Errorf("/undo %s gave %v", argument, err)
		}
	}
	run(t, p, "undo", first[:6])
	if exists(p, "a") || !exists(p, "b") || !exists(other, "c") {
		t.Error("/undo did not take back just the named turn")
	}
	run(t, p, "redo", first+" --force")
	if !exists(p, "a") {
		t.Error("/redo did not put it back")
	}
}

func TestANewConversationKeepsOnlyTheMode(t *testing.T) {
	scratchHome(t)
	p := open(t, app.FrontEnd{})
	run(t, p, "plan", "")
	before := p.Conversation()
	run(t, p, "new", "")
	after := p.Conversation()
	was := before.Executor
	is := after.Executor
	if after.Session == before.Session || is.Policy == was.Policy || is.Workspace == was.Workspace || is.Toolset == was.Toolset || is.Revisions == was.Revisions {
		t.Error("the conversations share their id, grants, tools or revisions")
	}
	if !is.Policy.Mode().Plan {
		t.Error("plan mode was left")
	}
}

func TestAnEditorLacksTheCommandsThatSwitchConversations(t *testing.T) {
	scratchHome(t)
	p := open(t, app.FrontEnd{KeepsConversations: true})
	for _, name := range []string{"new", "resume", "rewind", "share", "exit"} {
		_, listed := app.FindCommand(p.Commands(), name)
		_, err := p.RunCommand(t.Context(), name, "")
		if listed || !fault.Is(err, fault.Unsupported) {
			t.Errorf("/%s: listed is %t, and running it gave %v", name, listed, err)
		}
	}
	if _, err := p.RunCommand(t.Context(), "dance", ""); !errors.Is(err, app.ErrNoCommand) {
		t.Errorf("/dance gave %v", err)
	}
}

func TestSplitCommand(t *testing.T) {
	for line, want := range map[string][2]string{"/undo": {"undo", ""}, "/plan\n a  b ": {"plan", "a  b"}} {
		name, argument, ok := app.SplitCommand(line)
		if !ok || [2]string{name, argument} != want {
			t.Errorf("%q gave %q, %q, %t", line, name, argument, ok)
		}
	}
	for _, line := range []string{"", "/", "/ x", " /undo", "/etc/hosts is a path", "/* a comment */"} {
		if _, _, ok := app.SplitCommand(line); ok {
			t.Errorf("%q counts as a command", line)
		}
	}
}
