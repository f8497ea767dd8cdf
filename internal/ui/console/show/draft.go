package show

import (
	"encoding/json"
	"strings"

	"tend/internal/base/text"
	"tend/internal/executor/event"
	"tend/internal/model"
	"tend/internal/ui/console/look"
)

// draftLines is how much of a long argument is on the screen.
const draftLines = 8

// Draft is a call that the model is still writing. It follows the arguments'
// JSON as it comes, and keeps the first short string and the end of a long one.
type Draft struct {
	Index int
	name  string
	// subject is the first value of one line, which is most often a path.
	subject  string
	language look.Language

	inString, escaped, isValue bool
	// line is the unfinished line of the open string, still in JSON's escapes.
	line []byte
	// tail holds the latest whole lines of the last long string, and count is how many it has had.
	tail       []string
	count      int
	multiLined bool
}

// Write takes more of the call.
func (d *Draft) Write(delta model.CallDelta) {
	const longestLine = 1024
	if delta.Name != "" {
		d.name = delta.Name
	}
	for _, c := range []byte(delta.Arguments) {
		switch {
		case !d.inString:
			d.between(c)
		case d.escaped && c == 'n':
			d.escaped = false
			d.endLine()
		case !d.escaped && c == '"':
			d.endString()
		default:
			d.escaped = !d.escaped && c == '\\'
			if len(d.line) < longestLine {
				d.line = append(d.line, c)
			}
		}
	}
}

func (d *Draft) between(c byte) {
	switch c {
	case '"':
		d.inString = true
		d.multiLined = false
	case ':':
		d.isValue = true
	case ',', '{':
		d.isValue = false
	}
}

func (d *Draft) endLine() {
	if !d.multiLined {
		d.tail = nil
		d.count = 0
		d.multiLined = true
	}
	d.tail = append(d.tail[max(len(d.tail)-draftLines+1, 0):], strings.TrimSuffix(unescape(d.line), "\r"))
	d.line = d.line[:0]
	d.count = d.count + 1
}

func (d *Draft) endString() {
	if d.multiLined && len(d.line) > 0 {
		d.endLine()
	} else if !d.multiLined && d.isValue && d.subject == "" {
		d.subject = unescape(d.line)
		d.language = look.LanguageOf(d.subject)
	}
	d.inString = false
	d.line = d.line[:0]
}

// unescape drops an escape that is cut off at the end.
func unescape(raw []byte) string {
	const longestEscape = len(`\u0000`)
	var plain string
	for cut := range min(longestEscape, len(raw)) {
		if json.Unmarshal([]byte(`"`+string(raw[:len(raw)-cut])+`"`), &plain) == nil {
			break
		}
	}
	return plain
}

// Lines renders the call so far.
func (d *Draft) Lines(mark look.Line, width int) []look.Line {
	tail := d.tail
	count := d.count
	if d.inString && d.multiLined && len(d.line) > 0 {
		tail = append(tail[max(len(tail)-draftLines+1, 0):len(tail):len(tail)], unescape(d.line))
		count = count + 1
	}
	var remark look.Line
	if count > 0 {
		remark = look.Faint.Of(text.Count(count, "line") + " so far")
	}
	lines := []look.Line{Call(mark, event.ToolCall{Call: model.Call{Name: d.name}, Subject: d.subject}, remark, width)}
	for _, code := range d.language.Highlight(tail) {
		lines = append(lines, look.Join(look.Faint.Of("  │ "), code).Clip(width))
	}
	return lines
}
