package write

import (
	"fmt"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
)

const (
	shownAround = 2
	shownLines  = 30
	shownWidth  = 240
	// comparedSize bounds the part of a line that is searched for a cause.
	comparedSize = 64 << 10
)

// missed is the error for old text that is not in the file. It names the likely
// cause and shows the nearest lines, so that the next try needs no read.
func missed(doc text.Doc, what, old, replacement string) error {
	message := what + ", so nothing was changed."
	if bare, ok := withoutNumbers(old); ok && !hasNumberedRows(doc.Body) {
		old, message = bare, message+" It has read's line numbers, which are not part of the file: leave them out."
	}
	if err := doc.Admit(strings.ReplaceAll(old, "\uFFFD", "")); err != nil {
		return err
	}
	wanted := strings.Split(strings.TrimSuffix(text.WithEnding(old, text.LF), text.LF), text.LF)
	at, found := nearest(doc.Body, wanted)
	if line, ok := lookalikeAt(doc.Body, wanted, at); ok {
		at, found = line, true
	}
	if line := appliedAt(doc.Body, old, replacement); line > 0 {
		message += fmt.Sprintf(" The new text is already at line %d: this change may have been made before.", line)
		if !found {
			at, found = line-1, true
		}
	}
	if len(doc.Body) == 0 {
		return fault.New(fault.NoMatch, "%s The file is empty: use write.", message)
	}
	if !found {
		return fault.New(fault.NoMatch, "%s Nothing in the file is close to it. Read the file, and copy the text from there.", message)
	}
	start := max(at-shownAround, 0)
	lines := linesFrom(doc.Body, start, at-start+len(wanted)+2*shownAround)
	near := lines[min(at-start, len(lines)):]
	if cause := differenceOf(strings.Join(lines, text.LF), strings.Join(wanted, text.LF), strings.Contains); cause != "" {
		message += " " + cause
	}
	differing := firstDifference(near, wanted)
	if differing < min(len(near), len(wanted)) {
		message += fmt.Sprintf(" At line %d you have %q.", at+differing+1, text.Clip(wanted[differing], shownWidth))
		message += unseenCharacters(near[differing], wanted[differing])
	}
	lines = lines[:min(len(lines), at-start+len(wanted)+shownAround)]
	skip := max(0, min(at-start+differing-shownLines/2, len(lines)-shownLines))
	lines = lines[skip:min(len(lines), skip+shownLines)]
	return fault.New(fault.NoMatch, "%s The nearest lines:\n%s", message, numbered(start+skip+1, lines, wanted[min(differing, len(wanted)-1)]))
}

// appliedAt returns the one line at which the replacement already stands, or 0.
// Very short text, or text that is only a part of the old, tells nothing.
func appliedAt(body []byte, old, replacement string) int {
	const telling = 4
	if len(strings.TrimSpace(replacement)) < telling || strings.Contains(old, replacement) {
		return 0
	}
	if spans := text.Find(body, strings.TrimSuffix(replacement, text.LF), 2); len(spans) == 1 {
		return text.LineAt(body, spans[0].Start)
	}
	return 0
}

// firstDifference returns the index of the first wanted line that the file
// lacks. The first and the last may be parts of lines.
func firstDifference(lines, wanted []string) int {
	for i, want := range wanted[:min(len(wanted), len(lines))] {
		partial := i == 0 && strings.HasSuffix(lines[i], want) || i == len(wanted)-1 && strings.HasPrefix(lines[i], want)
		if lines[i] != want && !partial {
			return i
		}
	}
	return min(len(wanted), len(lines))
}

// numbered shows lines as read does. Of a long one it shows the part like sought.
func numbered(first int, lines []string, sought string) string {
	const telling = 12
	shown := make([]string, len(lines))
	for i, line := range lines {
		if at := strings.Index(line, text.Head(strings.TrimSpace(sought), telling)); at > shownWidth/2 && len(line) > shownWidth {
			line = "…" + text.Tail(line, len(line)-at+shownWidth/4)
		}
		shown[i] = text.Numbered(first+i, text.Clip(line, shownWidth))
	}
	return strings.Join(shown, text.LF)
}

// slip is a way in which copied text commonly goes wrong. blur hides it.
type slip struct {
	name string
	blur func(string) string
}

func slips() []slip {
	eachLine := func(trim func(string, string) string) func(string) string {
		return func(s string) string {
			lines := strings.Split(s, text.LF)
			for i, line := range lines {
				lines[i] = trim(line, " \t")
			}
			return strings.Join(lines, text.LF)
		}
	}
	return []slip{
		{"trailing spaces", eachLine(strings.TrimRight)},
		{"line endings (a lone carriage return, \\r, is text to tend)", strings.NewReplacer("\r", "\n").Replace},
		{"indentation", eachLine(strings.TrimLeft)},
		{"quotes", replacing(plainQuote)},
		{"dashes", replacing(plainDash)},
		{"Unicode that looks the same (odd spaces, split accents)", asSeen},
		{"backslash escapes", strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\`, "").Replace},
		{"letter case", strings.ToLower},
		{"spacing", strings.NewReplacer(" ", "", "\t", "").Replace},
		{"blank lines or line breaks", strings.NewReplacer("\n", "").Replace},
	}
}

// differenceOf names the fewest slips that explain why has does not hold want,
// or returns "".
func differenceOf(has, want string, holds func(has, want string) bool) string {
	has = text.Head(has, comparedSize+2*len(want))
	explains := func(some []slip) bool {
		has, want := has, want
		for _, s := range some {
			has, want = s.blur(has), s.blur(want)
		}
		return holds(has, want)
	}
	needed := slips()
	if !explains(needed) {
		return ""
	}
	for i := len(needed) - 1; i >= 0; i-- {
		if rest := append(needed[:i:i], needed[i+1:]...); explains(rest) {
			needed = rest
		}
	}
	var names []string
	for _, s := range needed {
		if s.name == "indentation" || s.name == "spacing" {
			s.name += tabsAgainstSpaces(has, want)
		}
		names = append(names, s.name)
	}
	switch {
	case names != nil:
		return "The difference is in " + strings.Join(names, " and ") + "."
	case strings.Contains(want, "\uFFFD"):
		return "The file has bytes there that are not UTF-8: pass `encoding`, or match only the text around them."
	}
	return ""
}

func tabsAgainstSpaces(has, want string) string {
	switch inFile, inCall := strings.Contains(has, "\t"), strings.Contains(want, "\t"); {
	case inFile && !inCall:
		return " (the file has tabs, not spaces)"
	case inCall && !inFile:
		return " (the file has spaces, not tabs)"
	}
	return ""
}
