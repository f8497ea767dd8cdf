//go:build unix

package main

import (
	"slices"
	"strings"
	"testing"

	"tend/internal/testutil/modeltest"
)

func (s *seat) reply(shows, line string) {
	s.Helper()
	s.expect(shows, "answer> ")
	s.send(line + "\n")
}

func TestAskUserTakesChoicesAndWords(t *testing.T) {
	p := newTrial(t)
	const database, count = `{"question":"Which \u001b[2Jone?","choices":["SQLite","Postgres"]}`, `{"question":"How many?","choices":["2","4","8"]}`
	for _, c := range []struct{ call, shows, typed, want string }{
		{database, `Which \x1b[2Jone?`, " 2. ", `"answer":"Postgres","choice":2`},
		{database, "  1  SQLite", "sqlite", `"answer":"SQLite","choice":1`},
		{database, "Which", "3", `"answer":"3"}`},
		{database, "Which", "2, but only in CI", `"answer":"2, but only in CI"}`},
		{database, "Which", "", `The user gave no answer`},
		{database, "Which", ctrlD, `The user gave no answer`},
		{count, "  c  8", "3", `"answer":"3"}`},
		{count, "  b  4", "b", `"answer":"4","choice":2`},
	} {
		s := p.onTerminal("tool", "ask_user", c.call, "--json", "--plan")
		s.reply(c.shows, c.typed)
		s.expect(c.want)
		s.exits(0)
	}
	s := p.onTerminal("tool", "ask_user", database)
	s.expect("answer> ")
	s.send(ctrlC)
	s.exits(130)
}

func TestTypingAheadAnswersNoInquiry(t *testing.T) {
	p := newTrial(t)
	typed := make(chan struct{})
	p.model.Add(func(e modeltest.Exchange) {
		<-typed
		modeltest.Call("ask_user", `{"question":"Which?"}`)(e)
	})
	s := p.onTerminal()
	s.say("Begin.")
	s.send("And another thing.\n")
	s.expect("And another thing.")
	close(typed)
	s.reply("Which?", "The second.")
	s.expect("Done.", "Done.")
	s.quit()
	p.results("The user answered: The second.")
	if said := p.model.Last().Said("user"); !slices.Equal(said, []string{"Begin.", "And another thing."}) {
		t.Errorf("the user said %q", said)
	}
}

func TestAnswerCountsAsAMessage(t *testing.T) {
	p := newTrial(t)
	asking, write := modeltest.ToolCall{Name: "ask_user", Arguments: `{"question":"What now?"}`}, modeltest.ToolCall{Name: "write", Arguments: `{"path":"a.txt","content":"new\n"}`}
	p.model.Add(
		modeltest.Calls(write),
		modeltest.Calls(asking), modeltest.Calls(write), // no answer lifts nothing
		modeltest.Calls(asking, write), // nor does one for a call that was sent before it
		modeltest.Calls(asking), modeltest.Calls(write),
		modeltest.Calls(asking), writing("b.txt"),
	)
	s := p.onTerminal("run", "Write.", "--allow-write")
	s.answer("a.txt", "n")
	s.reply("What now?", "")
	s.reply("What now?", "Leave it.")
	s.reply("What now?", "Try again.")
	s.answer("a.txt", "r")
	s.reply("What now?", "Careful.")
	s.answer("b.txt", "y")
	s.exits(0)
	p.results("denied", "no answer", "already said no", "Leave it.", "already said no", "Try again.", "done", "Careful.", "done")
}

func TestAnswerOutlastsCompaction(t *testing.T) {
	p := newTrial(t)
	answer := strings.Repeat("Green, and I mean it. ", 20) + "Truly."
	p.model.Add(modeltest.Call("ask_user", `{"question":"Which colour?"}`))
	p.talkAtLength("paint")
	s := p.onTerminal("run", "Paint.", "--context-window", "8000")
	s.reply("Which colour?", answer)
	s.expect("Compacted")
	s.exits(0)
	if digest := p.model.Last().Said("user")[0]; !strings.Contains(digest, `Asked "Which colour?", the user answered: `+answer) {
		t.Errorf("after compaction the model gets:\n%s", digest)
	}
}

func TestChildrenAskOneAtATime(t *testing.T) {
	p := newTrial(t)
	together, denied, answered := meeting(2), meeting(2), meeting(2)
	p.cast(scripts{
		"parent": {delegating("a", "b"), writing("x.txt")},
		"a":      {together(writing("x.txt")), denied(modeltest.Call("ask_user", `{"question":"Why?"}`)), answered(modeltest.Text("Stopped."))},
		"b":      {together(writing("x.txt")), denied(modeltest.Call("ls", "{}")), answered(writing("x.txt"))},
	})
	s := p.onTerminal("run", "parent", "--allow-write")
	s.answer("] Go ahead and create x.txt", "n")
	s.reply("[a] The agent asks:", "It is mine.")
	s.exits(0)
	if questions := strings.Count(s.shown, "Go ahead"); questions != 1 {
		t.Errorf("one no was not enough:\n%s", s.shown)
	}
	p.gotResults("b", "error[denied]", "", "already said no")
	p.gotResults("parent", `Asked "Why?", the user answered: It is mine.`, "already said no")
}

func TestGrantHoldsForChildrenAndParent(t *testing.T) {
	p := newTrial(t)
	together := meeting(2)
	p.cast(scripts{"parent": {delegating("a", "b"), writing("p.txt")}, "a": {together(writing("a.txt"))}, "b": {together(writing("b.txt"))}})
	s := p.onTerminal("run", "parent", "--allow-write")
	s.answer("] Go ahead", "r")
	s.expect("auto-approved: [", "auto-approved: create p.txt")
	s.exits(0)
	p.holds("a.txt", "new\n")
	p.holds("b.txt", "new\n")
}

func TestInterruptStopsEveryChild(t *testing.T) {
	p := newTrial(t)
	together := meeting(4)
	all := scripts{"parent": {delegating("a", "b", "c", "d", "e", "f")}}
	for _, name := range []string{"a", "b", "c", "d", "e", "f"} {
		all[name] = []modeltest.Step{together(modeltest.Stall(""))}
	}
	all["a"] = []modeltest.Step{together(modeltest.Call("bash", `{"command":"touch began; sleep 600"}`))}
	p.cast(all)
	s := p.onTerminal("run", "parent", "--allow-command", "--yes")
	s.awaitFile("began")
	s.send(ctrlC)
	s.exits(130)
	if requests := len(p.model.Requests()); requests != 5 {
		t.Errorf("there were %d requests, not the parent's and one from each of four children", requests)
	}
}
