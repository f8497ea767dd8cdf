package outline

import (
	"slices"
	"strings"
)

// token is a word, a whole string, or an operator.
type token struct {
	text string
	// line and last are where it starts and ends.
	line, last int
	column     int
	// end is the index of an opening bracket's partner, and else the token's own.
	end int
}

// code is a file's tokens, and the declarations found in them so far.
type code struct {
	tokens []token
	// comments has, for the last line of a comment that starts its line, the first.
	comments map[int]int
	found    []Declaration
}

// text returns "" beyond either end, so that looking around needs no checks.
func (c *code) text(i int) string {
	if i < 0 || i >= len(c.tokens) {
		return ""
	}
	return c.tokens[i].text
}

func (c *code) is(i int, texts ...string) bool { return slices.Contains(texts, c.text(i)) }

func (c *code) isName(i int) bool {
	word := c.text(i)
	return word != "" && isWordByte(word[0]) && !isDigit(word[0]) && isWordByte(word[len(word)-1])
}

// next steps over a token, or over brackets with all that they hold.
func (c *code) next(i int) int {
	if i >= len(c.tokens) {
		return i + 1
	}
	return c.tokens[i].end + 1
}

func (c *code) startsLine(i int) bool {
	return i == 0 || i >= len(c.tokens) || c.tokens[i].line > c.tokens[i-1].last
}

// seek returns the first of some texts outside brackets, or else the last token before end.
func (c *code) seek(i, end int, texts ...string) int {
	for i < end && !c.is(i, texts...) {
		i = c.next(i)
	}
	return min(i, end-1)
}

// afterAngles steps over type parameters, if they start at i.
func (c *code) afterAngles(i int) int {
	const longest = 400
	depth := 0
	for at, steps := i, 0; c.is(i, "<") && steps < longest && !c.is(at, "", ";", "}", ")"); at, steps = c.next(at), steps+1 {
		if c.is(at, "<") {
			depth++
		} else if c.is(at, ">") {
			depth--
		}
		if depth == 0 {
			return at + 1
		}
	}
	return i
}

// add records a declaration from token first to token last, with the comments right above it.
func (c *code) add(kind, name string, first, named, last int) {
	last = min(last, len(c.tokens)-1)
	if name == "" || first > last {
		return
	}
	start := c.tokens[first].line
	for c.startsLine(first) && c.comments[start-1] > 0 && (first == 0 || c.tokens[first-1].last < start-1) {
		start = c.comments[start-1]
	}
	c.found = append(c.found, Declaration{Kind: kind, Name: name, First: start, Line: c.tokens[min(named, last)].line, Last: c.tokens[last].last})
}

// dotted reads a name such as a.b.c, and returns the index after it.
func (c *code) dotted(i int, separators ...string) (string, int) {
	if !c.isName(i) {
		return "", i
	}
	parts := []string{c.text(i)}
	for i++; c.is(i, separators...) && c.isName(i+1); i += 2 {
		parts = append(parts, c.text(i+1))
	}
	return strings.Join(parts, "."), i
}

// pairBrackets sets each token's end. A brace closes whatever is open inside
// it, so that one stray bracket spoils no more than its block.
func pairBrackets(tokens []token) {
	var open []int
	braces := 0
	for i, t := range tokens {
		tokens[i].end = i
		switch t.text {
		case "{":
			braces++
			open = append(open, i)
		case "(", "[":
			open = append(open, i)
		case ")", "]":
			if n := len(open) - 1; n >= 0 && tokens[open[n]].text != "{" {
				tokens[open[n]].end = i
				open = open[:n]
			}
		case "}":
			if braces == 0 {
				continue
			}
			n := len(open) - 1
			for tokens[open[n]].text != "{" {
				n--
			}
			tokens[open[n]].end = i
			open = open[:n]
			braces--
		}
	}
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func isWordByte(b byte) bool {
	return 'a' <= b|0x20 && b|0x20 <= 'z' || isDigit(b) || b == '_' || b == '$' || b >= 0x80
}
