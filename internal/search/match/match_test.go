package match

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// strategy returns the offsets that Matcher.Lines should.
type strategy struct {
	name  string
	lines func(text []byte) []int
}

// strategies lists every way to match a pattern, also those that Compile would not choose.
func strategies(t testing.TB, pattern string, opts Options) []strategy {
	p, err := Compile(pattern, opts)
	if err != nil {
		t.Fatalf("Compile(%q): %v", pattern, err)
	}
	with := func(filter *prefilter, budget int) *Matcher {
		return &Matcher{filter: filter, longest: p.longest, dfa: newDFA(p.prog, p.alphabet, budget, nil)}
	}
	list := []strategy{
		{"chosen", p.NewMatcher(nil).Lines},
		{"lanes", with(nil, cacheBytes).Lines},
		{"lanes, small cache", with(nil, 600).Lines},
		{"lanes, no cache", with(nil, 0).Lines},
		{"one lane", func(text []byte) []int { return with(nil, cacheBytes).dfa.appendHits(nil, startState, text, 0) }},
		{"long lines", func(text []byte) []int { return inPieces(with(nil, 600), text, 3) }},
	}
	tree, _ := Parse(pattern, opts)
	if needles := requiredNeedles(tree); needles != nil {
		for _, vectors := range slices.Compact([]bool{false, haveVectors()}) {
			for _, filter := range prefilters(needles, vectors) {
				list = append(list, strategy{fmt.Sprintf("%T, vectors %v", filter.scanner, vectors), with(filter, cacheBytes).Lines})
				list = append(list, strategy{fmt.Sprintf("long lines with %T", filter.scanner), func(text []byte) []int { return inPieces(with(filter, 600), text, 100) }})
			}
		}
	}
	return list
}

func inPieces(m *Matcher, text []byte, size int) (hits []int) {
	start := 0
	for line := range bytes.Lines(text) {
		long, at, found := m.LongLine(), 0, false
		for !found && at+size+5 < len(line) {
			at, found = long.Feed(line[:at+size+3], at, at+size)
		}
		if !found {
			at, found = long.Finish(line, at)
		}
		if found {
			hits = append(hits, start+at)
		}
		start += len(line)
	}
	return hits
}

// agree checks every strategy against package regexp and returns the number of lines that match.
func agree(t testing.TB, pattern string, opts Options, text []byte) int {
	source := pattern
	if opts.Literal {
		source = regexp.QuoteMeta(source)
	}
	if opts.IgnoreCase {
		source = "(?i)" + source
	}
	re, err := regexp.Compile(source)
	if err != nil {
		t.Skip(err) // "(?i)" changed the meaning of what follows
	}
	var want [][2]int // from the start of each line that matches to the end of its leftmost match
	start := 0
	for line := range bytes.Lines(text) {
		bare, ended := bytes.CutSuffix(line, []byte("\n"))
		if ended {
			bare = bytes.TrimSuffix(bare, []byte("\r"))
		}
		if span := re.FindIndex(bare); span != nil {
			want = append(want, [2]int{start + span[0], start + span[1]})
		}
		start += len(line)
	}
	for _, s := range strategies(t, pattern, opts) {
		got := s.lines(text)
		if !slices.EqualFunc(got, want, func(at int, span [2]int) bool { return span[0] <= at && at <= span[1] }) {
			t.Fatalf("%s: %q %+v in %q\ngot ends %v\nwant within %v", s.name, pattern, opts, text, got, want)
		}
	}
	return len(want)
}

var cases = []struct {
	pattern string
	opts    Options
	text    string
	want    int
}{
	{"pear", Options{}, "a pear\napple\npear pear\npea\nr", 2},
	{"a.b(", Options{Literal: true}, "a.b(\naxb(\n", 1},
	{"née", Options{IgnoreCase: true}, "NÉE\nnée\nnee\n", 2},
	{"task", Options{IgnoreCase: true}, "TASK\nta\u017f\u212a\ntusk\n", 2},
	{"[A-Z]+_RAY", Options{}, "GAMMA_RAY\n_RAY\nx_RAY\n", 1},
	{`x1|42|a\.b`, Options{}, "x1\n4 2\na.b\n42", 3},
	{"^$", Options{}, "\n\r\n \n\r", 2},
	{"", Options{}, "a\n\nb", 3},
	{"", Options{}, "", 0},
	{"kiwi$", Options{}, "kiwi\r\nkiwi\nkiwi\r \nkiwi", 3},
	{`a\s+b`, Options{}, "a\nb\na\r\nb\na\rb\n", 1},
	{`[^a]`, Options{}, "a\r\na\n", 0},
	{`\bfor\b`, Options{}, "for\nform\n(for)\néforé\n_for", 3},
	{`a.b`, Options{}, "a\xffb\na\xe2\x82b\na€b\n", 2},
	{`\x{fffd}z`, Options{}, "\xffz\n\ufffdz\néz\n", 2},
	{`[\x{d800}-\x{ffff}]z`, Options{}, "\ue000z\n\ud7ffz\n", 1},
	{`\p{Han}{2}`, Options{}, "日本\n日x本\n", 1},
	{`a(\n|$)`, Options{}, "a\nab\n", 1},
	{`[ab]*a[ab]{14}c`, Options{}, strings.Repeat("ab", 40) + "bc\n" + strings.Repeat("ab", 40) + "ac\n" + strings.Repeat("ab", 40) + "c", 2},
}

func TestCases(t *testing.T) {
	for _, c := range cases {
		if got := agree(t, c.pattern, c.opts, []byte(c.text)); got != c.want {
			t.Errorf("%q in %q: %d lines, want %d", c.pattern, c.text, got, c.want)
		}
	}
}

