package match

import (
	"regexp/syntax"
	"unicode/utf8"
)

// unbounded stands for any length at which skipping would gain little.
const unbounded = 4096

// longestMatch returns a bound on the bytes of a match, or unbounded.
func longestMatch(re *syntax.Regexp) int {
	n := 0
	switch re.Op {
	case syntax.OpLiteral:
		n = len(re.Rune) * utf8.UTFMax
	case syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		n = utf8.UTFMax
	case syntax.OpStar, syntax.OpPlus:
		n = unbounded
	case syntax.OpRepeat:
		n = unbounded
		if re.Max >= 0 {
			n = re.Max * longestMatch(re.Sub[0])
		}
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			n = max(n, longestMatch(sub))
		}
	default:
		for _, sub := range re.Sub {
			n += longestMatch(sub)
		}
	}
	return min(n, unbounded)
}

// LongLine matches one line that arrives in pieces. Its Matcher must not be
// used for anything else meanwhile.
type LongLine struct {
	m     *Matcher
	state state
}

// LongLine starts a line.
func (m *Matcher) LongLine() *LongLine { return &LongLine{m: m, state: startState} }

// Feed reads the characters that start in text[from:to]; the last of them may
// reach up to three bytes further. It returns where a match ended, or else
// where to go on.
func (l *LongLine) Feed(text []byte, from, to int) (at int, found bool) {
	const leastRun = 32 // so that a common needle costs little more than none
	for from < to && l.state != matched {
		until := to
		if l.m.filter != nil && l.m.longest < unbounded {
			from = l.skip(text, from, to)
			until = min(from+2*l.m.longest+leastRun, to)
		}
		if l.state != matched {
			l.state, from = l.m.dfa.run(l.state, text, from, until)
		}
	}
	return from, l.state == matched
}

// skip lets the matches that are under way end, then jumps to the first place
// from which a match could reach the next needle.
func (l *LongLine) skip(text []byte, from, to int) int {
	needle := len(text) - l.m.longest // where one may start that text cuts off
	if at, _ := l.m.filter.index(text[from:]); at >= 0 {
		needle = min(needle, from+at)
	}
	target := min(needle-l.m.longest, to)
	l.state, from = l.m.dfa.run(l.state, text, from, min(from+l.m.longest+1, to))
	if l.state == matched || target < from+utf8.UTFMax {
		return from
	}
	for back := range utf8.UTFMax { // without a first byte in reach, target is a stray byte
		if utf8.RuneStart(text[target-back]) {
			target -= back
			break
		}
	}
	l.state = l.m.dfa.stateAfter(rune(text[target-1]), nil)
	return target
}

// Finish is Feed for the last piece, which runs to the end of text.
func (l *LongLine) Finish(text []byte, from int) (at int, found bool) {
	at, found = l.Feed(text, from, len(text))
	if found {
		return at, true
	}
	return at, l.m.dfa.matchesAtEnd(l.state)
}
