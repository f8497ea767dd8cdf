//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tend/internal/testutil/modeltest"
)

func TestASavedRuleFollowsItsProjectUntilItIsRemoved(t *testing.T) {
	const uname = `{"command":"uname -s"}`
	p := newTrial(t, "a.txt", "a")
	p.model.Add(modeltest.Call("bash", uname))
	w := p.inWindow(80, "--task", "Go.")
	w.shows("always allow `uname` in this project")
	w.press("s")
	w.shows("Done.", idle)
	w.press("/quit", keyEnter)
	w.ends(0)

	before := p.root
	p.root += "-moved"
	p.must(os.Rename(before, p.root))
	p.must(os.Mkdir(before, 0o700))
	exits := func(want int, more ...string) {
		t.Helper()
		if out, status := p.tend(append([]string{"tool", "bash", uname, "--allow-command"}, more...)...); status != want {
			t.Fatalf("exit %d, not %d: %s", status, want, out)
		}
	}
	exits(0)
	exits(3, "--cwd", before)

	p.save("../tend/config.toml", "[rules.deny]\ncommands = ['git push']\n")
	w = p.inWindow(200)
	w.shows("asks first")
	w.press("/rules", keyEnter)
	w.shows("Saved for this project", "allow command  uname", "config.toml", "deny command   git push", idle)
	w.typeIn("/rules remove git push", keyEnter, "/rules remove uname", keyEnter)
	w.shows("saved rule is", "Removed")
	exits(3)
}

func TestUndoableIsRememberedUntilThePersonSwitchesBack(t *testing.T) {
	p := newTrial(t, "tax.go", taxSource)
	p.model.Add(modeltest.Call("edit", floorToRound))
	w := p.inWindow(80, "--task", "Go.")
	w.shows("u  from now on")
	w.press("u")
	w.shows("Done.", "approves undoable")
	p.inWindow(80, "--approve", "ask").shows("asks first")

	p.save("../tend/config.toml", "approve = 'edits'\n")
	w = p.inWindow(80)
	w.shows("approves undoable")
	w.press(keyShiftTab)
	w.shows("plan mode")
	p.inWindow(80).shows("approves edits")
	if out, status := p.tend("tool", "write", `{"path":"new","content":""}`, "--allow-write"); status != 3 {
		t.Errorf("the setting reached `tend tool`: %s", out)
	}
}

func TestAProjectCannotChooseTheMode(t *testing.T) {
	p := newTrial(t, filepath.Join(".tend", "config.toml"), "approve = 'all'\n")
	if out, status := p.tend("trust", "--yes"); status != 0 {
		t.Fatal(out)
	}
	p.inWindow(80).shows("cannot set approve", "asks first")
}

func TestUndoableIsNotOfferedOnACommandThatCannotBeHeld(t *testing.T) {
	p := newTrial(t)
	p.model.Add(modeltest.Call("bash", `{"command":"uname"}`))
	w := p.inWindow(80, "--sandbox", "off", "--task", "Go.")
	w.shows("yes, once", "tab to give a reason")
	if strings.Contains(w.text(), "from now on") {
		t.Error(w.text())
	}
}

func TestAPlanIsCarriedOutBehindTheSameGates(t *testing.T) {
	p := newTrial(t, "tax.go", taxSource)
	p.model.Add(modeltest.Text("1. Round.\n2. Test."), modeltest.Call("edit", floorToRound), modeltest.Call("bash", `{"command":"touch made"}`))
	w := p.inWindow(80, "--plan", "--allow-command=false", "--task", "How?")
	w.shows("Carry out this plan?", "2  yes: approves edits")
	w.press("2")
	w.shows("auto-approved: edit tax.go", "not allowed", "Done.", "approves edits")
	p.lacks("made")
}

func TestAQuestionCallsThePersonBack(t *testing.T) {
	p := newTrial(t, "tax.go", taxSource)
	p.model.Add(modeltest.Call("edit", floorToRound))
	w := p.inWindow(80, "--task", "Go.")
	w.shows("yes, once")
	wrote := func(sequence string) func() bool {
		return func() bool { return strings.Contains(w.written(), sequence) }
	}
	if wrote("needs an answer")() {
		t.Error("it called someone who was there")
	}
	w.press("\x1b[O")
	w.until("the title", wrote("\x1b]2;tend needs an answer\a"))
	w.press("\x1b[I")
	w.until("the title as it was", wrote("\x1b[23;0t"))
}

func TestAJobIsCountedAndItsFailureToldOnce(t *testing.T) {
	p := newTrial(t)
	p.model.Add(modeltest.Call("bash", `{"command":"until test -e go; do sleep 0.05; done; exit 7","background":true}`))
	w := p.inWindow(120, "--yes", "--task", "Go.")
	w.shows("Done.", "· 1 job")
	p.save("go", "")
	w.shows("failed with exit 7")
	p.model.Add(modeltest.Call("ls", `{}`), modeltest.Text("Listed."))
	w.press("More.", keyEnter)
	w.shows("Listed.", idle)
	if shown := w.text(); strings.Count(shown, "failed with exit 7") != 1 || strings.Contains(shown, "· 1 job") {
		t.Error(shown)
	}
}
