// Package editor is the draft of a message: several lines of text with a cursor,
// readline's keys, and a record of which parts were pasted.
package editor

import (
	"slices"
	"strings"

	"tend/internal/base/text"
)

// Draft is a text and the parts of it that were pasted.
type Draft struct {
	Text   string      `json:"text"`
	Pasted []text.Span `json:"pasted,omitempty"`
}

// Editor edits a draft. The zero value is empty and ready.
type Editor struct {
	state
	// killed is what the last cutting key removed.
	killed string
	undo   []state
	// typing is set while characters are added to the same word, which is undone as one.
	typing bool
}

type state struct {
	draft Draft
	// cursor is a byte offset at the start of a character.
	cursor int
}

// Draft returns the present content.
func (e *Editor) Draft() Draft { return e.draft }

// Text returns the present text.
func (e *Editor) Text() string { return e.draft.Text }

// Cursor returns the byte before which the next character goes.
func (e *Editor) Cursor() int { return e.cursor }

// Set replaces the content, and puts the cursor at its end.
func (e *Editor) Set(draft Draft) {
	e.remember()
	e.state = state{draft, len(draft.Text)}
}

// Type inserts typed text at the cursor.
func (e *Editor) Type(typed string) {
	if !e.typing {
		e.remember()
	}
	e.splice(e.cursor, e.cursor, typed)
	e.typing = strings.TrimSpace(typed) != ""
}

// Paste inserts text and notes that it was pasted. Terminals send its line breaks as carriage returns.
func (e *Editor) Paste(pasted string) {
	pasted = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text.Valid(pasted))
	start := e.cursor
	e.Replace(start, start, pasted)
	e.draft.Pasted = append(e.draft.Pasted, text.Span{Start: start, End: e.cursor})
	slices.SortFunc(e.draft.Pasted, func(a, b text.Span) int { return a.Start - b.Start })
}

// Replace puts text in place of the bytes from start up to end, and the cursor after it.
func (e *Editor) Replace(start, end int, with string) {
	e.remember()
	e.splice(start, end, with)
}

// WasPasted reports whether the byte at an offset came from a paste.
func (e *Editor) WasPasted(at int) bool {
	return slices.ContainsFunc(e.draft.Pasted, func(span text.Span) bool { return span.Start <= at && at < span.End })
}

func (e *Editor) splice(start, end int, with string) {
	shift := len(with) - (end - start)
	var pasted []text.Span
	for _, span := range e.draft.Pasted {
		if before := min(span.End, start); span.Start < before {
			pasted = append(pasted, text.Span{Start: span.Start, End: before})
		}
		if after := max(span.Start, end); after < span.End {
			pasted = append(pasted, text.Span{Start: after + shift, End: span.End + shift})
		}
	}
	e.state = state{Draft{e.draft.Text[:start] + with + e.draft.Text[end:], pasted}, start + len(with)}
}

func (e *Editor) remember() {
	const steps = 50
	e.undo = append(e.undo[max(len(e.undo)-steps, 0):], e.state)
	e.typing = false
}

func (e *Editor) takeBack() {
	if last := len(e.undo) - 1; last >= 0 {
		e.state = e.undo[last]
		e.undo = e.undo[:last]
	}
}

// Then returns the draft followed, after a blank line, by another.
func (d Draft) Then(next Draft) Draft {
	if d.Text != "" && next.Text != "" {
		d.Text += "\n\n"
	}
	d.Pasted = slices.Clone(d.Pasted)
	for _, span := range next.Pasted {
		d.Pasted = append(d.Pasted, text.Span{Start: span.Start + len(d.Text), End: span.End + len(d.Text)})
	}
	d.Text += next.Text
	return d
}

// Rewritten returns the draft with a new text, in which what was pasted and is still there stays marked.
func (d Draft) Rewritten(updated string) Draft {
	rewritten := Draft{Text: updated}
	from := 0
	for _, span := range d.Pasted {
		for line := range strings.Lines(d.Text[span.Start:span.End]) {
			line = strings.TrimSpace(line)
			if at := strings.Index(updated[from:], line); at >= 0 && line != "" {
				rewritten.Pasted = append(rewritten.Pasted, text.Span{Start: from + at, End: from + at + len(line)})
				from += at + len(line)
			}
		}
	}
	return rewritten
}
