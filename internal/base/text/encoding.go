// Package text turns a file's bytes into lines and back without losing any.
//
// A [Doc] is a file seen as UTF-8. It remembers the byte-order mark and the
// encoding, and [Replace] keeps line endings, so that a change alters only the
// bytes that were asked for. Nothing is guessed: an encoding comes from a mark
// or from the caller.
package text

import (
	"bytes"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"tend/internal/base/fault"
)

// SniffSize is how much of a file [Detect] and [Form.IsBinary] need.
const SniffSize = 8192

// Form is how text is stored. The zero Form is UTF-8 without a mark.
type Form struct {
	Name string
	Mark string
	// CR means that lines are stored with CR alone. In the text they end in LF.
	CR bool
	// codec is nil where the bytes are the text.
	codec encoding.Encoding
}

// marked lists the forms that announce themselves, longer marks first.
func marked() []Form {
	return []Form{
		{Name: "utf-32le", Mark: "\xff\xfe\x00\x00", codec: utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)},
		{Name: "utf-32be", Mark: "\x00\x00\xfe\xff", codec: utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)},
		{Name: "utf-8-bom", Mark: "\xef\xbb\xbf"},
		{Name: "utf-16le", Mark: "\xff\xfe", codec: unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
		{Name: "utf-16be", Mark: "\xfe\xff", codec: unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
	}
}

// Named returns the form that a new file in the named encoding gets.
func Named(name string) (Form, error) {
	label := strings.ToLower(strings.TrimSpace(name))
	switch strings.NewReplacer("-", "", "_", "").Replace(label) {
	case "":
		return Form{}, nil
	case "utf8":
		return Form{Name: "utf-8"}, nil
	case "utf8bom", "utf8sig":
		label = "utf-8-bom"
	case "utf16", "utf16le":
		label = "utf-16le"
	case "utf16be":
		label = "utf-16be"
	case "latin1":
		label = "iso-8859-1"
	}
	for _, form := range marked() {
		if form.Name == label {
			return form, nil
		}
	}
	// IANA comes first because the web's index reads Latin-1 as Windows-1252.
	codec, _ := ianaindex.IANA.Encoding(label)
	if codec == nil {
		codec, _ = htmlindex.Get(label)
	}
	if codec == nil {
		return Form{}, fault.New(fault.Invalid, "unknown encoding %q. Use a name such as utf-8, windows-1252, iso-8859-1 or shift_jis.", name)
	}
	return Form{Name: label, codec: codec}, nil
}

// Detect returns the form of a file that starts with head. A mark beats name,
// which may be empty. If head is not the whole file, CR is for [Form.EndsInCR] to decide.
func Detect(head []byte, name string) (Form, error) {
	form, err := Named(name)
	if err != nil {
		return Form{}, err
	}
	form.Mark = ""
	for _, announced := range marked() {
		if bytes.HasPrefix(head, []byte(announced.Mark)) {
			form = announced
			break
		}
	}
	if !form.IsBinary(head) {
		form.CR, err = form.EndsInCR(bytes.NewReader(head[len(form.Mark):]))
	}
	return form, err
}

// IsBinary reports whether a file that starts with head is not text in this form.
func (f Form) IsBinary(head []byte) bool {
	return f.codec == nil && bytes.IndexByte(head[:min(len(head), SniffSize)], 0) >= 0
}

// IsUTF8 reports whether each stored byte after the mark is one byte of the text.
func (f Form) IsUTF8() bool { return f.codec == nil }

// Reader decodes r, which is positioned after the mark.
func (f Form) Reader(r io.Reader) io.Reader {
	if f.CR {
		return crReader{f.decoder(r)}
	}
	return f.decoder(r)
}

func (f Form) decoder(r io.Reader) io.Reader {
	if f.codec == nil {
		return r
	}
	return f.codec.NewDecoder().Reader(r)
}

// Encode returns the bytes of a file that holds body.
func (f Form) Encode(body []byte) ([]byte, error) {
	if f.CR {
		body = []byte(WithEnding(string(body), CR))
	}
	if f.codec != nil {
		encoded, err := f.codec.NewEncoder().Bytes(body)
		if err != nil {
			return nil, fault.New(fault.Unsupported, "%s cannot hold %s. Leave it out, or write the whole file with encoding utf-8.", f.Name, f.firstUnencodable(body))
		}
		body = encoded
	}
	if f.Mark == "" {
		return body, nil
	}
	return append([]byte(f.Mark), body...), nil
}

func (f Form) firstUnencodable(body []byte) string {
	encoder := f.codec.NewEncoder()
	for _, r := range string(body) {
		if _, err := encoder.String(string(r)); err != nil {
			return `"` + string(r) + `"`
		}
	}
	return "this text"
}

// Doc is a text file's content.
type Doc struct {
	Form Form
	// Body is the text without the mark. It is UTF-8 unless the file's
	// encoding is unknown, in which case it is the file's own bytes.
	Body []byte
}

// Decode opens raw for editing. It refuses what would not encode back to the
// same bytes, as an edit would then change more than it shows.
func Decode(raw []byte, encodingName string) (Doc, error) {
	form, err := Detect(raw, encodingName)
	if err != nil {
		return Doc{}, err
	}
	if form.IsBinary(raw) {
		return Doc{}, fault.New(fault.Unsupported, "the file is binary, so it cannot be changed as text. If it is UTF-16 without a mark, pass encoding utf-16le or utf-16be.")
	}
	doc := Doc{Form: form, Body: raw[len(form.Mark):]}
	if form.codec == nil && !form.CR {
		return doc, nil
	}
	doc.Body, err = io.ReadAll(form.Reader(bytes.NewReader(doc.Body)))
	if err == nil {
		if again, err := form.Encode(doc.Body); err == nil && bytes.Equal(again, raw) {
			return doc, nil
		}
	}
	return Doc{}, fault.New(fault.Unsupported, "the file is not valid %s, so an edit would alter other bytes. Name its real encoding, or repair it first.", form.Name)
}

// UnknownEncoding reports whether the text is in an encoding that nobody named.
func (d Doc) UnknownEncoding() bool { return d.Form.codec == nil && !utf8.Valid(d.Body) }

// Admit refuses new text that cannot be stored without knowing the encoding.
func (d Doc) Admit(added string) error {
	if d.Form.Name == "" && !isASCII(added) && d.UnknownEncoding() {
		return fault.New(fault.Unsupported, "the file is not UTF-8, so only ASCII text can be matched or added. Pass `encoding` (such as windows-1252) for other characters.")
	}
	return nil
}

func isASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf })
}
