package patch

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"tend/internal/base/text"
)

// Text is a file's body, to be changed by whole lines.
type Text struct {
	// Lines are as `read` shows them: without endings, and with broken bytes replaced.
	Lines []string

	body    []byte
	starts  []int
	unended bool
}

// Change puts Text, which is whole lines, in place of the lines from Start up to End.
type Change struct {
	Start, End int
	Text       string
}

// Split cuts a body into lines.
func Split(body []byte) *Text {
	t := &Text{body: body, unended: len(body) > 0 && body[len(body)-1] != '\n'}
	count := bytes.Count(body, []byte(text.LF)) + 1
	valid := utf8.Valid(body)
	offset := 0
	t.Lines, t.starts = make([]string, 0, count), make([]int, 1, count+1)
	for line := range strings.Lines(string(body)) {
		offset += len(line)
		if !valid {
			line = text.Valid(line)
		}
		t.Lines, t.starts = append(t.Lines, text.Content(line)), append(t.starts, offset)
	}
	return t
}

// Replace returns the body after the changes, which are in order and apart.
// Every other byte stays, and so does a missing final newline.
func (t *Text) Replace(changes []Change) []byte { return t.replace(changes, t.unended) }

func (t *Text) replace(changes []Change, unended bool) []byte {
	body := t.body
	if t.unended {
		body = slices.Concat(body, []byte(t.lastEnding(changes)))
	}
	t.starts[len(t.Lines)] = len(body)
	splices := make([]text.Splice, len(changes))
	for i, c := range changes {
		if c.Text != "" && !strings.HasSuffix(c.Text, text.LF) {
			c.Text += text.LF
		}
		splices[i] = text.Splice{Span: text.Span{Start: t.starts[c.Start], End: t.starts[c.End]}, Text: c.Text}
	}
	body = text.Replace(body, splices...)
	if unended {
		_, ending := text.CutEnding(string(body[max(0, len(body)-len(text.CRLF)):]))
		body = body[:len(body)-len(ending)]
	}
	return body
}

// lastEnding returns the ending that a last line without one has while it is
// being changed: that of the line above or, failing that, of the new lines.
func (t *Text) lastEnding(changes []Change) string {
	crlf := bytes.HasSuffix(t.body[:t.starts[len(t.Lines)-1]], []byte(text.CRLF))
	if len(t.Lines) == 1 {
		crlf = slices.ContainsFunc(changes, func(c Change) bool { return strings.Contains(c.Text, text.CRLF) })
	}
	if crlf || bytes.HasSuffix(t.body, []byte("\r")) {
		return text.CRLF
	}
	return text.LF
}

// Arrange puts changes in order, and returns the index of one that runs into the one before it, or -1.
func Arrange(changes []Change) (overlap int) {
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	for i := 1; i < len(changes); i++ {
		if changes[i].Start < changes[i-1].End {
			return i
		}
	}
	return -1
}
