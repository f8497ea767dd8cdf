package text

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Visible makes s safe for a terminal: control and bidirectional characters
// and broken bytes become escapes. Line feeds and tabs stay.
func Visible(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' }) {
		return s
	}
	var out strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&out, `\x%02x`, s[0])
		case r != '\n' && r != '\t' && deceives(r):
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			out.WriteString(s[:size])
		}
		s = s[size:]
	}
	return out.String()
}

// VisibleLine is [Visible] for what must stay on one line, such as a name.
func VisibleLine(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(Visible(s), "\n", `\n`), "\t", `\t`)
}

func deceives(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsControl(r)
	}
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Valid replaces each run of broken bytes with U+FFFD, as `read` shows them.
func Valid(s string) string { return strings.ToValidUTF8(s, "\uFFFD") }

// Numbered returns a line as `read` shows it, without an ending.
func Numbered(number int, line string) string {
	return strconv.Itoa(number) + "|" + Valid(Content(line))
}

// Head returns at most size bytes from the start of s, in whole characters.
func Head(s string, size int) string {
	if len(s) <= size {
		return s
	}
	size = max(size, 0)
	for back := 0; back < utf8.UTFMax-1 && size > 0 && !utf8.RuneStart(s[size]); back++ {
		size--
	}
	return s[:size]
}

// Tail returns at most size bytes from the end of s, in whole characters.
func Tail(s string, size int) string {
	if len(s) <= size {
		return s
	}
	s = s[len(s)-max(size, 0):]
	for skipped := 0; skipped < utf8.UTFMax-1 && s != "" && !utf8.RuneStart(s[0]); skipped++ {
		s = s[1:]
	}
	return s
}

// Clip shortens s to about size bytes and marks the cut.
func Clip(s string, size int) string {
	if len(s) <= size {
		return s
	}
	return Head(s, size) + "…"
}

// Size formats a number of bytes for people.
func Size(bytes int64) string {
	if bytes < 1024 {
		return fmt.Sprintf("%d B", bytes)
	}
	value, unit := float64(bytes)/1024, 0
	for ; value >= 1024; value /= 1024 {
		unit++
	}
	return fmt.Sprintf("%.1f %ciB", value, "KMGTPE"[unit])
}

// Count formats a number with its noun, which takes a plain s.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Shortened returns the first count entries of a list, and one more that counts the rest.
func Shortened(list []string, count int) []string {
	if len(list) <= count {
		return list
	}
	return append(list[:count:count], fmt.Sprintf("and %d more", len(list)-count))
}

// SomeOf names up to count entries of a list: "a, b and 3 more".
func SomeOf(list []string, count int) string {
	if len(list) <= count {
		return strings.Join(list, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(list[:count], ", "), len(list)-count)
}

// OneLine puts single spaces between the words of s.
func OneLine(s string) string { return strings.Join(strings.Fields(s), " ") }
