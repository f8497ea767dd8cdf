package dap

import (
	"fmt"
	"regexp"
	"sync"

	protocol "github.com/google/go-dap"

	"tend/internal/base/text"
)

// keptOutput is how much of the end of a program's output is kept.
const keptOutput = 1 << 20

// scaffolding matches the frames that debugpy adds to the top of a traceback.
var scaffolding = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^  File "[^"\n]*(?:[/\\]runpy\.py|<frozen runpy>|[/\\]debugpy[/\\][^"\n]*)", line .*\n(?:    .*\n)*`)
})

// record keeps what the program wrote and what the adapter insists on, not its chatter.
func (s *Session) record(said protocol.OutputEventBody) {
	switch said.Category {
	case "stdout", "stderr", "important":
		s.written += len(said.Output)
		s.output = append(s.output, said.Output...)
		if len(s.output) > 2*keptOutput {
			s.output = []byte(text.Tail(string(s.output), keptOutput))
		}
	default:
		// Delve gives the status in no other way.
		var pid, status int
		if _, err := fmt.Sscanf(said.Output, "Process %d has exited with status %d", &pid, &status); err == nil && s.ended {
			s.exit = &status
		}
	}
}

// NewOutput returns what the program has written since it was last asked, and how many bytes before that are lost.
func (s *Session) NewOutput() (output string, lost int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	unseen := s.written - s.shown
	s.shown = s.written
	return string(scaffolding().ReplaceAll(s.output[max(0, len(s.output)-unseen):], nil)), max(0, unseen-len(s.output))
}

// Output returns all that is kept of the program's output, and how many bytes before that are lost.
func (s *Session) Output() (output string, lost int) {
	s.mu.Lock()
	s.shown = 0
	s.mu.Unlock()
	return s.NewOutput()
}
