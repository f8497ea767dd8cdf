package office

import (
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"tend/internal/fault"
	"tend/internal/text"
)

const (
	maxDepth = 256
	// maxNodes bounds one tree in memory, such as a table.
	maxNodes = 5_000_000
)

// Stream goes through an XML entry and builds trees of only some elements.
type Stream struct {
	from    *Package
	name    string
	entry   io.ReadCloser
	decoder *xml.Decoder
	depth   int
	tokens  int
	nodes   int
}

// Stream opens an entry.
func (p *Package) Stream(name string) (*Stream, error) {
	entry, err := p.open(name)
	if err != nil {
		return nil, err
	}
	decoder := xml.NewDecoder(transform.NewReader(entry, unicode.BOMOverride(transform.Nop)))
	decoder.Entity = xml.HTMLEntity
	decoder.CharsetReader = func(label string, r io.Reader) (io.Reader, error) {
		if strings.HasPrefix(strings.ToLower(label), "utf-16") {
			return r, nil // decoded already, by its mark
		}
		form, err := text.Named(label)
		return form.Reader(r), err
	}
	return &Stream{from: p, name: name, entry: entry, decoder: decoder}, nil
}

// Close releases the entry.
func (s *Stream) Close() { _ = s.entry.Close() }

// token returns nil at the end.
func (s *Stream) token() (xml.Token, error) {
	if s.tokens++; s.tokens%4096 == 0 && s.from.ctx.Err() != nil {
		return nil, s.from.ctx.Err()
	}
	token, err := s.decoder.RawToken()
	switch token.(type) {
	case xml.StartElement:
		if s.depth++; s.depth > maxDepth {
			return nil, fault.New(fault.TooLarge, "the document is nested past the limit of %d levels. Save it again from its program.", maxDepth)
		}
	case xml.EndElement:
		s.depth--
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

// Next returns the next element that has one of the names, or any if none is
// given, with its content. It returns nil at the end.
func (s *Stream) Next(names ...string) (*Node, error) {
	for {
		token, err := s.token()
		if token == nil {
			return nil, err
		}
		if start, ok := token.(xml.StartElement); ok && (names == nil || slices.Contains(names, start.Name.Local)) {
			n := &Node{Name: start.Name.Local, attrs: start.Attr}
			s.nodes = 0
			return n, s.fill(n)
		}
	}
}

// fill reads the content of the element that has just begun.
func (s *Stream) fill(n *Node) error {
	for {
		token, err := s.token()
		if token == nil {
			return err
		}
		if s.nodes++; s.nodes > maxNodes {
			return fault.New(fault.TooLarge, "one piece of the document is over the limit of %d XML nodes. Split it into smaller files.", maxNodes)
		}
		switch token := token.(type) {
		case xml.EndElement:
			return nil
		case xml.CharData:
			n.Children = append(n.Children, &Node{Data: string(token)})
		case xml.StartElement:
			child := &Node{Name: token.Name.Local, attrs: token.Attr}
			n.Children = append(n.Children, child)
			if err := s.fill(child); err != nil {
				return err
			}
		}
	}
}

// Each hands over the outermost elements of an entry that have one of the names.
func (p *Package) Each(entry string, use func(*Node), names ...string) error {
	stream, err := p.Stream(entry)
	if err != nil {
		return err
	}
	defer stream.Close()
	for {
		n, err := stream.Next(names...)
		if n == nil || err != nil {
			return err
		}
		use(n)
	}
}

// Tree returns the root element of an entry.
func (p *Package) Tree(entry string) (root *Node, err error) {
	if err = p.Each(entry, func(n *Node) { root = n }); root == nil && err == nil {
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
