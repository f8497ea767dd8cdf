package search

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"sync"

	"tend/internal/search/match"
)

// Extractor gives the text of files that are not plain text, such as PDFs. Several goroutines call it.
type Extractor interface {
	// Recognises is asked about every file, with its first bytes, so it must be quick.
	Recognises(name string, head []byte) bool
	// Extract hands over the text. It reports false for a file that is plain text after all.
	Extract(ctx context.Context, absPath string, yield func(Extracted)) (known bool, err error)
}

// Extracted is whole lines of a document. Those that follow one another may belong to one section.
type Extracted struct {
	Section, Text string
	// Entry is the file in an archive that the lines are from. Each counts as a file of its own.
	Entry string
	// Wrapped means that lines end where the paper did, in mid-sentence too.
	Wrapped bool
}

// passage is a piece of extracted text that has matches.
type passage struct {
	section string
	before  int // lines of the section that come before it
	block
}

// documentPatterns are the query as it applies to folded text. The first document compiles them.
type documentPatterns struct {
	folded  *match.Pattern
	wrapped func() (wrappedPattern, error)
}

func (g *grepper) compileForDocuments() documentPatterns {
	source := FoldPattern(g.query.Pattern)
	folded, err := match.Compile(source, g.query.options())
	if err != nil || source == "" { // such as a range that ends in a curly quote
		source = g.query.Pattern
		folded = g.pattern
	}
	return documentPatterns{folded, sync.OnceValues(func() (wrappedPattern, error) {
		tree, err := match.Parse(source, g.query.options())
		if err != nil {
			return wrappedPattern{}, err
		}
		return compileWrapped(tree)
	})}
}

// countExtracted keeps the passages that the page may need, as extracting them again would be slow.
// The matches before a damaged part count too.
func (g *grepper) countExtracted(ctx context.Context, c *counter, path string) (known bool, err error) {
	if c.folded == nil {
		c.folded = g.forDocuments().folded.NewMatcher(ctx.Done())
	}
	file := counted{path: path}
	var current passage
	var patternErr error
	known, err = g.query.Documents.Extract(ctx, g.abs(path), func(piece Extracted) {
		if piece.Entry != file.entry {
			c.add(file)
			file = counted{path: path, entry: piece.Entry}
			current = passage{}
		}
		current.before += countLines(current.text)
		if piece.Section != current.section {
			current = passage{section: piece.Section}
		}
		var wrapped wrappedPattern
		if piece.Wrapped {
			wrapped, patternErr = g.forDocuments().wrapped()
		}
		current.block = c.matchDocument([]byte(piece.Text), wrapped)
		if len(current.hits) > 0 && file.hits < g.page.end() {
			file.passages = append(file.passages, current)
		}
		file.hits += len(current.hits)
	})
	c.add(file)
	if err == nil {
		err = patternErr
	}
	return known, err
}

// matchDocument finds the lines that match as they are or when folded, and those in which a match starts that wraps.
func (c *counter) matchDocument(text []byte, wrapped wrappedPattern) block {
	folded := foldText(text)
	lines, foldedLines := lineStartsOf(text), lineStartsOf(folded)
	hits := map[int]int{} // by line
	for _, at := range c.scanner.matcher.Lines(text) {
		hits[lines.holding(at)] = at
	}
	for _, at := range c.folded.Lines(folded) {
		n := foldedLines.holding(at)
		if _, found := hits[n]; found {
			continue
		}
		hits[n] = lines[n]
		if line := trimEnding(firstLine(text[lines[n]:])); len(line) > MaxLineBytes {
			hits[n] += unfold(line, at-foldedLines[n])
		}
	}
	b := block{text: text}
	if wrapped.re != nil {
		b.wraps = map[int]int{}
		for _, span := range wrapped.find(folded) {
			first, last := foldedLines.holding(span.Start), foldedLines.holding(span.End)
			if _, found := hits[first]; !found {
				hits[first] = lines[first] + len(trimEnding(firstLine(text[lines[first]:])))
				b.wraps[hits[first]] = lines[last] + len(trimEnding(firstLine(text[lines[last]:])))
			}
		}
	}
	b.hits = slices.Sorted(maps.Values(hits))
	return b
}

// lineStarts are the offsets at which a text's lines start.
type lineStarts []int

func lineStartsOf(text []byte) lineStarts {
	starts := lineStarts{0}
	for line := range bytes.Lines(text) {
		if line[len(line)-1] == '\n' {
			starts = append(starts, starts[len(starts)-1]+len(line))
		}
	}
	return starts
}

// holding returns the index of the line that holds an offset.
func (s lineStarts) holding(offset int) int {
	next, _ := slices.BinarySearch(s, offset+1)
	return next - 1
}

// readPassages collects the matches of extracted text that are numbered from up to to.
func (c *collector) readPassages(f counted, from, to int) {
	c.path = f.path
	c.entry = f.entry
	c.skip = from
	c.take = to - from
	c.extracted = true
	for _, p := range f.passages {
		c.section = p.section
		c.line = p.before
		c.shown = 0
		c.after = 0
		c.before = nil
		if !c.readBlock(p.block) {
			break
		}
	}
	c.entry = ""
	c.section = ""
	c.extracted = false
}
