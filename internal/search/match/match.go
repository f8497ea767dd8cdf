// Package match finds the lines of a text that a regular expression matches.
// Its answer is always the one that package regexp gives for each line alone,
// without its LF or CRLF; it only gets there sooner.
//
// It works in two stages. A prefilter looks for needles, short byte sequences
// of which every match must contain one, many bytes at a time. A lazy DFA then
// decides each line that holds a needle. Where the pattern has no useful
// needle, or the needles turn out to be common in the text, the DFA reads
// everything, in four places at once.
package match

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
)

const (
	maxPatternBytes = 32 << 10
	maxInstructions = 40_000
	// cacheBytes bounds the DFA states that one Matcher keeps.
	cacheBytes = 2 << 20
)

// Reasons, besides a *syntax.Error, for which a pattern is refused.
var (
	ErrMultiline = errors.New("it needs a line break, but each line is matched on its own")
	ErrTooLarge  = fmt.Errorf("it is over the limit of %d bytes, or of %d steps with its repeats written out", maxPatternBytes, maxInstructions)
)

// Options say how a pattern is read.
type Options struct {
	Literal    bool // plain text instead of RE2 syntax
	IgnoreCase bool // Unicode simple case folding
	AnyAccents bool // composed and decomposed accents match each other
}

// Pattern is a compiled pattern. Goroutines may share it.
type Pattern struct {
	prog     *syntax.Prog
	alphabet *alphabet
	filter   *prefilter // nil when no needle pays for itself
	longest  int        // see longestMatch

	beyondASCII bool
}

// Compile prepares a pattern.
func Compile(pattern string, opts Options) (*Pattern, error) {
	tree, err := Parse(pattern, opts)
	if err != nil {
		return nil, err
	}
	prog, err := syntax.Compile(tree.Simplify())
	if err != nil {
		return nil, err
	}
	if len(prog.Inst) > maxInstructions {
		return nil, ErrTooLarge
	}
	return &Pattern{
		prog: prog, alphabet: newAlphabet(prog), filter: choosePrefilter(requiredNeedles(tree)),
		longest: longestMatch(tree), beyondASCII: beyondASCII(tree),
	}, nil
}

// Parse returns the syntax tree that Compile starts from.
func Parse(pattern string, opts Options) (*syntax.Regexp, error) {
	if len(pattern) > maxPatternBytes {
		return nil, ErrTooLarge
	}
	if opts.Literal {
		pattern = regexp.QuoteMeta(pattern)
	}
	flags := syntax.Perl
	if opts.IgnoreCase {
		flags |= syntax.FoldCase
	}
	tree, err := syntax.Parse(pattern, flags)
	if err == nil && needsLineBreak(tree) {
		return nil, ErrMultiline
	}
	if err == nil && opts.AnyAccents {
		tree = anyAccents(tree)
	}
	return tree, err
}

// needsLineBreak spots patterns that would silently never match.
func needsLineBreak(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpLiteral:
		return slices.Contains(re.Rune, '\n')
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		return slices.ContainsFunc(re.Sub, needsLineBreak)
	default:
		return false
	}
}

// Matcher holds the working memory of a search. It belongs to one goroutine.
type Matcher struct {
	filter  *prefilter
	longest int
	dfa     *dfa
	hits    []int
	lanes   [laneCount]lane
}

// NewMatcher returns a Matcher with an empty cache. Once done is closed, it
// answers quickly and its answers mean nothing.
func (p *Pattern) NewMatcher(done <-chan struct{}) *Matcher {
	return &Matcher{filter: p.filter, longest: p.longest, dfa: newDFA(p.prog, p.alphabet, cacheBytes, done)}
}

// Lines takes whole lines, of which the last may lack its ending. For each
// line that matches, in order, it returns the offset in text at which the
// earliest match ends. The next call reuses the slice.
func (m *Matcher) Lines(text []byte) []int {
	m.hits = m.hits[:0]
	done := 0
	if m.filter != nil {
		done = m.filtered(text)
	}
	m.unfiltered(text, done)
	return m.hits
}

// filtered runs the DFA on the lines that hold a needle. It returns how far it
// got: it gives up once that is more work than reading everything would be.
func (m *Matcher) filtered(text []byte) int {
	const grace, workPerStop = 4096, 16 // in bytes read by the DFA
	pos, work := 0, 0
	for pos < len(text) && work <= grace+pos/2 {
		at, falseStops := m.filter.index(text[pos:])
		if at < 0 {
			return len(text)
		}
		start := pos + bytes.LastIndexByte(text[pos:pos+at], '\n') + 1
		pos = nextLine(text, pos+at)
		m.hits = m.dfa.appendHits(m.hits, startState, text[:pos], start)
		work += pos - start + workPerStop*(falseStops+1)
	}
	return pos
}

// nextLine returns the start of the line after the one that holds text[at].
func nextLine(text []byte, at int) int {
	if i := bytes.IndexByte(text[at:], '\n'); i >= 0 {
		return at + i + 1
	}
	return len(text)
}
