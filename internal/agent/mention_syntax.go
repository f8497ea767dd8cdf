package agent

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"tend/internal/base/text"
)

// token is an @path as it was typed.
type token struct {
	// Span covers the @, the path and any quotes.
	text.Span
	path string
}

// findTokens returns a message's @paths in order. exists settles where a name
// ends when its punctuation leaves a doubt.
func findTokens(message string, literal []text.Span, exists func(path string) bool) []token {
	var tokens []token
	plain := withoutCode(blanked(message, literal))
	for at := 0; ; {
		found := strings.IndexByte(plain[at:], '@')
		if found < 0 {
			return tokens
		}
		start := at + found
		at = start + 1
		if !startsToken(message[:start]) {
			continue
		}
		if path, size := cutPath(message[at:], exists); size > 0 {
			at += size
			tokens = append(tokens, token{text.Span{Start: start, End: at}, path})
		}
	}
}

// blanked returns s with spaces in place of the spans.
func blanked(s string, spans []text.Span) string {
	out := []byte(s)
	for _, span := range spans {
		for i := max(span.Start, 0); i < min(span.End, len(out)); i++ {
			out[i] = ' '
		}
	}
	return string(out)
}

// withoutCode blanks what stands between backticks. As in Markdown, a run of
// them is closed by one as long, and a fence that is never closed runs to the end.
func withoutCode(s string) string {
	var runs, code []text.Span
	for i := range len(s) {
		if last := len(runs) - 1; s[i] == '`' && last >= 0 && runs[last].End == i {
			runs[last].End++
		} else if s[i] == '`' {
			runs = append(runs, text.Span{Start: i, End: i + 1})
		}
	}
	for len(runs) > 0 {
		open := runs[0]
		runs = runs[1:]
		if closing := slices.IndexFunc(runs, func(run text.Span) bool { return run.End-run.Start == open.End-open.Start }); closing >= 0 {
			code = append(code, text.Span{Start: open.Start, End: runs[closing].End})
			runs = runs[closing+1:]
		} else if open.End-open.Start >= len("```") {
			code = append(code, text.Span{Start: open.Start, End: len(s)})
			runs = nil
		}
	}
	return blanked(s, code)
}

// startsToken reports whether an @ after this text is no part of an address or a URL.
func startsToken(before string) bool {
	before = text.Tail(before, maxToken)
	last, _ := utf8.DecodeLastRuneInString(before)
	// These scripts put no spaces between words.
	if before == "" || unicode.IsSpace(last) || unicode.In(last, unicode.Han, unicode.Hiragana, unicode.Katakana) {
		return true
	}
	word := before[strings.LastIndexFunc(before, unicode.IsSpace)+1:]
	return !unicode.In(last, unicode.L, unicode.N, unicode.M) && !strings.ContainsRune(`._-+/\@=%$`, last) && !strings.Contains(word, "://")
}

// maxToken is the length of the longest path.
const maxToken = 4096

// cutPath returns the path at the start of rest and how many bytes spell it, or 0 if there is none.
func cutPath(rest string, exists func(string) bool) (path string, size int) {
	rest = text.Head(rest, maxToken)
	for _, quotes := range [][2]string{{`"`, `"`}, {"'", "'"}, {"“", "”"}, {"‘", "’"}} {
		inside, opened := strings.CutPrefix(rest, quotes[0])
		name, after, closed := strings.Cut(inside, quotes[1])
		if !opened {
			continue
		}
		if !closed || name == "" || strings.Contains(name, "\n") || isURL(name) {
			return "", 0
		}
		selector := ""
		if strings.HasPrefix(after, ":") {
			selector = strings.TrimRightFunc(firstWord(after), closes)
		}
		return name + selector, len(rest) - len(after) + len(selector)
	}
	word := firstWord(rest)
	unescaped := func(s string) string { return strings.ReplaceAll(s, `\ `, " ") }
	if lines := linesBeforeCJK.FindStringSubmatchIndex(word); lines != nil && !hasExtension(word[lines[3]:]) {
		word = word[:lines[3]]
	}
	readings := append(readingsOf(word), beforeCJK(word)...)
	if found := slices.IndexFunc(readings, func(s string) bool { return s != "" && exists(unescaped(s)) }); found >= 0 {
		return unescaped(readings[found]), len(readings[found])
	}
	missing := readings[0]
	if name := extensionBeforeCJK.FindStringSubmatchIndex(missing); name != nil {
		missing = missing[:name[3]]
	}
	if !couldBePath(missing) {
		return "", 0
	}
	return unescaped(missing), len(missing)
}

