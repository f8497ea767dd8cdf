package integrity

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"tend/internal/base/text"
)

// element is an XML element with its place in the text.
type element struct {
	xml.StartElement
	// tag is the start tag, and whole reaches to the end of the end tag.
	tag, whole text.Span
	// parent is the name of the element around it, and "" for the root.
	parent string
}

func (e element) attr(name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// walker reads XML, and makes the checks that the library leaves out.
type walker struct {
	open []element
	// spaces are the namespaces that have been declared.
	spaces map[string]bool
	roots  int
}

// walk visits each element at its end, and fails unless the XML is well formed.
// Places count bytes of the part's text, which is the part itself only in UTF-8.
func walk(ctx context.Context, data []byte, visit func(element)) error {
	doc, err := text.Decode(data, "")
	if err != nil {
		return err
	}
	decoder := xml.NewDecoder(bytes.NewReader(doc.Body))
	decoder.CharsetReader = func(label string, r io.Reader) (io.Reader, error) {
		if !doc.Form.IsUTF8() {
			return r, nil // decoded already, by its mark
		}
		form, err := text.Named(label)
		return form.Reader(r), err
	}
	w := walker{spaces: map[string]bool{"": true, "xmlns": true, "http://www.w3.org/XML/1998/namespace": true}}
	for start := 0; ctx.Err() == nil; start = int(decoder.InputOffset()) {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) && w.roots == 0 {
			return errors.New("it has no element")
		} else if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if directive, ok := token.(xml.Directive); ok && bytes.Contains(directive, []byte("XHTML")) {
			decoder.Entity = xml.HTMLEntity
		}
		if err := w.take(token, text.Span{Start: start, End: int(decoder.InputOffset())}, visit); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (w *walker) take(token xml.Token, at text.Span, visit func(element)) error {
	switch token := token.(type) {
	case xml.StartElement:
		return w.begin(element{StartElement: token, tag: at})
	case xml.EndElement:
		e := w.open[len(w.open)-1]
		w.open = w.open[:len(w.open)-1]
		e.whole = text.Span{Start: e.tag.Start, End: at.End}
		visit(e)
	case xml.CharData:
		if len(w.open) == 0 && len(bytes.TrimSpace(token)) > 0 {
			return errors.New("text stands outside the outermost element")
		}
	case xml.ProcInst:
		if strings.EqualFold(token.Target, "xml") && at.Start > 0 {
			return errors.New("<?xml is not at the very start")
		}
	}
	return nil
}

func (w *walker) begin(e element) error {
	if len(w.open) > 0 {
		e.parent = w.open[len(w.open)-1].Name.Local
	} else {
		w.roots++
	}
	if w.roots > 1 {
		return fmt.Errorf("<%s> follows the outermost element", e.Name.Local)
	}
	for _, a := range e.Attr {
		if a.Name.Space == "xmlns" || a.Name.Local == "xmlns" {
			w.spaces[a.Value] = true
		}
	}
	// The library leaves a prefix that it cannot resolve in place of the namespace.
	if !w.spaces[e.Name.Space] {
		return fmt.Errorf("the prefix %s: is not declared", e.Name.Space)
	}
	for i, a := range e.Attr {
		if !w.spaces[a.Name.Space] {
			return fmt.Errorf("the prefix %s: is not declared", a.Name.Space)
		}
		if slices.ContainsFunc(e.Attr[:i], func(other xml.Attr) bool { return other.Name == a.Name }) {
			return fmt.Errorf("<%s> has %s twice", e.Name.Local, a.Name.Local)
		}
	}
	w.open = append(w.open, e)
	return nil
}

// rootOf returns the name of the outermost element of well-formed XML.
func rootOf(ctx context.Context, data []byte) (xml.Name, error) {
	var last xml.Name
	err := walk(ctx, data, func(e element) { last = e.Name })
	return last, err
}
