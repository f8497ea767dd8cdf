package office

import (
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/format/doc"
)

// Stream goes through an XML entry and builds trees of only some elements.
type Stream struct {
	from    *Package
	name    string
	entry   io.ReadCloser
	input   *tokenReader
	decoder *xml.Decoder
	depth   int
	tokens  int
	// held is the size of the tree that was built last.
	held int
	// open is the innermost element and last the newest node, if there is a trace.
	open, last *Node
}

// Stream opens an entry.
func (p *Package) Stream(name string) (*Stream, error) {
	entry, err := p.open(name)
	if err != nil {
		return nil, err
	}
	input := &tokenReader{Reader: entry, used: &p.used}
	decoder := xml.NewDecoder(transform.NewReader(input, unicode.BOMOverride(transform.Nop)))
	decoder.Entity = xml.HTMLEntity
	decoder.CharsetReader = func(label string, r io.Reader) (io.Reader, error) {
		if strings.HasPrefix(strings.ToLower(label), "utf-16") {
			return r, nil // decoded already, by its mark
		}
		form, err := text.Named(label)
		return form.Reader(r), err
	}
	return &Stream{from: p, name: name, entry: entry, input: input, decoder: decoder}, nil
}

// Close releases the entry.
func (s *Stream) Close() { _ = s.entry.Close() }

// token returns nil at the end.
func (s *Stream) token() (xml.Token, error) {
	s.tokens++
	if s.tokens%4096 == 0 && s.from.ctx.Err() != nil {
		return nil, s.from.ctx.Err()
	}
	start := int(s.decoder.InputOffset())
	token, err := s.decoder.RawToken()
	s.input.pending = 0
	nodes := 1
	switch token := token.(type) {
	case xml.StartElement:
		nodes += len(token.Attr)
		s.depth++
		if s.depth > maxDepth {
			return nil, fault.New(fault.TooLarge, "the document is nested past the limit of %d levels. Save it again from its program.", maxDepth)
		}
	case xml.EndElement:
		s.depth--
	}
	if err == nil {
		err = s.from.Spend(nodes)
	}
	if err == nil && s.from.trace != nil {
		err = s.record(token, text.Span{Start: start, End: int(s.decoder.InputOffset())})
	}
	switch {
	case err == nil:
		return token, nil
	case errors.Is(err, io.EOF) && s.depth == 0:
		return nil, nil
	default:
		return nil, s.from.broken(s.name, err)
	}
}

// Enter returns the next element that has one of the names, or any if none is
// given, without its content. It returns nil at the end.
func (s *Stream) Enter(names ...string) (*Node, error) { return s.enter(0, names) }

// enter looks no further than the end of the element at a depth.
func (s *Stream) enter(depth int, names []string) (*Node, error) {
	for {
		token, err := s.token()
		if token == nil || depth > 0 && s.depth < depth {
			return nil, err
		}
		if start, ok := token.(xml.StartElement); ok && (names == nil || slices.Contains(names, start.Name.Local)) {
			return cmp.Or(s.last, &Node{Name: start.Name.Local, attrs: start.Attr}), nil
		}
	}
}

// Inside enters each element with one of the names, or every one, up to the end of
// the element that was just entered. Where use leaves the content unread, it is searched too.
func (s *Stream) Inside(use func(*Node) error, names ...string) error {
	for depth := s.depth; ; {
		n, err := s.enter(depth, names)
		if n == nil {
			return err
		}
		if err := use(n); err != nil {
			return err
		}
	}
}

// Table writes the table that was just entered to out, with one row in memory at a time.
// add takes each element called rowName, and reports whether the table had room for it.
func (s *Stream) Table(out *doc.Markdown, rowName string, add func(*doc.Table, *Node) bool) error {
	var table doc.Table
	err := s.Inside(func(row *Node) error {
		if err := s.Fill(row); err != nil {
			return err
		}
		if !add(&table, row) {
			return doc.TooMuchText()
		}
		return nil
	}, rowName)
	out.Table(&table)
	return err
}

// Next is Enter and Fill.
func (s *Stream) Next(names ...string) (*Node, error) {
	n, err := s.Enter(names...)
	if n == nil {
		return nil, err
	}
	return n, s.Fill(n)
}

// Fill reads the content of the element that was just entered. The tree before it counts as dropped.
func (s *Stream) Fill(n *Node) error {
	s.drop()
	return s.fill(n)
}

// Retain says that the last tree is not dropped.
func (s *Stream) Retain() { s.held = 0 }

func (s *Stream) drop() {
	s.from.used.held = max(s.from.used.held-s.held, s.from.used.kept)
	s.held = 0
}

func (s *Stream) fill(n *Node) error {
	for {
		token, err := s.token()
		var child *Node
		switch token := token.(type) {
		case nil, xml.EndElement:
			return err
		case xml.CharData:
			child = &Node{Data: string(token)}
		case xml.StartElement:
			child = &Node{Name: token.Name.Local, attrs: token.Attr}
		default:
			continue
		}
		size := child.size()
		s.held += size
		if err := s.from.hold(size); err != nil {
			return err
		}
		if s.last != nil { // the trace has added it
			child = s.last
		} else {
			n.Children = append(n.Children, child)
		}
		if child.Name == "" {
			continue
		}
		if err := s.fill(child); err != nil {
			return err
		}
	}
}

// Walk is Inside for a whole entry.
func (p *Package) Walk(entry string, use func(*Stream, *Node) error, names ...string) error {
	stream, err := p.Stream(entry)
	if err != nil {
		return err
	}
	defer stream.Close()
	defer stream.drop()
	return stream.Inside(func(n *Node) error { return use(stream, n) }, names...)
}

// Tree returns the root element of an entry.
func (p *Package) Tree(entry string) (root *Node, err error) {
	err = p.Walk(entry, func(stream *Stream, n *Node) error {
		defer stream.Retain()
		root = n
		return stream.Fill(n)
	})
	if root == nil && err == nil {
		err = p.broken(entry, errors.New("not XML"))
	}
	return root, err
}

// Optional is Tree for an entry that need not be there.
func (p *Package) Optional(entry string) (*Node, error) {
	if !p.Has(entry) {
		return nil, nil
	}
	return p.Tree(entry)
}
