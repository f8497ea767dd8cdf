package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// examples returns the code blocks of a page of the manual that are in one language.
func (p *trial) examples(page, language string) []string {
	p.Helper()
	content, err := os.ReadFile(filepath.Join("..", "..", "docs", page))
	p.must(err)
	var blocks []string
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(string(content), -1) {
		blocks = append(blocks, match[1])
	}
	if len(blocks) == 0 {
		p.Fatalf("%s has no %s example", page, language)
	}
	return blocks
}

// replay runs each "$ " line of a transcript, which must print the lines below it.
func (p *trial) replay(transcript string) {
	p.Helper()
	for _, step := range strings.Split("\n"+transcript, "\n$ ")[1:] {
		line, want, _ := strings.Cut(step, "\n")
		if out, err := p.command("sh", "-c", line).CombinedOutput(); err != nil || !strings.Contains(string(out), want) {
			p.Errorf("%s: %v\n%s\nwant:\n%s", line, err, out, want)
		}
	}
}

func TestTrustPage(t *testing.T) {
	p := newTrial(t)
	p.save(".tend/config.toml", p.examples("trust.md", "toml")[0])
	p.replay(p.examples("trust.md", "console")[0])
}

func TestTrustIsAskedForOnATerminal(t *testing.T) {
	p := newTrial(t, ".tend/config.toml", "[rules.allow]\ncommands = [\"true\"]\n")
	granted := func(want int) {
		t.Helper()
		if out, status := p.tend("tool", "bash", `{"command":"true"}`, "--allow-command"); status != want {
			t.Fatalf("exit status %d, want %d: %s", status, want, out)
		}
	}
	ask := func(typed string, args ...string) *seat {
		s := p.onTerminal(args...)
		s.expect("It grants:", `rules.allow.commands = ["true"]`, "[y/N] ")
		s.send(typed)
		return s
	}
	ask("\n", "trust").exits(3)
	ask(ctrlC).exits(130)
	s := ask("n\n", "--yes") // it approves calls, not the folder
	s.expect("it was left out")
	s.quit()
	granted(3)

	ask("y\n").quit()
	granted(0)
	s = p.onTerminal()
	if s.quit(); strings.Contains(s.shown, "[y/N]") {
		t.Errorf("asked again:\n%s", s.shown)
	}
	p.save(".tend/new.txt", "")
	granted(3)
	ask("y\n", "trust").exits(0)
	granted(0)
}
