package search

import (
	"bytes"
	"regexp"
	"regexp/syntax"
	"slices"
	"unicode"

	"tend/internal/base/text"
)

// wrappedPattern finds matches in text whose lines end where the paper did. A
// line may break only where a typesetter breaks one, so ".*" stays in its line.
type wrappedPattern struct{ re *regexp.Regexp }

func compileWrapped(tree *syntax.Regexp) (wrappedPattern, error) {
	re, err := regexp.Compile(allowBreaks(tree).String())
	return wrappedPattern{re}, err
}

// find returns the matches, without the line breaks at their ends.
func (p wrappedPattern) find(page []byte) []text.Span {
	var spans []text.Span
	for _, found := range p.re.FindAllSubmatchIndex(page, -1) {
		// A word that was broken at its own hyphen has been joined without it, and then ends its line.
		midLine := func(at int) bool { return at >= 0 && bytes.ContainsRune(firstLine(page[at:]), ' ') }
		start := found[1] - len(bytes.TrimLeft(page[found[0]:found[1]], "\n"))
		end := found[0] + len(bytes.TrimRight(page[found[0]:found[1]], "\n"))
		if start < end && !slices.ContainsFunc(found[2:], midLine) {
			spans = append(spans, text.Span{Start: start, End: end})
		}
	}
	return spans
}

// allowBreaks rewrites a pattern for one line into one for a page. The only
// groups that it keeps are its own, which mark where a hyphen is missing.
func allowBreaks(re *syntax.Regexp) *syntax.Regexp {
	switch re.Op {
	case syntax.OpCapture:
		return allowBreaks(re.Sub[0])
	case syntax.OpLiteral:
		return breakableLiteral(re)
	case syntax.OpCharClass:
		return breakableClass(re)
	case syntax.OpAnyChar:
		return &syntax.Regexp{Op: syntax.OpAnyCharNotNL}
	case syntax.OpBeginText:
		return &syntax.Regexp{Op: syntax.OpBeginLine}
	case syntax.OpEndText:
		return &syntax.Regexp{Op: syntax.OpEndLine}
	default:
		changed := *re
		changed.Sub = make([]*syntax.Regexp, len(re.Sub))
		for i, sub := range re.Sub {
			changed.Sub[i] = allowBreaks(sub)
		}
		return &changed
	}
}

func breakableLiteral(re *syntax.Regexp) *syntax.Regexp {
	runes := slices.Concat([]rune{0}, re.Rune, []rune{0}) // so that each has two neighbours
	whole := &syntax.Regexp{Op: syntax.OpConcat}
	for i, r := range re.Rune {
		before, after := runes[i], runes[i+2]
		itself := &syntax.Regexp{Op: syntax.OpLiteral, Rune: []rune{r}, Flags: re.Flags}
		switch {
		case r == ' ' && before != ' ' && after != ' ':
			whole.Sub = append(whole.Sub, fragment(`[ \n]+`))
		case r == '-' && unicode.IsLetter(before) && unicode.IsLetter(after):
			whole.Sub = append(whole.Sub, fragment(`-\n*|()`))
		case breaksAfter(r):
			whole.Sub = append(whole.Sub, itself, fragment(`\n*?`))
		case unicode.IsLetter(r):
			whole.Sub = append(whole.Sub, itself, fragment(`(?:-\n+)??`))
		default:
			whole.Sub = append(whole.Sub, itself)
		}
	}
	return whole
}

// breaksAfter reports whether a line may end after r with neither a space nor a hyphen.
func breaksAfter(r rune) bool {
	return slices.Contains([]rune("/、。，ー"), r) || unicode.In(r, unicode.Pd, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

// breakableClass lets a class of spaces match a line break, and no other class.
func breakableClass(re *syntax.Regexp) *syntax.Regexp {
	within := &syntax.Regexp{Op: syntax.OpCharClass}
	hasSpace, hasLetter := false, false
	for pair := range slices.Chunk(re.Rune, 2) {
		low, high := pair[0], pair[1]
		hasSpace = hasSpace || low <= ' ' && ' ' <= high
		hasLetter = hasLetter || high >= 'A'
		if low < '\n' {
			within.Rune = append(within.Rune, low, min(high, '\n'-1))
		}
		if high > '\n' {
			within.Rune = append(within.Rune, max(low, '\n'+1), high)
		}
	}
	if hasSpace && !hasLetter {
		return &syntax.Regexp{Op: syntax.OpAlternate, Sub: []*syntax.Regexp{within, fragment(`\n+`)}}
	}
	return within
}

func fragment(pattern string) *syntax.Regexp {
	re, _ := syntax.Parse(pattern, syntax.Perl) // each is a constant of this file
	return re
}
