package headless

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"tend/internal/base/text"
	"tend/internal/executor/event"
	"tend/internal/files/change"
	"tend/internal/tool"
)

// Printer shows events as plain lines on standard error or, with JSON, as one
// object a line on standard output. It is safe for concurrent use.
type Printer struct {
	sync.Mutex
	Streams
	// Quiet leaves out the calls, for a command that is itself one call.
	Quiet bool

	// unfinished is the stream whose last line has no ending yet.
	unfinished   io.Writer
	lastProgress time.Time
	// changed sums up the turn.
	changed change.Tally
}

// Emit implements [event.Sink].
func (p *Printer) Emit(e event.Event) {
	p.Lock()
	defer p.Unlock()
	if p.JSON && !p.Quiet {
		if encoded := encodeEvent(e); encoded != nil {
			p.PrintJSON(encoded)
		}
	}
	switch e := e.(type) {
	case event.Approval:
		if e.Because != "" {
			p.line("%s", e.Line())
		}
	case event.Notice:
		p.line("%s", e.Text)
		if e.Change != nil {
			p.changed.Add(*e.Change)
		}
	case event.Retry:
		p.line("%s", e.String())
	case event.Progress:
		p.progress(e)
	default:
		if !p.JSON && !p.Quiet {
			p.narrate(e)
		}
	}
}

func (p *Printer) narrate(e event.Event) {
	switch e := e.(type) {
	case event.Text:
		// Only a person gets the text as it comes. A pipe gets the answer alone,
		// and whether this is the answer shows only at its end.
		if p.OutTerminal && e.Delta != "" {
			p.Print(e.Delta)
			if strings.HasSuffix(e.Delta, text.LF) {
				p.unfinished = nil
			} else {
				p.unfinished = p.Out
			}
		}
	case event.Response:
		p.endLine()
		if said := strings.TrimSpace(e.Message.Text); !p.OutTerminal && said != "" && len(e.Message.Calls) > 0 {
			p.line("%s", said)
		}
	case event.ToolCall:
		p.line("* %s", event.Labelled(e.Agent, strings.TrimSpace(text.VisibleLine(text.Clip(e.Name, 80))+" "+e.Subject)))
	case event.ToolResult:
		_, isCommand := e.Result.Data.(tool.CommandData)
		if first, _, _ := strings.Cut(e.Result.Text, text.LF); !e.Result.OK {
			p.line("  %s", event.Labelled(e.Call.Agent, text.Clip(first, 300)))
		} else if list, ok := e.Result.Data.(tool.Checklist); ok {
			p.line("  %s", strings.Join(append(list.Lines(), list.Progress()), "\n  "))
		} else if e.Result.Change != nil && !isCommand {
			p.line("  %s", event.Labelled(e.Call.Agent, strings.TrimSpace(first+text.LF+e.Result.Change.Remarks())))
		}
		if e.Result.Change != nil {
			p.changed.Add(*e.Result.Change)
		}
		if e.Result.Change != nil && (isCommand || !e.Result.OK) {
			p.showObserved(*e.Result.Change)
		}
	}
}

// showObserved prints what a command changed, which no question has shown.
func (p *Printer) showObserved(preview change.Preview) {
	const most = 40
	for line := range strings.Lines(preview.Folded(most) + preview.Remarks()) {
		p.line("  %s", text.Clip(strings.TrimSuffix(line, text.LF), 300))
	}
}

// receipt ends a turn that changed files.
func (p *Printer) receipt() {
	p.Lock()
	defer p.Unlock()
	if !p.changed.Empty() {
		p.line("%s", p.changed.String())
	}
	p.changed = change.Tally{}
}

func (p *Printer) line(format string, args ...any) {
	p.endLine()
	p.Say(format, args...)
}

func (p *Printer) endLine() {
	if p.unfinished != nil {
		_, _ = io.WriteString(p.unfinished, text.LF)
		p.unfinished = nil
	}
}

// Finish ends a line that streaming left open.
func (p *Printer) Finish() {
	p.Lock()
	defer p.Unlock()
	p.endLine()
}

// progress stays silent for a copy that is over at once.
func (p *Printer) progress(e event.Progress) {
	every := 2 * time.Second
	if p.ErrTerminal {
		every = 200 * time.Millisecond
	}
	finished := e.Done == e.Total
	if p.lastProgress.IsZero() {
		p.lastProgress = time.Now()
	}
	if due := time.Since(p.lastProgress) >= every; due || finished && p.unfinished == p.Err {
		p.lastProgress = time.Now()
		status := fmt.Sprintf("copying: %d%% of %s", 100*e.Done/e.Total, text.Size(e.Total))
		if p.ErrTerminal {
			p.unfinished = p.Err
			_, _ = io.WriteString(p.Err, "\r"+status)
		} else {
			p.line("%s", status)
		}
	}
	if finished {
		p.endLine()
		p.lastProgress = time.Time{}
	}
}