func TestNeedleAtEveryOffset(t *testing.T) {
	for _, pattern := range []string{"qz", "q", "(?i)Qz", "qz|jx", "qz|jxjx", "[p-r]z"} {
		for before := range 140 {
			for _, after := range []int{0, 1, 2, 70} {
				text := strings.Repeat("-", before) + "qz" + strings.Repeat("-", after)
				if agree(t, pattern, Options{}, []byte(text)) != 1 {
					t.Fatalf("%q is not in %q", pattern, text)
				}
			}
		}
	}
}

func pick(dice *rand.Rand, from ...string) string { return from[dice.IntN(len(from))] }

func randomPattern(dice *rand.Rand, depth int) string {
	if depth == 0 {
		return pick(dice, "a", "b", "ab", "abc", "k", "S", "é", "я", "日", "_", "0", " ", `\r`, ".", `\w`, `\d`, `\s`, `\S`,
			"[a-c]", "[^a]", "[A-Z]", "[é日a]", `\pL`, `\x{fffd}`, "^", "$", `\b`, `\B`, `\A`, `\z`, "(?m:$)", "(?s:.)", "")
	}
	sub := func() string { return randomPattern(dice, dice.IntN(depth)) }
	switch dice.IntN(6) {
	case 0:
		return "(" + sub() + "|" + sub() + "|" + sub() + ")"
	case 1:
		return "(?:" + sub() + ")" + pick(dice, "*", "+", "?", "{2}", "{1,3}", "{2,}", "{0}", "+?", "{13}")
	case 2:
		return "(?i:" + sub() + ")" + sub()
	default:
		return sub() + sub() + sub()
	}
}

func randomText(dice *rand.Rand) []byte {
	var text []byte
	for range dice.IntN(1 << dice.IntN(12)) {
		text = append(text, pick(dice, "a", "a", "b", "ab", "abc", "A", "B", "k", "\u212a", "s", "S", "\u017f", "é", "É", "я", "Я", "日",
			"_", "0", " ", "\n", "\n", "\r\n", "\r", "\xff", "\xe6\x97", "aaaaaaaaaaaaaa", "----------------------------------------")...)
	}
	return text
}

func TestAgreesWithRegexp(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 2))
	matching := 0
	for range 2000 {
		pattern, opts := randomPattern(dice, 3), Options{IgnoreCase: dice.IntN(4) == 0}
		if _, err := regexp.Compile(pattern); err == nil && agree(t, pattern, opts, randomText(dice)) > 0 {
			matching++
		}
	}
	if matching < 500 {
		t.Errorf("only %d cases had a match, which proves little", matching)
	}
}

func TestAgreesWithRegexpOnLongLines(t *testing.T) {
	dice := rand.New(rand.NewPCG(7, 8))
	for range 1500 {
		pattern := randomPattern(dice, 1) + pick(dice, "k", "日", `\bab`, "S_") + randomPattern(dice, 1)
		if _, err := regexp.Compile(pattern); err == nil {
			agree(t, pattern, Options{}, bytes.ReplaceAll(randomText(dice), []byte("\n"), []byte(strings.Repeat(pick(dice, "é", "w", "\x97"), dice.IntN(60)))))
		}
	}
}

func TestCommonNeedleHandsOverToTheDFA(t *testing.T) {
	text := []byte(strings.Repeat("qzqzqzqzqz qzj\n", 3000) + "qzj7\n")
	for _, pattern := range []string{`qzj.*\d`, "qzqzj|qzj7", "qzqzqzqzqzq|j7"} {
		if got := agree(t, pattern, Options{}, text); got != 1 {
			t.Errorf("%q: %d lines, want 1", pattern, got)
		}
	}
}

func TestEverydayPatternsGetAPrefilter(t *testing.T) {
	for _, pattern := range []string{"PM_RESUME", "(?i)pm_resume", "[A-Z]+_RESUME", "ERR_SYS|LINK_REQ|TURN_OFF", `func \w+\(`, "(?i)привет"} {
		if p, err := Compile(pattern, Options{}); err != nil || p.filter == nil {
			t.Errorf("%q has no prefilter (error %v)", pattern, err)
		}
	}
}

func TestNoStatesAreBuiltOnceDone(t *testing.T) {
	p, err := Compile(`[ab].{900}c`, Options{})
	if err != nil {
		t.Fatal(err)
	}
	done := make(chan struct{})
	close(done)
	m := p.NewMatcher(done)
	if m.Lines([]byte(strings.Repeat("abc", 1000))); len(m.dfa.keys) != 1 {
		t.Errorf("built %d states", len(m.dfa.keys))
	}
}

func TestRefusedPatterns(t *testing.T) {
	for pattern, want := range map[string]error{
		`a\nb`:                          ErrMultiline,
		"a\nb":                          ErrMultiline,
		strings.Repeat("a", 40_000):     ErrTooLarge,
		strings.Repeat("a{1000}b", 100): ErrTooLarge,
	} {
		if _, err := Compile(pattern, Options{}); !errors.Is(err, want) {
			t.Errorf("%.20q: got %v, want %v", pattern, err, want)
		}
	}
}

func FuzzLines(f *testing.F) {
	for _, c := range cases {
		f.Add(c.pattern, c.opts.Literal, c.opts.IgnoreCase, []byte(c.text))
	}
	f.Fuzz(func(t *testing.T, pattern string, literal, ignoreCase bool, text []byte) {
		opts := Options{Literal: literal, IgnoreCase: ignoreCase}
		if _, err := Compile(pattern, opts); err != nil {
			t.Skip(err)
		}
		agree(t, pattern, opts, text)
	})
}
