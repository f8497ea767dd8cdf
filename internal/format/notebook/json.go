package notebook

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"tend/internal/base/text"
)

// value is where a JSON value lies in the notebook, with its key if it is in an object.
type value struct {
	key string
	// lead is where its key starts, or the value itself in an array.
	lead int
	text.Span
}

// children returns the values inside a valid object or array, or the first maxValues and one more.
func children(data []byte, of value) []value {
	inside := data[of.Start:of.End]
	if len(inside) == 0 || inside[0] != '{' && inside[0] != '[' {
		return nil
	}
	var values []value
	for at := skipSpace(data, of.Start+1); data[at] != '}' && data[at] != ']' && len(values) <= maxValues; {
		v := value{lead: at}
		if inside[0] == '{' {
			end := endOf(data, at)
			_ = json.Unmarshal(data[at:end], &v.key)
			at = skipSpace(data, end)
		}
		v.Span = text.Span{Start: at, End: endOf(data, at)}
		values = append(values, v)
		at = skipSpace(data, v.End)
	}
	return values
}

// skipSpace passes separators too.
func skipSpace(data []byte, at int) int {
	return len(data) - len(bytes.TrimLeft(data[at:], ",: \t\r\n"))
}

// endOf returns where a valid value ends. A decoder would tell that only by copying it.
func endOf(data []byte, start int) int {
	if !strings.ContainsRune(`"{[`, rune(data[start])) {
		return start + bytes.IndexAny(data[start:], ",]} \t\r\n")
	}
	depth, inString := 0, false
	for at := start; ; at++ {
		switch c := data[at]; {
		case c == '\\':
			at++
		case c == '"':
			inString = !inString
		case inString:
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		}
		if depth == 0 && !inString {
			return at + 1
		}
	}
}

// asJSON returns data with the NaN and Infinity that Python writes as strings of
// the same length, so that it parses and every offset stays.
func asJSON(data []byte) []byte {
	if !bytes.Contains(data, []byte("NaN")) && !bytes.Contains(data, []byte("Infinity")) {
		return data
	}
	data = bytes.Clone(data)
	for i, inString := 0, false; i < len(data); i++ {
		switch {
		case data[i] == '"':
			inString = !inString
		case data[i] == '\\':
			i++
		case inString:
		case bytes.HasPrefix(data[i:], []byte("NaN")):
			i += copy(data[i:], `"?"`) - 1
		case bytes.HasPrefix(data[i:], []byte("Infinity")):
			i += copy(data[i:], `"inf"   `) - 1
		case bytes.HasPrefix(data[i:], []byte("-Infinity")):
			i += copy(data[i:], `"-inf"   `) - 1
		}
	}
	return data
}

func member(values []value, key string) (value, bool) {
	for _, v := range values {
		if v.key == key {
			return v, true
		}
	}
	return value{}, false
}

// spaceBefore returns the white space that ends at an offset.
func spaceBefore(data []byte, at int) string {
	return string(data[len(bytes.TrimRight(data[:at], " \t\r\n")):at])
}

// style is how the program that saved a notebook writes JSON.
type style struct {
	// newline is "" for a file on one line, whose commas may be followed by a space.
	newline, indent, afterComma, colon string
	// ascii and html say which characters are written as escapes.
	ascii, html bool
}

func styleOf(data []byte, top []value) style {
	s := style{colon: ":"}
	if first := top[0]; data[first.Start-1] == ' ' {
		s.colon = ": "
	}
	space := spaceBefore(data, top[len(top)-1].lead)
	if cut := strings.LastIndexByte(space, '\n') + 1; cut > 0 {
		s.newline, s.indent = space[:cut], space[cut:]
	} else {
		s.afterComma = space
	}
	s.html = bytes.Contains(data, []byte(`\u003c`)) && !bytes.Contains(data, []byte("<"))
	s.ascii = !bytes.ContainsFunc(data, func(r rune) bool { return r >= utf8.RuneSelf && r != '\uFEFF' }) && escapesLetters(data)
	return s
}

// escapesLetters reports whether any escape stands for a character beyond ASCII.
func escapesLetters(data []byte) bool {
	for i := 0; i+5 < len(data); i++ {
		if data[i] != '\\' {
			continue
		}
		i++
		if data[i] == 'u' && string(data[i+1:i+4]) >= "008" {
			return true
		}
	}
	return false
}

// list writes items between brackets, for a value at a depth.
func (s style) list(open string, items []string, closing string, depth int) string {
	if len(items) == 0 {
		return open + closing
	}
	outer := s.newline + strings.Repeat(s.indent, depth)
	return open + outer + s.indent + strings.Join(items, ","+s.afterComma+outer+s.indent) + outer + closing
}

func (s style) quote(content string) string {
	var out strings.Builder
	out.WriteByte('"')
	for _, r := range content {
		if i := strings.IndexRune("\"\\\n\r\t\b\f", r); i >= 0 {
			out.WriteString(`\` + `"\nrtbf`[i:i+1])
		} else if r < ' ' || s.ascii && r >= utf8.RuneSelf || s.html && strings.ContainsRune("<>&", r) {
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&out, `\u%04x`, unit)
			}
		} else {
			out.WriteRune(r)
		}
	}
	return out.String() + `"`
}

// lines is text that a notebook stores as one string or as a list of them.
type lines string

func (l *lines) UnmarshalJSON(data []byte) error {
	var parts []string
	if json.Unmarshal(data, &parts) == nil {
		*l = lines(strings.Join(parts, ""))
	} else if json.Unmarshal(data, (*string)(l)) != nil {
		var compact bytes.Buffer // the value of a JSON output
		_ = json.Compact(&compact, data)
		*l = lines(compact.String())
	}
	return nil
}
