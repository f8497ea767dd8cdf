// Package headless is the front end without a screen of its own: one turn, one
// call, the listings, and a plain line-by-line conversation for screen readers
// and dumb terminals.
package headless

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
)

// The exit statuses.
const (
	ExitDone        = 0
	ExitFailed      = 1
	ExitUsage       = 2
	ExitRefused     = 3
	ExitInterrupted = 130
)

// Streams are the process's standard streams.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
	// Each of these says whether its stream is a terminal.
	InTerminal, OutTerminal, ErrTerminal bool
	// JSON puts machine output on Out, and nothing else.
	JSON bool
}

// Print writes a result. A pipe gets it unchanged, and a terminal as harmless text.
func (s Streams) Print(result string) {
	if s.OutTerminal {
		result = text.Visible(strings.ReplaceAll(result, text.CRLF, text.LF))
	}
	_, _ = io.WriteString(s.Out, result)
}

// PrintLine is [Streams.Print] for text that may lack its last line ending.
func (s Streams) PrintLine(result string) {
	if result != "" && !strings.HasSuffix(result, text.LF) {
		result += text.LF
	}
	s.Print(result)
}

// PrintJSON writes a value as one line.
func (s Streams) PrintJSON(value any) {
	encoder := json.NewEncoder(s.Out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		s.Say("tend: %v", err)
	}
}

// deliver prints a final result and reports whether it arrived, so that a
// script does not take a file that a full disk cut short for a success.
func (s Streams) deliver(show func(Streams)) bool {
	out := s.Out
	var result bytes.Buffer
	s.Out = &result
	show(s)
	if _, err := result.WriteTo(out); err != nil {
		s.Say("tend: the result could not be written: %v", err)
		return false
	}
	return true
}

// Say writes a line for the person.
func (s Streams) Say(format string, args ...any) {
	_, _ = io.WriteString(s.Err, text.Visible(fmt.Sprintf(format, args...))+text.LF)
}

// ExitFor returns the exit status for a failure.
func ExitFor(failure *fault.Error) int {
	if failure.Code.IsRefusal() {
		return ExitRefused
	}
	return ExitFailed
}

// Interruptible returns a context that Ctrl+C ends. A second Ctrl+C kills the
// process, which the journal is built to survive.
func Interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}
