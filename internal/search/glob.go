package search

import (
	"cmp"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"

	"tend/internal/base/fault"
	"tend/internal/files/workspace"
)

const (
	globSpecials = `*?[]{}\`
	maxGlobBytes = 4096
	// maxGlobBraces bounds the work for one name, which can double with each group.
	maxGlobBraces = 8
)

// glob is a parsed Scope.Glob. It sees names as [workspace.Spelling] does.
type glob struct {
	pattern  string
	negated  bool
	anchored bool   // matched against the path instead of the name
	base     string // the folders that every match lies in, with a final "/"
	depth    int    // the most folders that a match lies in
	isSuffix bool   // the pattern is "*" and plain text, as most are
	// literals are the pattern with brackets as plain text, so that "[id]/*" finds what is in that folder.
	literals []string
	lower    string // the pattern in lower case
}

func parseGlob(text, dir string) (glob, error) {
	if len(text) > maxGlobBytes || strings.Count(text, "{") > maxGlobBraces {
		return glob{}, fault.New(fault.TooLarge, "the glob is over the limit of %d bytes or %d {} groups. Use a simpler one.", maxGlobBytes, maxGlobBraces)
	}
	var g glob
	g.pattern, g.negated = strings.CutPrefix(filepath.ToSlash(text), "!")
	if g.pattern == "" || strings.HasSuffix(g.pattern, "/") {
		g.pattern += "**"
	}
	g.anchored = strings.Contains(g.pattern, "/")
	for _, start := range []string{filepath.ToSlash(dir) + "/", "./", "/"} {
		g.pattern = strings.TrimPrefix(g.pattern, start)
	}
	g.pattern = cmp.Or(workspace.Spelling(g.pattern, false), "**")
	if !doublestar.ValidatePattern(g.pattern) {
		return glob{}, fault.New(fault.Invalid, `the glob %q has an unclosed or empty [ ], an unpaired { } or a final \. Put \ before a character to match it as it is.`, text)
	}
	if strings.HasPrefix(g.pattern, "../") {
		return glob{}, fault.New(fault.Invalid, "the glob %q leaves the folder that is searched. Give that folder as path instead.", text)
	}
	if name, ok := strings.CutPrefix(g.pattern, "**/"); ok && name != "" && !strings.Contains(name, "/") {
		g.pattern, g.anchored = name, false
	}
	g.depth = math.MaxInt
	if g.anchored && !g.negated {
		plain := g.pattern[:strings.IndexAny(g.pattern+"*", globSpecials)]
		g.base = plain[:strings.LastIndexByte(plain, '/')+1]
		if !strings.Contains(g.pattern, "**") {
			g.depth = strings.Count(g.pattern, "/")
		}
	}
	g.literals = literalReadings(g.pattern)
	g.lower = strings.ToLower(g.pattern)
	g.isSuffix = !g.anchored && g.pattern[0] == '*' && !strings.ContainsAny(strings.TrimLeft(g.pattern, "*"), globSpecials)
	return g, nil
}

// literalReadings escapes square brackets, then braces too: in the folders alone, and in all of the pattern.
func literalReadings(pattern string) []string {
	var readings []string
	for _, escape := range []*strings.Replacer{
		strings.NewReplacer(`\[`, `\[`, `\]`, `\]`, `[`, `\[`, `]`, `\]`),
		strings.NewReplacer(`\[`, `\[`, `\]`, `\]`, `[`, `\[`, `]`, `\]`, `\{`, `\{`, `\}`, `\}`, `{`, `\{`, `}`, `\}`),
	} {
		for _, end := range []int{strings.LastIndexByte(pattern, '/') + 1, len(pattern)} {
			reading := escape.Replace(pattern[:end]) + pattern[end:]
			if reading != pattern && !slices.Contains(readings, reading) && doublestar.ValidatePattern(reading) {
				readings = append(readings, reading)
			}
		}
	}
	return readings
}

func (g *glob) keeps(path, name string) bool {
	subject := g.subject(path, name)
	fits := g.matches(g.pattern, subject) || strings.ContainsAny(subject, "[{") &&
		slices.ContainsFunc(g.literals, func(reading string) bool { return doublestar.MatchUnvalidated(reading, subject) })
	return fits != g.negated
}

// keepsInOtherCase is for a file that the glob does not keep.
func (g *glob) keepsInOtherCase(path, name string) bool {
	subject := g.subject(path, name)
	lower := strings.ToLower(subject)
	// A set such as [A-Z] asks for its case.
	return !g.negated && (lower != subject || g.lower != g.pattern) && !strings.Contains(g.pattern, "[") && g.matches(g.lower, lower)
}

// reaches reports whether anything below a folder could be kept.
func (g *glob) reaches(dir string) bool {
	if strings.Count(dir, "/") >= g.depth {
		return false
	}
	if g.base == "" {
		return true
	}
	dir = spelled(dir) + "/"
	return strings.HasPrefix(dir, g.base) || strings.HasPrefix(g.base, dir)
}

// subject returns what the pattern is matched against.
func (g *glob) subject(path, name string) string {
	if g.anchored {
		return spelled(path)
	}
	return spelled(name)
}

func (g *glob) matches(pattern, subject string) bool {
	if g.isSuffix {
		return strings.HasSuffix(subject, strings.TrimLeft(pattern, "*"))
	}
	return subject == pattern || doublestar.MatchUnvalidated(pattern, subject)
}

func spelled(name string) string {
	for i := range len(name) {
		if name[i] >= utf8.RuneSelf {
			return workspace.Spelling(name, false)
		}
	}
	return name
}
