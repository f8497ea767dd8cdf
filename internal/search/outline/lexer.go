package outline

import (
	"slices"
	"strings"
	"unicode/utf8"
)

type language int

const (
	cpp language = iota
	java
	script
	rust
	python
	lua
)

// lexer cuts source into tokens. It knows of each language only how its comments and strings end.
type lexer struct {
	code
	language
	source              string
	at, line, lineStart int
	// depth counts open brackets, and conditions the open #if directives.
	depth      int
	conditions []condition
}

func tokenise(source string, lang language) *code {
	l := &lexer{code: code{comments: map[int]int{}}, language: lang, source: source, line: 1}
	l.tokens = make([]token, 0, len(source)/8)
	for l.at < len(source) {
		l.step()
	}
	pairBrackets(l.tokens)
	return &l.code
}

func (l *lexer) step() {
	rest, line := l.source[l.at:], l.line
	if rest[0] <= ' ' {
		l.advance(1)
		return
	}
	leads := len(l.tokens) == 0 || l.tokens[len(l.tokens)-1].last < line
	if size := l.comment(rest); size > 0 {
		l.advance(size)
		if leads && !strings.HasPrefix(rest, "//!") && !strings.HasPrefix(rest, "#!") {
			l.comments[l.line] = line
		}
		return
	}
	if l.language == cpp && rest[0] == '#' && leads {
		l.directive(rest)
		return
	}
	t := token{text: rest[:l.tokenSize(rest)], line: line, column: l.at - l.lineStart}
	l.advance(len(t.text))
	t.last = l.line
	if l.skipping() {
		return
	}
	switch t.text {
	case "{", "(":
		l.depth++
	case "}", ")":
		l.depth--
	}
	l.tokens = append(l.tokens, t)
}

func (l *lexer) advance(size int) {
	for end := l.at + size; l.at < end; l.at++ {
		if l.source[l.at] == '\n' {
			l.line++
			l.lineStart = l.at + 1
		}
	}
}

// comment returns the size of the comment that s starts with, or 0.
func (l *lexer) comment(s string) int {
	switch {
	case l.language == python:
		if s[0] == '#' {
			return lineSize(s)
		}
	case l.language == lua:
		if strings.HasPrefix(s, "--[") && longBracket(s[2:]) > 0 {
			return 2 + longBracket(s[2:])
		}
		if strings.HasPrefix(s, "--") {
			return lineSize(s)
		}
	case strings.HasPrefix(s, "//"):
		return lineSize(s)
	case strings.HasPrefix(s, "/*") && l.language == rust:
		return nestedComment(s)
	case strings.HasPrefix(s, "/*"):
		return through(s, 2, "*/")
	}
	return 0
}

func (l *lexer) tokenSize(s string) int {
	if size := l.literal(s); size > 0 {
		return size
	}
	size := 0
	for size < len(s) && (isWordByte(s[size]) || l.language == cpp && isDigit(s[0]) && s[size] == '\'') {
		size++
	}
	switch {
	case size > 0:
		return size + l.rawString(s[:size], s[size:])
	case len(s) > 1 && slices.Contains([]string{"::", "->", "=>", "==", "!=", "<=", "++", "--"}, s[:2]):
		return 2
	}
	return 1
}

