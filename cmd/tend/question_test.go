package main

import (
	"fmt"
	"strings"
	"testing"

	"tend/internal/testutil/modeltest"
)

func creating(name string) modeltest.Step {
	return modeltest.Call("write", fmt.Sprintf(`{"path":%q,"content":"new"}`, name))
}

func running(command string) modeltest.Step {
	return modeltest.Call("bash", fmt.Sprintf(`{"command":%q}`, command))
}

func reading(name string) modeltest.Step {
	return modeltest.Call("read", fmt.Sprintf(`{"path":%q}`, name))
}

const oneToTwo = `{"path":"a.txt","edits":[{"old_string":"one","new_string":"two"}]}`

func TestAQuestionShowsTheDiffAndWaits(t *testing.T) {
	for answer, yes := range map[string]bool{"y\n": true, " YES \n": true, "n\n": false, "\x1b\n": false, ctrlD: false} {
		t.Run(fmt.Sprintf("%q", answer), func(t *testing.T) {
			p := newTrial(t, "a.txt", "one\n")
			before := p.tree()
			s := p.onTerminal("tool", "edit", oneToTwo, "--allow-write")
			s.expect("-one\n+two\n", "yes, once", "/n> ")
			for _, unclear := range []string{"\n", "a good idea\n", "yes but wait\n"} {
				s.send(unclear)
				s.expect("Type one of the letters", "/n> ")
			}
			if difference := before.Diff(p.tree()); difference != "" {
				t.Errorf("changed before the answer:\n%s", difference)
			}
			if s.send(answer); yes {
				s.exits(0)
				p.holds("a.txt", "two\n")
			} else {
				s.expect("error[denied]")
				s.exits(3)
				p.holds("a.txt", "one\n")
			}
		})
	}
}

func TestNothingReachesTheTerminalAsAControlCode(t *testing.T) {
	p := newTrial(t)
	p.model.Add(
		modeltest.Call("write", `{"path":"a.txt","content":"safe\u001b[2K\rhidden\u202e\n"}`),
		modeltest.Call("bash", `{"command":"true \u001b[8m; false"}`),
		modeltest.Text("\x1b]0;title\aBye."),
	)
	s := p.onTerminal("run", "Go.", "--allow-write", "--allow-command")
	s.answer(`+safe\x1b[2K\rhidden\u202e`, "y")
	s.answer(`true \x1b[8m; false`, "n")
	s.expect("Bye.")
	if s.exits(0); strings.ContainsAny(s.shown, "\x1b\r\a\u202e") {
		t.Errorf("the terminal got %q", s.shown)
	}
}

func TestAQuestionIsSeenWhenStandardErrorIsRedirected(t *testing.T) {
	p := newTrial(t, "a.txt", "one\n")
	s := p.startOnTerminal(p.command("sh", "-c", `tend tool edit "$0" --allow-write 2>/dev/null`, oneToTwo))
	s.answer("+two", "y")
	s.exits(0)
}

func TestASaveDuringAQuestionSurvivesAYes(t *testing.T) {
	p := newTrial(t, "a.txt", "one\n")
	p.model.Add(modeltest.Call("edit", oneToTwo), creating("b.txt"))
	s := p.onTerminal("run", "Go.", "--allow-write")
	s.expect("+two")
	p.save("a.txt", "one\nsaved\n")
	s.answer("edit a.txt", "y")
	s.expect("+new")
	p.save("b.txt", "saved")
	s.answer("create b.txt", "y")
	s.exits(0)
	p.results("error[stale]", "error[")
	p.holds("a.txt", "one\nsaved\n")
	p.holds("b.txt", "saved")
}

func TestRemainingCoversTheTurnsFileChangesAndNoCommand(t *testing.T) {
	p := newTrial(t)
	p.model.Add(creating("a"), creating("b"), running("echo hi"), modeltest.Text("Over."), creating("c"))
	s := p.onTerminal()
	s.say("First.")
	s.answer("create a", "r")
	s.expect("auto-approved: create b")
	s.answer("echo hi", "y")
	s.say("Second.")
	s.answer("create c", "n")
	s.quit()
	p.holds("b", "new")
	p.lacks("c")
}

func TestAlwaysLastsTheSessionForItsOwnKind(t *testing.T) {
	p := newTrial(t)
	p.model.Add(creating("a"), running("echo one"), modeltest.Text("Over."), creating("b"), running("printf two"))
	s := p.onTerminal()
	s.say("First.")
	s.answer("create a", "a")
	s.answer("ALL commands", "a")
	s.say("Second.")
	s.expect("auto-approved: create b", "auto-approved: run printf two")
	s.quit()
	p.results("done", "one\n", "done", "two\n")
}

func TestNoIsAHardStopUntilTheNextMessage(t *testing.T) {
	p := newTrial(t, "a.txt", "one\n")
	p.model.Add(
		running("echo granted"), modeltest.Call("edit", oneToTwo),
		modeltest.Call("file_delete", `{"paths":["./a.txt"]}`), running("echo two > a.txt"), creating("other"), modeltest.Text("Stopped."),
		running("echo granted again"), modeltest.Call("edit", oneToTwo),
	)
	s := p.onTerminal()
	s.say("First.")
	s.answer("echo granted", "a")
	s.answer("+two", "n")
	s.answer("echo two > a.txt", "n")
	s.answer("create other", "y")
	s.say("Now you may.")
	s.expect("auto-approved: run echo granted again")
	s.answer("-one\n+two", "y")
	s.quit()
	p.results("granted", "another way", "error[denied]", "error[denied]", "done", "granted again", "done")
}

func TestAReasonReachesTheModelAndCountsAsAMessage(t *testing.T) {
	p := newTrial(t, "a.txt", "one\n")
	p.model.Add(modeltest.Call("edit", oneToTwo), modeltest.Call("edit", strings.Replace(oneToTwo, "two", "2", 1)))
	s := p.onTerminal("run", "Go.", "--allow-write")
	s.answer("+two", "No, use a digit")
	s.answer("+2", "y")
	s.exits(0)
	p.results("use a digit", "done")
	p.holds("a.txt", "2\n")
}

func TestAReadOutsideIsPutToThePersonByFolder(t *testing.T) {
	p := newTrial(t, "../outside/a", "A", "../outside/b", "B", "../outside/.env", "secret", "../other/c", "C")
	p.model.Add(
		reading("../outside/a"), reading("../outside/a"), reading("../outside/b"), reading("../outside/.env"),
		creating("../outside/new"), reading("../other/c"), reading("../other/c"),
	)
	s := p.onTerminal("run", "Go.", "--allow-write", "--yes")
	s.answer("outside is outside the project", "y")
	s.answer("outside is outside the project", "a")
	s.answer("other is outside the project", "n")
	s.exits(0)
	p.results("1|A", "1|A", "1|B", "error[private]", "error[outside_root]", "error[denied]", "error[denied]")
}

func TestALineTypedAheadIsAMessageAndNoAnswer(t *testing.T) {
	p := newTrial(t)
	p.model.Add(creating("a"), modeltest.Text("Refused."), modeltest.Text("Got a letter."))
	s := p.onTerminal()
	s.say("Go.\ny")
	s.answer("create a", "n")
	s.expect("Got a letter.")
	s.quit()
	p.lacks("a")
}
