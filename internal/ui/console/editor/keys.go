package editor

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"tend/internal/base/text"
)

// Press acts on a key, named as Bubble Tea names it, and reports whether it is one of the editor's.
func (e *Editor) Press(key string) bool {
	if to, ok := e.motion(key); ok {
		e.cursor = to
		e.typing = false
		return true
	}
	switch key {
	case "shift+enter", "alt+enter", "ctrl+enter", "ctrl+j":
		e.Type("\n")
	case "backspace", "shift+backspace", "ctrl+h":
		e.Replace(e.previous(e.cursor), e.cursor, "")
	case "delete", "ctrl+d":
		e.Replace(e.cursor, e.next(e.cursor), "")
	case "ctrl+w":
		e.kill(e.wordStart(func(r rune) bool { return !unicode.IsSpace(r) }), e.cursor)
	case "alt+backspace", "ctrl+backspace":
		e.kill(e.wordStart(inWord), e.cursor)
	case "alt+d", "ctrl+delete":
		e.kill(e.cursor, e.wordEnd())
	case "ctrl+u":
		e.kill(min(e.lineStart(e.cursor), e.previous(e.cursor)), e.cursor)
	case "ctrl+k":
		e.kill(e.cursor, max(e.lineEnd(e.cursor), e.next(e.cursor)))
	case "ctrl+y":
		e.Replace(e.cursor, e.cursor, e.killed)
	case "ctrl+t":
		e.transpose()
	case "ctrl+_", "ctrl+/", "ctrl+-":
		e.takeBack()
	default:
		return false
	}
	return true
}

func (e *Editor) motion(key string) (int, bool) {
	switch key {
	case "left", "ctrl+b":
		return e.previous(e.cursor), true
	case "right", "ctrl+f":
		return e.next(e.cursor), true
	case "home", "ctrl+a":
		return e.lineStart(e.cursor), true
	case "end", "ctrl+e":
		return e.lineEnd(e.cursor), true
	case "alt+b", "alt+left", "ctrl+left":
		return e.wordStart(inWord), true
	case "alt+f", "alt+right", "ctrl+right":
		return e.wordEnd(), true
	case "ctrl+home", "alt+<":
		return 0, true
	case "ctrl+end", "alt+>":
		return len(e.draft.Text), true
	default:
		return 0, false
	}
}

func (e *Editor) kill(start, end int) {
	if start < end {
		e.killed = e.draft.Text[start:end]
		e.Replace(start, end, "")
	}
}

func (e *Editor) transpose() {
	middle := e.cursor
	if middle == e.lineEnd(middle) {
		middle = e.previous(middle)
	}
	start := e.previous(middle)
	end := e.next(middle)
	e.Replace(start, end, e.draft.Text[middle:end]+e.draft.Text[start:middle])
}

// next returns the end of the character, as a person sees it, that starts at an offset.
func (e *Editor) next(at int) int {
	if at == len(e.draft.Text) {
		return at
	}
	cluster, _ := ansi.FirstGraphemeCluster(e.draft.Text[at:], ansi.GraphemeWidth)
	return at + len(cluster)
}

// previous returns the start of the character that ends at an offset. Characters can only be told apart going forwards.
func (e *Editor) previous(at int) int {
	const lookBack = 1024
	start := at - len(text.Tail(e.draft.Text[:at], lookBack))
	for end := e.next(start); end < at; end = e.next(start) {
		start = end
	}
	return start
}

func (e *Editor) lineStart(at int) int { return strings.LastIndexByte(e.draft.Text[:at], '\n') + 1 }

func (e *Editor) lineEnd(at int) int {
	line, _, _ := strings.Cut(e.draft.Text[at:], "\n")
	return at + len(line)
}

func inWord(r rune) bool {
	return unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) || r >= utf8.RuneSelf && unicode.In(r, unicode.So, unicode.Sk, unicode.Cf)
}

func (e *Editor) wordStart(isPart func(rune) bool) int {
	before := strings.TrimRightFunc(e.draft.Text[:e.cursor], func(r rune) bool { return !isPart(r) })
	return len(strings.TrimRightFunc(before, isPart))
}

func (e *Editor) wordEnd() int {
	after := strings.TrimLeftFunc(e.draft.Text[e.cursor:], func(r rune) bool { return !inWord(r) })
	return len(e.draft.Text) - len(strings.TrimLeftFunc(after, inWord))
}
