package markdown

import (
	"strings"

	"tend/internal/base/text"
	"tend/internal/ui/console/look"
)

// The lines before a new one decide its colours. They are forgotten where a new
// top-level definition seems to start, and in any case when there are too many.
const (
	enoughContext = 20
	mostContext   = 120
)

// fence is an open block of code, which is given out line by line.
type fence struct {
	marker   string
	indent   int
	language look.Language
	context  []string
}

func newFence(opening string) *fence {
	bare := strings.TrimLeft(opening, " ")
	info := strings.TrimLeft(bare, bare[:1])
	name, _, _ := strings.Cut(strings.TrimSpace(info), " ")
	return &fence{marker: bare[:len(bare)-len(info)], indent: len(opening) - len(bare), language: look.LanguageNamed(name)}
}

// take renders the whole lines of open, up to the closing marker.
func (f *fence) take(open string, width int) (rows []look.Line, rest string, closed bool) {
	shown := len(f.context)
	flush := func() {
		if shown < len(f.context) {
			rows = append(rows, codeRows(f.language.Highlight(f.context)[shown:], width)...)
		}
	}
	for !closed && strings.Contains(open, "\n") {
		var line string
		line, open, _ = strings.Cut(open, "\n")
		closed = f.closedBy(line)
		if closed {
			break
		}
		line = f.unindented(text.Content(line + "\n"))
		if f.startsAfresh(line) {
			flush()
			f.context = nil
			shown = 0
		}
		f.context = append(f.context, line)
	}
	flush()
	return rows, open, closed
}

func (f *fence) startsAfresh(line string) bool {
	known := len(f.context)
	return known >= mostContext || known >= enoughContext && f.context[known-1] == "" && line != "" && line == strings.TrimLeft(line, " \t")
}

func (f *fence) closedBy(line string) bool {
	bare := strings.TrimLeft(line, " ")
	return len(line)-len(bare) < 4 && strings.HasPrefix(bare, f.marker) && strings.TrimSpace(strings.TrimLeft(bare, f.marker[:1])) == ""
}

func (f *fence) unindented(line string) string {
	return line[min(f.indent, len(line)-len(strings.TrimLeft(line, " "))):]
}
