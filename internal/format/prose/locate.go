package prose

import (
	"slices"
	"sort"
	"strings"
	"unicode"

	"tend/internal/base/text"
	"tend/internal/format/doc"
	"tend/internal/format/office"
)

// paragraph is the text of a paragraph as the file holds it, with what is to change there.
type paragraph struct {
	node   *office.Node
	text   []byte
	pieces []piece
	// cuts are in order. In their text, paragraphBreak starts a new paragraph.
	cuts []cut
	// removed is set if the paragraph should go with its text.
	removed bool
}

// piece is a node that stands for a span of its paragraph's text.
type piece struct {
	node *office.Node
	text.Span
}

// cut is a splice of a paragraph's text. An insertion joins the piece before it, unless it leans forward.
type cut struct {
	text.Splice
	forward bool
}

const paragraphBreak = "\f"

func (p *paragraph) add(n *office.Node, s string) {
	p.pieces = append(p.pieces, piece{n, text.Span{Start: len(p.text), End: len(p.text) + len(s)}})
	p.text = append(p.text, s...)
}

// touched returns the indexes of the pieces that a cut changes. The first takes its new text.
func (p *paragraph) touched(c cut) (first, last int) {
	holding := func(at int) int {
		return min(len(p.pieces)-1, sort.Search(len(p.pieces), func(i int) bool { return p.pieces[i].End > at }))
	}
	if c.Start == c.End && !c.forward {
		return holding(c.Start - 1), holding(c.Start - 1)
	}
	return holding(c.Start), holding(max(c.Start, c.End-1))
}

// segment is a span of the shown text that comes from a span of a paragraph.
// Where their lengths differ, as for an escaped bar, it changes only as a whole.
type segment struct {
	shown, source text.Span
	of            *paragraph
}

func length(s text.Span) int { return s.End - s.Start }

// sourceOf translates an offset within the segment.
func (s segment) sourceOf(at int) (int, bool) {
	switch {
	case at <= s.shown.Start:
		return s.source.Start, true
	case at >= s.shown.End:
		return s.source.End, true
	}
	return s.source.Start + at - s.shown.Start, length(s.shown) == length(s.source)
}

func isParagraph(n *office.Node) bool { return n.Name == "p" || n.Name == "h" }

// closest returns n or its nearest ancestor that is wanted, or nil.
func closest(n *office.Node, wanted func(*office.Node) bool) *office.Node {
	for n != nil && !wanted(n) {
		n = n.Parent
	}
	return n
}

// locate takes the marks out of a reader's text, and notes where they were.
func (d *Document) locate(marked string) error {
	starts := make([]segment, len(d.trace.Leaves))
	for i, leaf := range d.trace.Leaves {
		node := closest(leaf.Node, isParagraph)
		if d.paragraphs[node] == nil {
			d.paragraphs[node] = &paragraph{node: node}
		}
		p := d.paragraphs[node]
		starts[i] = segment{of: p, source: text.Span{Start: len(p.text)}}
		p.add(leaf.Node, leaf.Text)
	}
	for marked != "" {
		before, number, shown, after := doc.CutMark(marked)
		marked = after
		d.Text = append(d.Text, before...)
		if number < 0 {
			break
		}
		if number >= len(d.trace.Words) || doc.Unmarked(shown) != shown {
			return refusal("its text has Unicode noncharacters. Remove them in the document's own program.")
		}
		words := d.trace.Words[number]
		leaf := starts[words.Leaf]
		next := segment{
			shown:  text.Span{Start: len(d.Text), End: len(d.Text) + len(shown)},
			source: text.Span{Start: leaf.source.Start + words.Start, End: leaf.source.Start + words.End},
			of:     leaf.of,
		}
		d.Text = append(d.Text, shown...)
		if next.of.node != nil {
			d.bridge(next)
			d.segments = append(d.segments, next)
		}
	}
	return nil
}

// bridge adds the white space that lies between the last segment and the next.
// It has no marks, since readers trim and join it.
func (d *Document) bridge(next segment) {
	if len(d.segments) == 0 {
		return
	}
	last := d.segments[len(d.segments)-1]
	if last.of != next.of || last.source.End > next.source.Start {
		return
	}
	at, from := last.shown.End, last.source.End
	shown, source := string(d.Text[at:next.shown.Start]), string(next.of.text[from:next.source.Start])
	take := func(shownSize, sourceSize int) {
		if shownSize > 0 {
			d.segments = append(d.segments, segment{text.Span{Start: at, End: at + shownSize}, text.Span{Start: from, End: from + sourceSize}, next.of})
		}
		at += shownSize
		from += sourceSize
	}
	if shown != source && isBlank(source) && isBlank(strings.ReplaceAll(shown, "<br>", "")) {
		take(len(shown), len(source))
		return
	}
	head := commonSpace([]rune(shown), []rune(source))
	take(head, head)
	shown, source = shown[head:], source[head:]
	tail := source[len(strings.TrimRightFunc(source, unicode.IsSpace)):] // before it may lie hidden text
	if i := strings.LastIndex(shown, tail); i >= 0 {
		at += i
		from += len(source) - len(tail)
		take(len(tail), len(tail))
	}
}

func isBlank(s string) bool { return strings.TrimSpace(s) == "" }

// commonSpace measures the white space with which two texts begin.
func commonSpace(a, b []rune) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] && isBlank(string(a[n])) {
		n++
	}
	return len(string(a[:n]))
}

// within returns the segments that overlap or touch a span.
func (d *Document) within(span text.Span) []segment {
	first := sort.Search(len(d.segments), func(i int) bool { return d.segments[i].shown.End >= span.Start })
	end := sort.Search(len(d.segments), func(i int) bool { return d.segments[i].shown.Start > span.End })
	return d.segments[first:end]
}

// overlapping returns the segments that have some of a span.
func (d *Document) overlapping(span text.Span) []segment {
	return slices.DeleteFunc(slices.Clone(d.within(span)), func(s segment) bool { return s.shown.End == span.Start || s.shown.Start == span.End })
}

// IsAdded reports whether a span of Text has only what read adds to the
// document's own text, such as a list's number or a link's address.
func (d *Document) IsAdded(span text.Span) bool {
	if length(span) == 0 {
		return len(d.within(span)) == 0
	}
	return len(d.overlapping(span)) == 0
}
