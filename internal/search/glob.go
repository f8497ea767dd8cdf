package search

import (
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"

	"tend/internal/fault"
)

const (
	globSpecials = `*?[]{}\`
	maxGlobBytes = 4096
	// maxGlobBraces bounds the work for one name, which can double with each group.
	maxGlobBraces = 8
)

// glob is a parsed Scope.Glob.
type glob struct {
	pattern  string
	negated  bool
	anchored bool   // matched against the path instead of the name
	base     string // the folders that every match lies in, with a final "/"
	accents  bool   // the pattern is not ASCII, so names are compared with their accents composed
	isSuffix bool   // the pattern is "*" and plain text, as most are
}

func parseGlob(text, dir string) (glob, error) {
	if len(text) > maxGlobBytes || strings.Count(text, "{") > maxGlobBraces {
		return glob{}, fault.New(fault.TooLarge, "the glob is over the limit of %d bytes or %d {} groups. Use a simpler one.", maxGlobBytes, maxGlobBraces)
	}
	var g glob
	g.pattern, g.negated = strings.CutPrefix(text, "!")
	if g.pattern == "" || strings.HasSuffix(g.pattern, "/") {
		g.pattern += "**"
	}
	g.anchored = strings.Contains(g.pattern, "/")
	for _, start := range []string{filepath.ToSlash(dir) + "/", "./", "/"} {
		g.pattern = strings.TrimPrefix(g.pattern, start)
	}
	g.pattern = norm.NFC.String(g.pattern)
	g.accents = utf8.RuneCountInString(g.pattern) < len(g.pattern)
	if !doublestar.ValidatePattern(g.pattern) {
		return glob{}, fault.New(fault.Invalid, `the glob %q has an unclosed or empty [ ], an unpaired { } or a final \. Put \ before a character to match it as it is.`, text)
	}
	if strings.HasPrefix(g.pattern, "../") {
		return glob{}, fault.New(fault.Invalid, "the glob %q leaves the folder that is searched. Give that folder as path instead.", text)
	}
	if name, ok := strings.CutPrefix(g.pattern, "**/"); ok && name != "" && !strings.Contains(name, "/") {
		g.pattern, g.anchored = name, false
	}
	if g.anchored && !g.negated {
		plain := g.pattern[:strings.IndexAny(g.pattern+"*", globSpecials)]
		g.base = plain[:strings.LastIndexByte(plain, '/')+1]
	}
	g.isSuffix = !g.anchored && g.pattern[0] == '*' && !strings.ContainsAny(strings.TrimLeft(g.pattern, "*"), globSpecials)
	return g, nil
}

func (g *glob) keeps(path, name string) bool {
	if g.accents {
		path, name = norm.NFC.String(path), norm.NFC.String(name)
	}
	switch {
	case g.isSuffix:
		return strings.HasSuffix(name, strings.TrimLeft(g.pattern, "*")) != g.negated
	case g.anchored:
		return g.matches(path) != g.negated
	default:
		return g.matches(name) != g.negated
	}
}

// reaches reports whether anything below a folder could be kept.
func (g *glob) reaches(dir string) bool {
	if g.accents {
		dir = norm.NFC.String(dir)
	}
	return g.base == "" || strings.HasPrefix(dir+"/", g.base) || strings.HasPrefix(g.base, dir+"/")
}

// matches also takes the pattern as plain text, so that "[id].tsx" finds the file of that name.
func (g *glob) matches(s string) bool {
	return s == g.pattern || doublestar.MatchUnvalidated(g.pattern, s)
}
