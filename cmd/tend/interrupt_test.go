//go:build unix

package main

import (
	"testing"

	"tend/internal/testutil/modeltest"
)

// stages are the places where Ctrl+C can find a turn. Each leads there, and
// returns what the model must later be told of its calls.
var stages = map[string]func(s *seat, begin func()) (results []string){
	"while the model answers": func(s *seat, begin func()) []string {
		s.model.Add(modeltest.Stall(modeltest.Chunk(`{"content":"Let me see"}`, "")))
		begin()
		s.expect("Let me see")
		return []string{}
	},
	"at a question": func(s *seat, begin func()) []string {
		s.model.Add(thenWrite("write", `{"path":"late","content":"x"}`))
		begin()
		s.expect("/n> ")
		return []string{"interrupted", "interrupted"}
	},
	"during a command": func(s *seat, begin func()) []string {
		s.model.Add(thenWrite("bash", `{"command":"touch begun; sleep 100; echo x > late"}`))
		begin()
		s.answer("sleep 100", "y")
		s.awaitFile("begun")
		return []string{"interrupted", "interrupted"}
	},
}

func thenWrite(name, arguments string) modeltest.Step {
	return modeltest.Calls(modeltest.ToolCall{Name: name, Arguments: arguments}, modeltest.ToolCall{Name: "write", Arguments: `{"path":"late","content":"x"}`})
}

func TestCtrlCEndsARunWithStatus130(t *testing.T) {
	for name, reach := range stages {
		t.Run(name, func(t *testing.T) {
			s := &seat{trial: newTrial(t)}
			reach(s, func() { s.start(s.command("tend", "run", "Go.", "--allow-write", "--allow-command")) })
			s.send(ctrlC)
			s.exits(130)
			s.lacks("late")
		})
	}
}

func TestCtrlCEndsOnlyTheTurnOfAConversation(t *testing.T) {
	for name, reach := range stages {
		t.Run(name, func(t *testing.T) {
			s := newTrial(t).onTerminal()
			results := reach(s, func() { s.say("Go.") })
			s.send(ctrlC)
			s.say("Still there?")
			s.expect("Done.", "\n> ")
			s.results(results...)
			s.lacks("late")
			s.send(ctrlC)
			s.exits(130)
		})
	}
}
