package search

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/search/match"
	"tend/internal/search/walk"
)

// Query says what Grep looks for.
type Query struct {
	Pattern    string // RE2, matched against each line without its ending
	Literal    bool
	IgnoreCase bool
	Context    int // lines to show around each match
	// Before and After, if not zero, take Context's place on their side.
	Before, After int
	// PerFile makes the page one of files, each given by its first match.
	PerFile bool
	// Parts asks for the matched text within each line.
	Parts bool
	// Indivisible, if set, names the lines that give no parts.
	Indivisible func(line string) bool
	// Withhold may be nil.
	Withhold Withhold
	// Documents, if set, gives the text to search in place of some files' bytes.
	Documents Extractor
	// Encoding is for the files that have no mark, and no match as valid UTF-8.
	Encoding string
}

func (q Query) options() match.Options {
	return match.Options{Literal: q.Literal, IgnoreCase: q.IgnoreCase}
}

// Match is a line that matches. Lines longer than MaxLineBytes are cut, with
// "…" where text is missing: a match around the place where it matched.
type Match struct {
	Path string // relative to GrepResult.Dir, with "/"
	// Entry is the file inside the archive at Path, if that is one.
	Entry string
	// Extracted is set if the line is in a document's text.
	Extracted bool
	// Section is the part of extracted text in which Line counts.
	Section string
	Line    int // from 1
	Text    string
	// Cut is where Text lies if the line was cut: in the file, as read counts
	// its bytes, or in the line if that was extracted.
	Cut text.Span
	// Before and After are the lines next to it. They stop short of other
	// matches, and no line is given twice.
	Before, After []string
	// InFile counts the file's matching lines, for Query.PerFile.
	InFile int
	// Parts are for Query.Parts. There are none for an indivisible line, or if only a document's folded text matches.
	Parts []string
	// Partial means that the line was too long to hold, so Parts are only those in Text.
	Partial bool
}

// GrepResult is a page of matches. The page ends early once it holds a mebibyte of text.
type GrepResult struct {
	Dir     string // Scope.Path, or its folder if it is a file
	Matches []Match
	Total   int // matching lines
	Files   int // files that have one
	Skipped Skipped
}

// sizes are the units in which files are read.
type sizes struct {
	buffer int   // a line longer than this is matched in pieces
	part   int64 // a file of more than a few parts is shared among goroutines
}

// Grep finds the matching lines of the text files in scope.
func Grep(ctx context.Context, scope Scope, query Query, page Page) (*GrepResult, error) {
	return grep(ctx, scope, query, page, sizes{buffer: 128 << 10, part: 1 << 20})
}

func grep(ctx context.Context, scope Scope, query Query, page Page, sizes sizes) (*GrepResult, error) {
	options := query.options()
	options.AnyAccents = true // only a document's text is normalised
	pattern, err := match.Compile(query.Pattern, options)
	if err != nil {
		return nil, patternFault(err)
	}
	named, err := text.Named(query.Encoding)
	if err != nil {
		return nil, err
	}
	if named.IsUTF8() {
		query.Encoding = ""
	}
	t, err := scope.check()
	if err != nil {
		return nil, err
	}
	g := &grepper{tree: t, query: query, page: page, pattern: pattern, sizes: sizes}
	if query.Parts {
		g.parts, err = compileParts(query.Pattern, options)
		if err != nil {
			return nil, patternFault(err)
		}
	}
	g.forDocuments = sync.OnceValue(g.compileForDocuments)
	files, result, err := g.count(ctx)
	if err != nil {
		return nil, err
	}
	if len(files) > 0 {
		result.Matches = g.collect(ctx, files)
	}
	return result, ctx.Err()
}

// compileParts is for where a match starts, which the faster matcher does not tell.
func compileParts(pattern string, options match.Options) (*regexp.Regexp, error) {
	tree, err := match.Parse(pattern, options)
	if err != nil {
		return nil, err
	}
	return regexp.Compile(tree.String())
}

func patternFault(err error) error {
	if bad, ok := errors.AsType[*syntax.Error](err); ok {
		return fault.New(fault.Invalid, "the pattern is not valid RE2: %s in `%.200s`. RE2 has no look-around or back-references. "+
			`Put \ before special characters, or set literal to search for plain text.`, bad.Code, bad.Expr)
	}
	if errors.Is(err, match.ErrTooLarge) {
		return fault.New(fault.TooLarge, "the pattern is too large: %v. Search for a part of it.", err)
	}
	return fault.New(fault.Invalid, "the pattern cannot match: %v. Search for one of its lines, with context.", err)
}

// grepper is one search.
type grepper struct {
	*tree
	query    Query
	page     Page
	pattern  *match.Pattern
	parts    *regexp.Regexp
	sizes    sizes
	counters []*counter

	forDocuments func() documentPatterns
}

// counted is a file with matches.
type counted struct {
	path  string
	entry string
	hits  int
	parts []part // nil unless the file is large
	// passages are set if its text was extracted.
	passages []passage
	// encoding is the query's, if the matches were found with it.
	encoding string
	broken   bool // see scanner
}