// literal returns the size of the string or regular expression that s starts with, or 0.
func (l *lexer) literal(s string) int {
	switch {
	case (l.language == python || l.language == java) && (strings.HasPrefix(s, `"""`) || strings.HasPrefix(s, "'''")):
		return quoted(s, s[:3], true)
	case s[0] == '\'' && l.language == rust:
		if _, size := utf8.DecodeRuneInString(s[1:]); !strings.HasPrefix(s[1:], `\`) && !strings.HasPrefix(s[1+size:], "'") {
			return 0 // a lifetime
		}
		return quoted(s, "'", false)
	case s[0] == '\'' && l.language == script && l.at > 0 && isWordByte(l.source[l.at-1]) && !l.expectsValue():
		return 0 // an apostrophe in JSX
	case s[0] == '"' || s[0] == '\'':
		return quoted(s, s[:1], l.language == rust)
	case s[0] == '[' && l.language == lua:
		return longBracket(s)
	case s[0] == '`' && l.language == script:
		return template(s, 0)
	case s[0] == '/' && l.language == script && l.expectsValue():
		return regularExpression(s)
	}
	return 0
}

func (l *lexer) expectsValue() bool {
	return l.is(len(l.tokens)-1, "", "(", "[", "{", ",", ";", ":", "=", "==", "!=", "=>", "!", "&", "|", "?", "+", "return", "case", "typeof", "from", "in", "of", "else")
}

// rawString returns the size of what follows a word, if the word is the prefix of a string without escapes.
func (l *lexer) rawString(word, s string) int {
	if l.language == rust && (word == "r" || word == "br" || word == "cr") {
		if rest := strings.TrimLeft(s, "#"); strings.HasPrefix(rest, `"`) {
			hashes := len(s) - len(rest)
			return through(s, hashes+1, `"`+s[:hashes])
		}
	}
	if l.language == cpp && strings.HasPrefix(s, `"`) && slices.Contains([]string{"R", "LR", "uR", "UR", "u8R"}, word) {
		if open := strings.IndexByte(s[:min(len(s), 18)], '('); open > 0 {
			return through(s, open, ")"+s[1:open]+`"`)
		}
	}
	return 0
}

func lineSize(s string) int {
	line, _, _ := strings.Cut(s, "\n")
	return len(line)
}

// through returns the size of s up to the end of closer, or all of it.
func through(s string, from int, closer string) int {
	if at := strings.Index(s[from:], closer); at >= 0 {
		return from + at + len(closer)
	}
	return len(strings.TrimRight(s, "\n"))
}

// quoted returns 0 for a string that its line does not close, unless it may have several.
func quoted(s, quote string, multiline bool) int {
	for i := len(quote); i < len(s); i++ {
		switch {
		case strings.HasPrefix(s[i:], "\\\r\n"):
			i += 2
		case s[i] == '\\':
			i++
		case s[i] == '\n' && !multiline:
			return 0
		case strings.HasPrefix(s[i:], quote):
			return i + len(quote)
		}
	}
	return 0
}

func nestedComment(s string) int {
	depth := 0
	for i := 0; i+1 < len(s); i++ {
		switch s[i : i+2] {
		case "/*":
			depth++
			i++
		case "*/":
			depth--
			i++
		}
		if depth == 0 {
			return i + 1
		}
	}
	return len(s)
}

// longBracket returns the size of Lua's [[text]] or [==[text]==], or 0.
func longBracket(s string) int {
	rest := strings.TrimLeft(s[1:], "=")
	if !strings.HasPrefix(rest, "[") {
		return 0
	}
	opener := len(s) - len(rest)
	return through(s, opener+1, "]"+s[1:opener]+"]")
}

// template returns the size of a JavaScript template, whose ${} may hold others.
func template(s string, nesting int) int {
	braces := 0
	for i := 1; i < len(s); i++ {
		switch b := s[i]; {
		case b == '\\':
			i++
		case braces == 0 && b == '`':
			return i + 1
		case b == '{' && (braces > 0 || s[i-1] == '$' && !strings.HasSuffix(s[:i], `\$`)):
			braces++
		case braces == 0:
		case b == '}':
			braces--
		case b == '`' && nesting < maxDepth:
			i += template(s[i:], nesting+1) - 1
		case b == '/' && s[i-1] == '(':
			i += max(regularExpression(s[i:])-1, 0)
		case b == '"' || b == '\'':
			i += max(quoted(s[i:], s[i:i+1], false)-1, 0)
		}
	}
	return len(strings.TrimRight(s, "\n"))
}

func regularExpression(s string) int {
	const longest = 32 << 10
	inClass := false
	for i := 1; i < min(len(s), longest) && s[i] != '\n'; i++ {
		switch s[i] {
		case '\\':
			i++
		case '[', ']':
			inClass = s[i] == '['
		case '/':
			if !inClass {
				return i + 1
			}
		}
	}
	return 0
}
