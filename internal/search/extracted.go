package search

import "context"

// Extractor hands over the text of a file that is not plain text, such as a PDF,
// in whole lines. Pieces that follow one another may belong to one section. It
// reports false for a file that it does not know. Several goroutines call it.
type Extractor func(ctx context.Context, absPath string, yield func(section, text string)) (known bool, err error)

// passage is a piece of extracted text that has matches.
type passage struct {
	section string
	before  int // lines of the section that come before it
	text    []byte
}

// countExtracted keeps the passages that the page may need, as extracting them again would be slow.
func (g *grepper) countExtracted(ctx context.Context, c *counter, path string) (known bool, err error) {
	file, current := counted{path: path}, passage{}
	known, err = g.query.Extract(ctx, g.abs(path), func(section, text string) {
		if current.before += countLines(current.text); section != current.section {
			current = passage{section: section}
		}
		current.text = []byte(text)
		hits := len(c.scanner.matcher.Lines(current.text))
		if hits > 0 && file.hits < g.page.end() {
			file.passages = append(file.passages, current)
		}
		file.hits += hits
	})
	if err == nil {
		c.add(file)
	}
	return known, err
}

// readPassages collects the matches of extracted text that are numbered from up to to.
func (c *collector) readPassages(f counted, from, to int) {
	c.path, c.skip, c.take = f.path, from, to-from
	for _, p := range f.passages {
		c.section, c.line, c.shown, c.after, c.before = p.section, p.before, 0, 0, nil
		if !c.readBlock(block{text: p.text, hits: c.scanner.matcher.Lines(p.text)}) {
			break
		}
	}
	c.section = ""
}
