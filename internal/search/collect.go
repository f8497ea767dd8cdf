package search

import (
	"bytes"
	"cmp"
	"context"
	"regexp"
	"unicode/utf8"

	"tend/internal/base/text"
	"tend/internal/search/walk"
)

const (
	// MaxLineBytes is the most that is shown of one line.
	MaxLineBytes = 500
	maxPageBytes = 1 << 20
	lineOverhead = 32 // so that empty lines, too, fill a page
)

// collect is the second pass. A file that has changed since the first gives
// what it holds now, and one that can no longer be read gives nothing.
func (g *grepper) collect(ctx context.Context, files []counted) []Match {
	c := &collector{scanner: g.counters[0].scanner, parts: g.parts, indivisible: g.query.Indivisible}
	c.wantBefore = cmp.Or(g.query.Before, g.query.Context)
	c.wantAfter = cmp.Or(g.query.After, g.query.Context)
	passed := 0 // results before the current file
	for _, f := range files {
		results := f.hits
		if g.query.PerFile {
			results = 1
			c.inFile = f.hits
		}
		from, to := max(g.page.Offset-passed, 0), min(g.page.end()-passed, results)
		passed += results
		if from >= to || c.bytes > maxPageBytes || ctx.Err() != nil {
			continue
		}
		if f.passages != nil {
			c.readPassages(f, from, to)
		} else if file, err := walk.Open(g.abs(f.path)); err == nil {
			c.path, c.shown = f.path, 0
			c.readFile(ctx, file, f, g.sizes.part, from, to)
			file.Close()
		}
	}
	return c.matches
}

// collector turns blocks into matches with their context.
type collector struct {
	scanner               *scanner
	parts                 *regexp.Regexp
	indivisible           func(line string) bool
	wantBefore, wantAfter int
	matches               []Match
	bytes                 int

	path       string
	entry      string
	inFile     int
	partial    bool
	section    string
	extracted  bool
	shown      int // the last line of the file that is in matches
	line       int // lines read so far
	skip, take int // matches to pass over, and to collect after those
	after      int // lines that the last match still wants
	before     []string
}

// readFile collects the matches of a file that are numbered from up to to.
func (c *collector) readFile(ctx context.Context, file walk.File, f counted, partSize int64, from, to int) {
	parts := f.parts
	if parts == nil {
		parts = []part{{hits: f.hits}}
	}
	var earlier part // the sum of the parts before the current one
	for n, p := range parts {
		if first, last := max(from, earlier.hits), min(to, earlier.hits+p.hits); first < last && c.bytes <= maxPageBytes {
			start, skipped := n, earlier
			for start > 0 && earlier.lines-skipped.lines < c.wantBefore {
				start--
				skipped = part{lines: skipped.lines - parts[start].lines, hits: skipped.hits - parts[start].hits}
			}
			c.line = skipped.lines
			c.skip = first - skipped.hits
			c.take = last - first
			c.after = 0
			c.before = nil
			if c.scanner.start(file, int64(start)*partSize, endOfFile, f.encoding) != nil || c.scanner.each(ctx, c.readBlock) != nil {
				return
			}
		}
		earlier = part{lines: earlier.lines + p.lines, hits: earlier.hits + p.hits}
	}
}

// readBlock reports whether more is wanted.
func (c *collector) readBlock(b block) bool {
	c.partial = b.excerpt && c.parts != nil
	if b.excerpt {
		if len(b.hits) > 0 {
			c.hit(b.text, func() (string, text.Span) { return string(b.text), b.cut })
		} else {
			c.plainLine(string(b.text))
		}
		return c.take > 0 || c.after > 0
	}
	rest := 0
	for _, at := range b.hits {
		start := rest + bytes.LastIndexByte(b.text[rest:at], '\n') + 1
		c.plainLines(b.text[rest:start])
		line := firstLine(b.text[start:])
		c.hit(trimEnding(line), func() (string, text.Span) { return c.showHit(b, start, at) })
		rest = start + len(line)
	}
	c.plainLines(b.text[rest:])
	return c.take > 0 || c.after > 0
}

