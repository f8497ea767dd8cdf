package xlsx

import (
	"bufio"
	"bytes"
	"html"
	"iter"
	"slices"
	"strconv"
	"strings"

	"tend/internal/format/doc"
	"tend/internal/format/office"
)

// element is XML as it is stored. A change needs the bytes, and encoding/xml
// is some twenty times too slow for a large sheet.
type element struct {
	// name has its prefix. That of an end tag starts with a slash, and text has none.
	name              []byte
	whole, tag, inner []byte
}

func (e element) is(name string) bool {
	return string(e.name[bytes.IndexByte(e.name, ':')+1:]) == name && e.name[0] != '/'
}

func (e element) ends(name string) bool {
	return len(e.name) > 1 && e.name[0] == '/' && element{name: e.name[1:]}.is(name)
}

func (e element) prefix() string { return string(e.name[:bytes.IndexByte(e.name, ':')+1]) }

func (e element) isEmptyTag() bool { return bytes.HasSuffix(e.tag, []byte("/>")) }

// opening is the start tag, fit for content to follow.
func (e element) opening() string {
	if e.isEmptyTag() {
		return string(e.tag[:len(e.tag)-2]) + ">"
	}
	return string(e.tag)
}

func (e element) closing() string { return "</" + string(e.name) + ">" }

// locate returns where an attribute starts, where its value does, and where that ends. All are 0 without one.
func (e element) locate(name string) (start, value, end int) {
	for start = 1 + len(e.name); start < len(e.tag); start = end + 1 {
		equals := bytes.IndexByte(e.tag[start:], '=')
		if equals < 0 {
			break
		}
		for value = start + equals + 1; value < len(e.tag) && e.tag[value-1] != '"' && e.tag[value-1] != '\''; {
			value++
		}
		end = value + bytes.IndexByte(e.tag[value:], e.tag[value-1])
		if end < value {
			break
		}
		if string(bytes.TrimSpace(e.tag[start:start+equals])) == name {
			return start, value, end
		}
	}
	return 0, 0, 0
}

func (e element) attr(name string) string {
	_, value, end := e.locate(name)
	return string(e.tag[value:end])
}

func (e element) number(name string, otherwise int) int {
	if value := e.attr(name); value != "" {
		if n, err := strconv.Atoi(value); err == nil {
			return n
		}
	}
	return otherwise
}

// with returns the element with an attribute set or, for "", removed.
func (e element) with(name, value string) element {
	start, _, end := e.locate(name)
	if start == 0 {
		start, end = 1+len(e.name), len(e.name)
	}
	if value != "" {
		value = " " + name + `="` + value + `"`
	}
	tag := slices.Concat(e.tag[:start], []byte(value), e.tag[end+1:])
	e.tag, e.whole = tag, slices.Concat(tag, e.whole[len(e.tag):])
	return e
}

// children yields all of the content, text and comments too.
func (e element) children() iter.Seq[element] {
	return func(yield func(element) bool) {
		for rest := e.inner; len(rest) > 0; {
			child := first(rest, func(element) bool { return true })
			if child.whole == nil {
				child.whole = rest
			}
			if !yield(child) {
				return
			}
			rest = rest[len(child.whole):]
		}
	}
}

func (e element) text() string {
	var out strings.Builder
	for child := range e.children() {
		if literal, ok := bytes.CutPrefix(child.whole, []byte("<![CDATA[")); ok {
			out.Write(bytes.TrimSuffix(literal, []byte("]]>")))
		} else if child.whole[0] != '<' {
			out.WriteString(html.UnescapeString(string(child.whole)))
		}
	}
	return out.String()
}

// richText is the text of a shared or an inline string.
func (e element) richText() string {
	var joined strings.Builder
	for child := range e.children() {
		if child.is("t") {
			joined.WriteString(unescaped(child.text()))
		} else if child.is("r") {
			joined.WriteString(child.richText())
		}
	}
	return joined.String()
}

// first returns the text, comment or tag that data starts with, and for a start
// tag that takeWhole accepts the whole element, which must not nest in itself.
// The result is empty if data ends too soon.
func first(data []byte, takeWhole func(element) bool) element {
	if at := bytes.IndexByte(data, '<'); at < 0 {
		return element{}
	} else if at > 0 {
		return element{whole: data[:at]}
	}
	size := tagSize(data)
	if size == 0 {
		return element{}
	}
	if data[1] == '!' || data[1] == '?' || size < 3 {
		return element{whole: data[:size]}
	}
	nameEnd := 2
	for data[nameEnd] > ' ' && data[nameEnd] != '/' && data[nameEnd] != '>' {
		nameEnd++
	}
	e := element{name: data[1:nameEnd], whole: data[:size], tag: data[:size]}
	if data[1] == '/' || e.isEmptyTag() || !takeWhole(e) {
		return e
	}
	for at := size; at < len(data)-1; at++ {
		if data[at] != '<' || data[at+1] != '!' && (data[at+1] != '/' || !bytes.HasPrefix(data[at+2:], e.name)) {
			continue
		}
		end := at + tagSize(data[at:])
		if end == at {
			break
		}
		if data[at+1] == '/' && len(bytes.TrimSpace(data[at+2+len(e.name):end-1])) == 0 {
			e.whole, e.inner = data[:end], data[size:at]
			return e
		}
		at = end - 1
	}
	return element{}
}

// tagSize returns 0 if the tag does not end.
func tagSize(data []byte) int {
	if len(data) > 2 && data[1] == '!' {
		closer := "-->"
		if data[2] == '[' {
			closer = "]]>"
		}
		if at := bytes.Index(data, []byte(closer)); at >= 0 {
			return at + len(closer)
		}
		return 0
	}
	var quote byte
	for i, c := range data {
		switch {
		case quote == 0 && c == '>':
			return i + 1
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case c == quote:
			quote = 0
		}
	}
	return 0
}

// scan visits all of an entry, tag by tag, but the elements of one name whole.
// An element's bytes last only for its visit.
func scan(files *office.Package, entry, unit string, visit func(element) error) error {
	const largestUnit = 32 << 20
	stream, err := files.Entry(entry)
	if err != nil {
		return err
	}
	defer stream.Close()
	var e element
	scanner := bufio.NewScanner(stream)
	scanner.Buffer(make([]byte, 256<<10), largestUnit)
	scanner.Split(func(data []byte, atEnd bool) (int, []byte, error) {
		e = first(data, func(e element) bool { return e.is(unit) })
		if e.whole == nil && atEnd && len(data) > 0 {
			if data[0] == '<' {
				return 0, nil, bufio.ErrAdvanceTooFar
			}
			e.whole = data
		}
		return len(e.whole), e.whole, nil
	})
	for scanner.Scan() {
		if err := visit(e); err != nil {
			return err
		}
	}
	if scanner.Err() != nil {
		return doc.Damaged(entry + " cannot be read to its end")
	}
	return nil
}
