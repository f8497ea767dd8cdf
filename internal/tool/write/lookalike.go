package write

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"tend/internal/base/text"
	"tend/internal/files/workspace"
)

func replacing(mapping func(rune) rune) func(string) string {
	return func(s string) string { return strings.Map(mapping, s) }
}

func plainQuote(r rune) rune {
	if strings.ContainsRune("“”„‘’'`", r) {
		return '"'
	}
	return r
}

func plainDash(r rune) rune {
	if r == '−' || unicode.Is(unicode.Pd, r) {
		return '-'
	}
	return r
}

// asSeen composes accents, makes spaces plain and drops what has no width.
func asSeen(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, workspace.Spelling(s, false))
}

func byLooks(s string) string { return strings.Map(plainDash, strings.Map(plainQuote, asSeen(s))) }

func isASCII(line []byte) bool {
	return !slices.ContainsFunc(line, func(b byte) bool { return b > unicode.MaxASCII })
}

// lookalikeAt returns the line, from 0, at which short wanted text stands in
// characters that only look like its own. A rough comparison has too little to
// go by there. guess wins if it is such a line.
func lookalikeAt(body []byte, wanted []string, guess int) (int, bool) {
	const short = 80
	sought := strings.Join(wanted, text.LF)
	if len(sought) > short {
		return 0, false
	}
	plain, looks := isASCII([]byte(sought)), byLooks(sought)
	if looks == "" || strings.Contains(byLooks(strings.Join(linesFrom(body, guess, len(wanted)), text.LF)), looks) {
		return guess, looks != ""
	}
	number := 0
	start := 0
	end := 0
	for line := range bytes.Lines(body) {
		end += len(line)
		if number >= len(wanted) {
			start = text.LineEnd(body, start)
		}
		number++
		lines := body[start:end]
		if (!plain || !isASCII(lines)) && strings.Contains(byLooks(text.WithEnding(string(lines), text.LF)), looks) {
			return max(number-len(wanted), 0), true
		}
	}
	return 0, false
}

// unseenCharacters names the characters of a line that the wanted text lacks
// and that nobody could copy by sight.
func unseenCharacters(line, wanted string) string {
	var names []string
	for _, r := range text.Head(line, comparedSize) {
		if r <= unicode.MaxASCII || !unicode.In(r, unicode.Zs, unicode.Cf, unicode.Mn) || strings.ContainsRune(wanted, r) {
			continue
		}
		name := fmt.Sprintf("%U", r)
		if r == '\u00a0' || r == '\u202f' {
			name += " (a no-break space)"
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if names == nil {
		return ""
	}
	return " The file's line has " + someOf(names) + "."
}