// cjk matches a letter of the scripts whose words follow a name without a space.
const cjk = `[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]`

var (
	cjkLetter          = regexp.MustCompile(cjk)
	linesBeforeCJK     = regexp.MustCompile(`(:(?:\d[\d,-]*|raw|outline|conflicts))\pP?` + cjk)
	extensionBeforeCJK = regexp.MustCompile(`(\.[[:alnum:]]+)\pP?` + cjk)
	extension          = regexp.MustCompile(`^[^@]*\.[[:alpha:]]`)
)

func hasExtension(s string) bool { return extension.MatchString(s) }

// beforeCJK returns the starts of a word that end where CJK text may begin, the
// longest first. A missing src/新.txt is not taken for its folder and a word.
func beforeCJK(word string) []string {
	const most = 64
	var readings []string
	for _, letter := range slices.Backward(cjkLetter.FindAllStringIndex(word, most)) {
		name := word[:letter[0]]
		rest := word[letter[0]:]
		last, _ := utf8.DecodeLastRuneInString(name)
		if withinName := last == '/' || last >= utf8.RuneSelf; !withinName || !hasExtension(rest) {
			readings = append(readings, name)
		}
	}
	return readings
}

// firstWord ends at a space that no backslash escapes, or where the next token of a list starts.
func firstWord(s string) string {
	for i, r := range s {
		if unicode.IsSpace(r) && (r != ' ' || !strings.HasSuffix(s[:i], `\`)) || strings.HasPrefix(s[i:], ",@") || r == '`' {
			return s[:i]
		}
	}
	return s
}

// readingsOf returns the names that a word may mean, the likeliest first:
// without its closing punctuation, with some of it, then up to punctuation inside.
func readingsOf(word string) []string {
	const most = 16
	bare := strings.TrimRightFunc(word, closes)
	readings := []string{bare}
	for end := min(len(word), len(bare)+most/2); end > len(bare); end-- {
		readings = append(readings, word[:end])
	}
	for len(readings) < most {
		inner := strings.LastIndexFunc(bare, func(r rune) bool { return r != '.' && r != ':' && closes(r) })
		if inner <= 0 {
			break
		}
		bare = bare[:inner]
		readings = append(readings, bare)
	}
	return readings
}

func closes(r rune) bool {
	return strings.ContainsRune(`.,;:!?)]}>"'*`, r) || r >= utf8.RuneSelf && unicode.IsPunct(r)
}

// couldBePath reports whether a name that does not exist was meant as a path.
func couldBePath(name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	host, _, _ := strings.Cut(name, "/")
	_, notAddress := netip.ParseAddr(host)
	isNumber := host != "" && strings.Trim(host, "0123456789.:") == "" && strings.Trim(host, ".") != ""
	isCode := strings.Contains(name, `"`) || strings.Count(name, "(") > strings.Count(name, ")")
	return !isCode && (unicode.In(first, unicode.L, unicode.N) || strings.ContainsRune(`./\~_`, first)) &&
		notAddress != nil && !isNumber && !isURL(name) && !strings.Contains(host, "@")
}

// isURL reports whether a name is an address that stays as typed. A resource of an MCP server is attached.
func isURL(name string) bool {
	return strings.Contains(name, "://") && !strings.HasPrefix(name, "mcp://")
}
