package outline

import "strings"

// condition is an open #if. All its branches are read, unless one leaves a
// bracket open or closed, which the next would then do a second time.
type condition struct {
	depth               int
	never, skip, inSkip bool
}

func (l *lexer) skipping() bool {
	n := len(l.conditions) - 1
	return n >= 0 && (l.conditions[n].skip || l.conditions[n].never || l.conditions[n].inSkip)
}

// directive takes a line of the C preprocessor, which gives no tokens.
func (l *lexer) directive(s string) {
	first, size := l.line, directiveSize(s)
	l.advance(size)
	words := append(strings.FieldsFunc(s[1:size], func(r rune) bool { return r < 0x80 && !isWordByte(byte(r)) }), "", "")
	n := len(l.conditions) - 1
	switch name := words[0]; {
	case strings.HasPrefix(name, "if"):
		l.conditions = append(l.conditions, condition{depth: l.depth, never: words[1] == "0", inSkip: l.skipping()})
	case strings.HasPrefix(name, "el") && n >= 0:
		l.conditions[n].never = false
		l.conditions[n].skip = l.depth != l.conditions[n].depth
	case name == "endif" && n >= 0:
		l.conditions = l.conditions[:n]
	case name == "define" && words[1] != "" && !l.skipping():
		start := first
		for l.comments[start-1] > 0 {
			start = l.comments[start-1]
		}
		l.found = append(l.found, Declaration{Kind: "#define", Name: words[1], First: start, Line: first, Last: l.line})
	}
}

func directiveSize(s string) int {
	for i := 0; i < len(s); i++ {
		switch rest := s[i:]; {
		case strings.HasPrefix(rest, "\\\r\n"):
			i += 2
		case rest[0] == '\\':
			i++
		case rest[0] == '"':
			i += max(quoted(rest, `"`, false)-1, 0)
		case strings.HasPrefix(rest, "//") && !strings.HasSuffix(strings.TrimSpace(rest[:lineSize(rest)]), `\`):
			return i + lineSize(rest)
		case strings.HasPrefix(rest, "/*"):
			i += through(rest, 2, "*/") - 1
		case rest[0] == '\n':
			return i
		}
	}
	return len(s)
}
