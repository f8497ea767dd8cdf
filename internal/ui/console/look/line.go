// Package look is the console's styled text. Components build lines out of
// styles that name a meaning, and a [Theme] gives them colours as they are
// written to the terminal.
//
// [Style.Of] is the only way to put text into a line, and it turns control
// characters into visible escapes. So nothing that a file or a model says can
// reach the terminal as a control sequence.
package look

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"tend/internal/base/text"
)

// Style is a set of meanings. Combine them with |.
type Style uint32

// Plain is the terminal's own text.
const Plain Style = 0

// The styles.
const (
	Bold Style = 1 << iota
	Faint
	Italic
	Underline
	Struck
	Accent
	Good
	Bad
	Caution
	// Keyword, Literal, Constant and Name are the colours of code.
	Keyword
	Literal
	Constant
	Name
	// Added and Removed mark a diff's lines, and Changed the words that differ in them.
	Added
	Removed
	Changed
)

// Line is one row of styled text.
type Line []span

type span struct {
	text  string
	style Style
}

// Of returns s as a line. Line feeds become escapes too.
func (style Style) Of(s string) Line {
	if s == "" {
		return nil
	}
	if strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' }) {
		s = text.VisibleLine(strings.ReplaceAll(s, "\t", "    "))
	}
	return Line{{s, style}}
}

// Lines returns a line for each line of s.
func (style Style) Lines(s string) []Line {
	var lines []Line
	for line := range strings.Lines(s) {
		lines = append(lines, style.Of(text.Content(line)))
	}
	return lines
}

// Join puts parts side by side.
func Join(parts ...Line) Line { return slices.Concat(parts...) }

// Dotted joins the parts that are not empty with a faint dot.
func Dotted(parts ...Line) Line {
	var line Line
	for _, part := range parts {
		if len(line) > 0 && len(part) > 0 {
			line = append(line, span{" · ", Faint})
		}
		line = append(line, part...)
	}
	return line
}

// Spaces returns n blank cells.
func Spaces(n int) Line { return Plain.Of(strings.Repeat(" ", max(n, 0))) }

// Indent puts lead before each line that is not empty.
func Indent(lead Line, lines []Line) []Line {
	indented := make([]Line, len(lines))
	for i, line := range lines {
		if len(line) > 0 {
			indented[i] = Join(lead, line)
		}
	}
	return indented
}

// String returns the text without its styles.
func (l Line) String() string {
	var out strings.Builder
	for _, s := range l {
		out.WriteString(s.text)
	}
	return out.String()
}

// Width returns how many cells the line takes.
func (l Line) Width() int {
	width := 0
	for _, s := range l {
		for rest := s.text; rest != ""; {
			cluster, cells := firstCluster(rest)
			width = width + cells
			rest = rest[len(cluster):]
		}
	}
	return width
}

// firstCluster returns the first character as a person sees it, and its cells.
// Terminals disagree about emoji sequences, and the wider measure never overflows.
func firstCluster(s string) (string, int) {
	if s[0] < 0x80 && (len(s) == 1 || s[1] < 0x80) {
		return s[:1], 1
	}
	cluster, cells := ansi.FirstGraphemeCluster(s, ansi.GraphemeWidth)
	return cluster, max(cells, ansi.StringWidthWc(cluster))
}

// With adds a style to all of the line.
func (l Line) With(style Style) Line {
	styled := slices.Clone(l)
	for i := range styled {
		styled[i].style |= style
	}
	return styled
}

// Mark adds a style to the bytes of [Line.String] from start up to end.
func (l Line) Mark(start, end int, style Style) Line {
	rest, tail := l.cut(end)
	head, middle := rest.cut(start)
	return Join(head, middle.With(style), tail)
}

// Padded fills the line with blanks up to width.
func (l Line) Padded(width int) Line { return Join(l, Spaces(width-l.Width())) }

// cut splits the line at a byte of its text.
func (l Line) cut(at int) (head, tail Line) {
	for i, s := range l {
		switch {
		case at == 0:
			return l[:i:i], l[i:]
		case at < len(s.text):
			return Join(l[:i], Line{{s.text[:at], s.style}}), Join(Line{{s.text[at:], s.style}}, l[i+1:])
		}
		at -= len(s.text)
	}
	return l, nil
}
