package text

import (
	"bytes"
	"strings"
)

// The line endings that tend knows. In a [Doc]'s body a lone CR is ordinary text; see [Form.CR].
const (
	CR   = "\r"
	LF   = "\n"
	CRLF = "\r\n"
)

// Lines splits s into lines that keep their endings.
func Lines(s string) []string {
	lines := strings.SplitAfter(s, LF)
	if lines[len(lines)-1] == "" {
		return lines[:len(lines)-1]
	}
	return lines
}

// CutEnding splits a line into its text and its ending, which may be empty.
func CutEnding(line string) (content, ending string) {
	if content, ok := strings.CutSuffix(line, CRLF); ok {
		return content, CRLF
	}
	if content, ok := strings.CutSuffix(line, LF); ok {
		return content, LF
	}
	return line, ""
}

// Content returns a line without its ending.
func Content(line string) string {
	content, _ := CutEnding(line)
	return content
}

// WholeLines ends s with a line feed, unless it is empty or has one.
func WholeLines(s string) string {
	if s == "" || strings.HasSuffix(s, LF) {
		return s
	}
	return s + LF
}

// WithEnding gives every line of s that has an ending this one.
func WithEnding(s, ending string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, CRLF, LF), LF, ending)
}

// Ending returns the ending that all lines of body share. It is empty when
// they are mixed or there is none.
func Ending(body []byte) string {
	all, crlf := bytes.Count(body, []byte(LF)), bytes.Count(body, []byte(CRLF))
	switch {
	case all == 0:
		return ""
	case crlf == 0:
		return LF
	case crlf == all:
		return CRLF
	default:
		return ""
	}
}

// LineAt returns the number, from 1, of the line that holds the offset.
func LineAt(body []byte, offset int) int { return bytes.Count(body[:offset], []byte(LF)) + 1 }

// LineStart returns the offset at which the line that holds offset begins.
func LineStart(body []byte, offset int) int { return bytes.LastIndexByte(body[:offset], '\n') + 1 }

// LineEnd returns the offset after the ending of the line that holds offset.
func LineEnd(body []byte, offset int) int {
	if i := bytes.IndexByte(body[offset:], '\n'); i >= 0 {
		return offset + i + 1
	}
	return len(body)
}
