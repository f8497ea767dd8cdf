package office

import (
	"io"

	"tend/internal/base/fault"
	"tend/internal/base/text"
)

const (
	maxEntries = 100_000
	// maxInflated is about a sheet of a million rows and forty columns.
	maxInflated = 2 << 30
	// Real XML shrinks to a tenth or a thirtieth. Past maxStretch, much more than that is a bomb.
	maxRatio = 50
	maxDepth = 256
	// maxToken bounds one tag or one stretch of text, which the parser holds whole.
	maxToken = 8 << 20
	// maxHeld bounds the trees that are in memory at once, in bytes.
	maxHeld = 96 << 20

	// maxStretch and maxWork bound the bytes and the nodes that are parsed for
	// pageOfText, and so the wait for it. They are some thousand pages of Word's XML.
	maxStretch = 160 << 20
	maxWork    = 12_000_000
	pageOfText = 64 << 10
)

// usage is what a package has cost.
type usage struct {
	// bytes, nodes and text are those since the last page of text.
	bytes, nodes, text int
	// held is the size of the trees in memory, and kept that of those that outlast a part.
	held, kept int
}

// Keep says that the trees built so far stay in memory while the package is open.
func (p *Package) Keep() { p.used.kept = p.used.held }

// Gave says that a part has come to so many bytes of text, and that its trees are gone.
func (p *Package) Gave(size int) {
	p.used.held = p.used.kept
	p.used.text += size
	if p.used.text >= pageOfText {
		p.used = usage{held: p.used.kept, kept: p.used.kept}
	}
}

// Spend counts work, in nodes of XML, and fails past the limit.
func (p *Package) Spend(nodes int) error {
	p.used.nodes += nodes
	if p.used.nodes > maxWork || p.used.bytes > maxStretch {
		return fault.New(fault.TooLarge, "the document's XML is over the limit of %s or %d million nodes for one stretch of text. Split it into smaller files.", text.Size(maxStretch), maxWork/1_000_000)
	}
	return nil
}

func (p *Package) hold(size int) error {
	p.used.held += size
	if p.used.held > maxHeld {
		return tooLargePiece(maxHeld)
	}
	return nil
}

func tooLargePiece(limit int64) error {
	return fault.New(fault.TooLarge, "one piece of the document, such as a paragraph or a slide, is over the limit of %s. Split it into smaller ones.", text.Size(limit))
}

// tokenReader counts what the parser reads, and stops a token that does not end.
type tokenReader struct {
	io.Reader
	used *usage
	// pending is what was read since the last token.
	pending int
}

func (r *tokenReader) Read(p []byte) (int, error) {
	if r.pending > maxToken {
		return 0, tooLargePiece(maxToken)
	}
	n, err := r.Reader.Read(p)
	r.pending += n
	r.used.bytes += n
	return n, err
}