// showHit returns what to show of the line at start and, if that is not all of it, where that lies.
func (c *collector) showHit(b block, start, at int) (string, text.Span) {
	line := trimEnding(firstLine(b.text[start:]))
	if end, wraps := b.wraps[at]; wraps {
		line = bytes.ReplaceAll(b.text[start:end], []byte("\n"), []byte(" "))
	}
	var cut text.Span
	if len(line) > MaxLineBytes {
		cut = excerptSpan(line, at-start)
		if !c.extracted {
			cut = shifted(cut, b.offset+start)
		}
	}
	return string(excerpt(line, at-start)), cut
}

func (c *collector) hit(line []byte, shown func() (string, text.Span)) {
	c.line++
	before := c.before[max(len(c.before)-c.wantBefore, 0):]
	c.before, c.after = nil, 0
	if c.bytes > maxPageBytes {
		c.take = 0
	}
	if c.skip > 0 {
		c.skip--
	} else if c.take > 0 {
		m := Match{Path: c.path, Entry: c.entry, Section: c.section, Line: c.line, Extracted: c.extracted, Before: append([]string(nil), before...)}
		m.Text, m.Cut = shown()
		m.InFile = c.inFile
		m.Parts, m.Partial = c.partsOf(line), c.partial
		c.charge(m.Parts...)
		c.matches = append(c.matches, m)
		c.take = c.take - 1
		c.after = c.wantAfter
		c.shown = c.line
		c.charge(m.Path, m.Text)
		c.charge(m.Before...)
	}
}

func (c *collector) partsOf(line []byte) (parts []string) {
	if c.parts == nil || c.indivisible != nil && c.indivisible(string(line)) {
		return nil
	}
	for _, part := range c.parts.FindAll(line, -1) {
		if len(part) > 0 {
			parts = append(parts, string(excerpt(part, 0)))
		}
	}
	return parts
}

// plainLines passes lines that do not match, looking only at those that could be context.
func (c *collector) plainLines(text []byte) {
	for c.after > 0 && len(text) > 0 {
		line := firstLine(text)
		c.plainLine(show(line, 0))
		text = text[len(line):]
	}
	tail := len(text)
	for n := 0; n < c.wantBefore && tail > 0 && c.skip == 0 && c.take > 0; n++ {
		tail = bytes.LastIndexByte(text[:tail-1], '\n') + 1
	}
	c.line += countLines(text[:tail])
	for line := range bytes.Lines(text[tail:]) {
		c.plainLine(show(line, 0))
	}
}

func (c *collector) plainLine(text string) {
	c.line++
	if c.after > 0 {
		last := &c.matches[len(c.matches)-1]
		last.After = append(last.After, text)
		c.after, c.shown = c.after-1, c.line
		c.charge(text)
	} else if c.line > c.shown {
		c.before = append(c.before[max(len(c.before)-c.wantBefore, 0):], text)
	}
}

func (c *collector) charge(lines ...string) {
	for _, line := range lines {
		c.bytes += len(line) + lineOverhead
	}
}

// firstLine includes the ending.
func firstLine(text []byte) []byte {
	if i := bytes.IndexByte(text, '\n'); i >= 0 {
		return text[:i+1]
	}
	return text
}

func trimEnding(line []byte) []byte {
	if bare, ended := bytes.CutSuffix(line, []byte{'\n'}); ended {
		return bytes.TrimSuffix(bare, []byte{'\r'})
	}
	return line
}

func show(line []byte, at int) string { return string(excerpt(trimEnding(line), at)) }

// excerpt returns a copy of line, or of whole characters around at if it is too long.
func excerpt(line []byte, at int) []byte {
	span := excerptSpan(line, at)
	var shown []byte
	if span.Start > 0 {
		shown = append(shown, "…"...)
	}
	shown = append(shown, line[span.Start:span.End]...)
	if span.End < len(line) {
		shown = append(shown, "…"...)
	}
	return shown
}

func excerptSpan(line []byte, at int) text.Span {
	// at is where a match ends, so most of the room goes before it.
	start := max(min(at-MaxLineBytes*3/5, len(line)-MaxLineBytes), 0)
	end := min(start+MaxLineBytes, len(line))
	for range utf8.UTFMax - 1 {
		if start > 0 && !utf8.RuneStart(line[start]) {
			start++
		}
		if end < len(line) && !utf8.RuneStart(line[end]) {
			end--
		}
	}
	return text.Span{Start: start, End: end}
}

func shifted(span text.Span, by int) text.Span {
	return text.Span{Start: span.Start + by, End: span.End + by}
}
