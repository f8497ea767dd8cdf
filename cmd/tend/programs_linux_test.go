package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// withStandIn puts a program on PATH that records its environment and fails. check reads the record.
func withStandIn(p *trial, process *exec.Cmd, name string) (check func()) {
	record := p.path("../" + name + ".env")
	p.save("../bin/"+name, "#!/bin/sh\nexport -p >'"+record+"'\nexit 7\n")
	p.must(os.Chmod(p.path("../bin/"+name), 0o700))
	process.Env = append(process.Env, "PATH="+p.path("../bin"), "ANTHROPIC_API_KEY=sk-withheld", "ORDINARY=passed")
	return func() {
		got, err := os.ReadFile(record)
		p.must(err)
		if !strings.Contains(string(got), "ORDINARY=") || strings.Contains(string(got), "sk-withheld") {
			p.Errorf("%s got this environment:\n%s", name, got)
		}
	}
}

func TestTheEditorAndTheClipboardGetNoKeys(t *testing.T) {
	p := newTrial(t)
	process := p.command("tend")
	process.Env = append(process.Env, "VISUAL=edit")
	checkEditor := withStandIn(p, process, "edit")
	checkClipboard := withStandIn(p, process, "xclip")
	w := p.startInWindow(200, process)
	w.shows("asks first")
	w.press("\x16")
	w.shows("clipboard holds no image")
	checkClipboard()
	w.press("\x07")
	w.shows("the draft is unchanged")
	checkEditor()
}

func TestTheInstallerGetsNoKeys(t *testing.T) {
	p := newTrial(t, "tiny.gguf", "GGUF")
	process := p.command("tend", "--local", "--model", p.path("tiny.gguf"))
	check := withStandIn(p, process, "brew")
	w := p.startInWindow(200, process)
	w.shows("brew install llama.cpp")
	w.press("y", keyEnter)
	w.shows("exit status 7")
	check()
}
