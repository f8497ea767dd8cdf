package main

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/creack/pty"
)

const ctrlC, ctrlD = "\x03", "\x04"

// seat is a person's place at a dumb terminal on which tend runs.
type seat struct {
	*trial
	process  *exec.Cmd
	terminal *os.File
	// shown is all that was printed, of which expect has passed the first seen bytes.
	shown string
	seen  int
}

func (p *trial) onTerminal(args ...string) *seat {
	return p.startOnTerminal(p.command("tend", args...))
}

func (p *trial) startOnTerminal(process *exec.Cmd) *seat {
	s := &seat{trial: p}
	s.start(process)
	return s
}

func (s *seat) start(process *exec.Cmd) {
	terminal, err := pty.Start(process)
	if errors.Is(err, pty.ErrUnsupported) {
		s.Skip("this system has no pseudo-terminals")
	}
	s.must(err)
	s.Cleanup(func() { _ = terminal.Close() })
	s.process, s.terminal = process, terminal
}

// watch waits for more output, and reports whether the program still runs.
func (s *seat) watch() bool {
	buffer := make([]byte, 4096)
	n, err := s.terminal.Read(buffer)
	s.shown = strings.ReplaceAll(s.shown+string(buffer[:n]), "\r\n", "\n")
	return err == nil
}

// expect waits for each text in turn.
func (s *seat) expect(texts ...string) {
	s.Helper()
	for _, text := range texts {
		for !strings.Contains(s.shown[s.seen:], text) {
			if !s.watch() {
				s.Fatalf("%q never came. The terminal shows:\n%s", text, s.shown)
			}
		}
		s.seen += strings.Index(s.shown[s.seen:], text) + len(text)
	}
}

func (s *seat) send(keys string) {
	_, err := s.terminal.WriteString(keys)
	s.must(err)
}

// answer waits for a question that shows a text, and types a line.
func (s *seat) answer(shows, line string) {
	s.Helper()
	s.expect(shows, "/n> ")
	s.send(line + "\n")
}

// say waits for the conversation's prompt, and types a line.
func (s *seat) say(line string) {
	s.Helper()
	s.expect("\n> ")
	s.send(line + "\n")
}

func (s *seat) quit() {
	s.Helper()
	s.say("/quit")
	s.exits(0)
}

func (s *seat) exits(want int) {
	s.Helper()
	for s.watch() {
	}
	if err := s.process.Wait(); s.process.ProcessState.ExitCode() != want {
		s.Fatalf("ended with %v, want status %d. The terminal shows:\n%s", err, want, s.shown)
	}
}

func (s *seat) awaitFile(name string) {
	s.Helper()
	for start := time.Now(); ; time.Sleep(5 * time.Millisecond) {
		if _, err := os.Stat(s.path(name)); err == nil {
			return
		} else if time.Since(start) > patience {
			s.Fatal(err)
		}
	}
}
