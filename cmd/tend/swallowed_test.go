package main

import (
	"strings"
	"testing"

	"tend/internal/testutil/modeltest"
)

func TestACallThatOllamaDroppedIsAskedForAgain(t *testing.T) {
	p := newTrial(t)
	dropped := modeltest.Raw(`data: {"system_fingerprint":"fp_ollama","usage":{"completion_tokens":40}}` + "\n\n" + modeltest.Chunk("{}", "stop"))
	p.model.Add(dropped, writing("a.txt"), dropped, writing("b.txt"))
	p.tend("run", "Write it.", "--allow-write", "--yes")
	p.holds("a.txt", "new\n")
	p.holds("b.txt", "new\n")
	if said := p.model.Requests()[1].Said("user"); len(said) != 2 || !strings.Contains(said[1], "load_tools") {
		t.Errorf("the model was told %q", said)
	}
	if shown, _ := p.tend("sessions", "export"); strings.Count(shown, "## You") != 1 {
		t.Errorf("the note passes for the person's words:\n%s", shown)
	}
}