// counter is one goroutine's share of the first pass.
type counter struct {
	scanner *scanner
	folded  *match.Matcher    // nil until there is a document
	first   smallest[counted] // each file has a match, so the page lies within these
	large   []string          // left for all goroutines to share
	total   int
	files   int
	skipped Skipped
}

func (g *grepper) newCounter(ctx context.Context) *counter {
	c := &counter{scanner: newScanner(g.pattern.NewMatcher(ctx.Done()), g.sizes.buffer), first: g.firstFiles()}
	c.scanner.validate = g.query.Encoding != "" || g.pattern.BeyondASCII()
	g.counters = append(g.counters, c)
	return c
}

func (g *grepper) firstFiles() smallest[counted] {
	return smallest[counted]{n: g.page.end(), compare: func(a, b counted) int {
		return cmp.Or(strings.Compare(a.path, b.path), strings.Compare(a.entry, b.entry))
	}}
}

// count is the first pass. It returns the files up to the end of the page, in order.
func (g *grepper) count(ctx context.Context) ([]counted, *GrepResult, error) {
	skipped, err := g.visit(ctx, func() walk.Visitor {
		c := g.newCounter(ctx)
		return func(e walk.Entry) error {
			if err := g.countFile(ctx, c, e); err != nil {
				return g.note(ctx, c, e.Path(), err)
			}
			return nil
		}
	})
	if err != nil {
		return nil, nil, err
	}
	for _, c := range g.counters {
		for _, path := range c.large {
			if err := g.note(ctx, c, path, g.countLarge(ctx, c, path)); err != nil {
				return nil, nil, err
			}
		}
	}
	skipped.Links = slices.DeleteFunc(skipped.Links, g.hidesNoText)
	result, first := &GrepResult{Dir: g.dir, Skipped: skipped}, g.firstFiles()
	for _, c := range g.counters {
		result.Total += c.total
		result.Files += c.files
		result.Skipped.add(c.skipped)
		first.items = append(first.items, c.first.items...)
	}
	return first.sorted(), result, nil
}

// note counts a file that could not be searched. That fails the search only
// if it was the one file asked for.
func (g *grepper) note(ctx context.Context, c *counter, path string, err error) error {
	_, explained := errors.AsType[*fault.Error](err)
	switch {
	case err == nil || ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, errBinary):
		c.skipped.Binary++
	case g.only != "" && explained:
		return err
	case g.only != "":
		return &fs.PathError{Op: "search", Path: g.only, Err: err}
	case !errors.Is(err, fs.ErrNotExist):
		c.skipped.Unreadable = append(c.skipped.Unreadable, Failure{path, err})
	}
	return nil
}

func (g *grepper) countFile(ctx context.Context, c *counter, e walk.Entry) error {
	if g.query.Withhold != nil && g.query.Withhold(e.Folder(), e.Name) {
		c.skipped.Withheld++
		return nil
	}
	file, err := g.open(e)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := c.scanner.open(file, 0, endOfFile); err != nil {
		return err
	}
	if g.query.Documents != nil && g.query.Documents.Recognises(e.Name, c.scanner.head()) {
		if known, err := g.countExtracted(ctx, c, e.Path()); known || err != nil {
			return err
		}
	}
	if g.query.Encoding != "" {
		return g.countEncoded(ctx, c, file, e.Path())
	}
	if err := c.scanner.decode(""); err != nil {
		return err
	}
	if c.scanner.divisible() {
		if size, err := file.Size(); err == nil && size > 4*g.sizes.part {
			c.large = append(c.large, e.Path())
			return nil
		}
	}
	hits, err := countHits(ctx, c.scanner)
	if err == nil && (hits > 0 || c.scanner.broken) {
		c.add(counted{path: e.Path(), hits: hits, broken: c.scanner.broken})
	}
	return err
}

// countEncoded tries UTF-8 first, so that naming an encoding hides no match in a folder that has both.
func (g *grepper) countEncoded(ctx context.Context, c *counter, file walk.File, path string) (err error) {
	for _, encoding := range []string{"", g.query.Encoding} {
		found := counted{path: path, encoding: encoding}
		err = c.scanner.start(file, 0, endOfFile, encoding)
		if err == nil {
			found.hits, err = countHits(ctx, c.scanner)
		}
		if err == nil && found.hits > 0 && (encoding != "" || !c.scanner.broken) {
			c.add(found)
			break
		}
	}
	return err
}

func countHits(ctx context.Context, s *scanner) (hits int, err error) {
	err = s.each(ctx, func(b block) bool {
		hits += len(b.hits)
		return true
	})
	return hits, err
}

func (c *counter) add(file counted) {
	if file.broken {
		c.skipped.NotUTF8 = append(c.skipped.NotUTF8, file.path)
	}
	if file.hits > 0 {
		c.total += file.hits
		c.files++
		c.first.add(file)
	}
}
