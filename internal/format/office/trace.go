package office

import (
	"context"
	"encoding/xml"
	"strings"
	"unicode"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/format/doc"
)

// maxTraced bounds the trees that a trace keeps, in bytes.
const maxTraced = 8 * maxHeld

// Trace records where a reader's text comes from. The reader's output then has
// a [doc.Mark] around all words of the document's own, whose number is an index of Words.
type Trace struct {
	Files *Package
	// Roots are the whole trees of the entries that were read, by name.
	Roots  map[string]*Node
	Leaves []Leaf
	Words  []Words
	size   int
}

// Leaf is a node that stands for some text.
type Leaf struct {
	*Node
	Text string
}

// Words are a part of a leaf's text that readers keep together.
type Words struct {
	Leaf int
	text.Span
}

// Place is where a node lies in its entry's text. Only traced nodes have one.
type Place struct {
	Entry, Prefix string
	Parent        *Node
	// Whole reaches from the start tag to the end tag, and Inner lies between them.
	Whole, Inner text.Span
}

type traceKey struct{}

// WithTrace returns a context in which the package that is opened fills the trace.
func WithTrace(ctx context.Context) (context.Context, *Trace) {
	trace := &Trace{Roots: map[string]*Node{}}
	return context.WithValue(ctx, traceKey{}, trace), trace
}

// Mark returns the text that a node stands for, with marks if there is a trace.
func (p *Package) Mark(n *Node, s string) string {
	t := p.trace
	if t == nil || n == nil {
		return s
	}
	t.Leaves = append(t.Leaves, Leaf{n, s})
	var out strings.Builder
	for done := 0; ; {
		start := len(s) - len(strings.TrimLeftFunc(s[done:], unicode.IsSpace))
		out.WriteString(s[done:start])
		if start == len(s) {
			return out.String()
		}
		done = start + wordsLength(s[start:])
		out.WriteString(t.mark(s, text.Span{Start: start, End: done}))
	}
}

// MarkEmpty returns "" for a paragraph without text, with a mark if there is a trace.
func (p *Package) MarkEmpty(paragraph *Node) string {
	if p.trace == nil || paragraph == nil {
		return ""
	}
	p.trace.Leaves = append(p.trace.Leaves, Leaf{Node: paragraph})
	return p.trace.mark("", text.Span{})
}

func (t *Trace) mark(s string, span text.Span) string {
	t.Words = append(t.Words, Words{len(t.Leaves) - 1, span})
	return doc.Mark(len(t.Words)-1, s[span.Start:span.End])
}

// wordsLength measures up to what a reader may rewrite: a bar, or any gap but a single space.
func wordsLength(s string) int {
	if s[0] == '|' {
		return 1
	}
	end := len(s)
	for i, r := range s {
		if r == '|' || unicode.IsSpace(r) && (r != ' ' || s[i-1] == ' ') {
			end = i
			break
		}
	}
	return len(strings.TrimSuffix(s[:end], " "))
}

// record adds the token that lies at a span to the entry's tree.
func (s *Stream) record(token xml.Token, at text.Span) error {
	const perPlace = 80
	trace := s.from.trace
	place := &Place{Entry: s.name, Parent: s.open, Whole: at, Inner: text.Span{Start: at.End, End: at.End}}
	switch token := token.(type) {
	case xml.StartElement:
		place.Prefix = token.Name.Space
		s.last = &Node{Name: token.Name.Local, attrs: token.Attr, Place: place}
		s.open = s.last
	case xml.CharData:
		s.last = &Node{Data: string(token), Place: place}
	case xml.EndElement:
		if s.open != nil {
			s.open.Inner.End = at.Start
			s.open.Whole.End = at.End
			s.open = s.open.Parent
		}
		return nil
	default:
		return nil
	}
	if place.Parent != nil {
		place.Parent.Children = append(place.Parent.Children, s.last)
	} else if s.last.Name != "" {
		trace.Roots[s.name] = s.last
	}
	trace.size += s.last.size() + perPlace
	if trace.size > maxTraced {
		return fault.New(fault.TooLarge, "the document is too large to edit. Split it into smaller files.")
	}
	return nil
}

// Source returns an entry's name as the zip spells it, and the text in which places count.
func (p *Package) Source(name string) (string, text.Doc, error) {
	raw, err := p.whole(name)
	if err != nil {
		return "", text.Doc{}, err
	}
	source, err := text.Decode(raw, "")
	if err != nil || source.UnknownEncoding() {
		return "", source, fault.New(fault.Unsupported, "%s in the document is not Unicode text. Save the document again from its program.", text.Clip(name, 80))
	}
	return strings.TrimPrefix(strings.ReplaceAll(p.files[key(name)].Name, `\`, "/"), "/"), source, nil
}
