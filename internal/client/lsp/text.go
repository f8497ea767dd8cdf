package lsp

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/base/volume"
)

// maxFileSize is the size of the largest file that is given to a server.
const maxFileSize = 4 << 20

// Text is a source file, with the way between its bytes and the protocol's positions.
type Text struct {
	text.Doc
	// starts holds the offset of each line.
	starts []int
}

// ReadText reads a file whose path has passed the rules.
func ReadText(abs string) (*Text, error) {
	raw, err := readSource(abs)
	if err != nil {
		return nil, err
	}
	return decode(raw)
}

func readSource(abs string) ([]byte, error) {
	file, err := volume.Open(abs)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	raw, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if len(raw) > maxFileSize {
		return nil, fault.New(fault.TooLarge, "the file is over %s, which is too large for a language server. Use grep and edit on it.", text.Size(maxFileSize))
	}
	return raw, err
}

func decode(raw []byte) (*Text, error) {
	doc, err := text.Decode(raw, "")
	if err != nil {
		return nil, err
	}
	t := &Text{Doc: doc}
	for start := 0; ; {
		t.starts = append(t.starts, start)
		end := bytes.IndexByte(doc.Body[start:], '\n')
		if end < 0 {
			return t, nil
		}
		start += end + 1
	}
}

// sent returns the text for a server. Servers disagree on whether a lone
// carriage return ends a line, so it goes as a space.
func (t *Text) sent() string {
	body := bytes.Clone(t.Body)
	for i, b := range body {
		if b == '\r' && (i+1 == len(body) || body[i+1] != '\n') {
			body[i] = ' '
		}
	}
	return string(body)
}

// isPlain reports whether a server that reads the file itself counts as tend does.
func (t *Text) isPlain() bool {
	return t.Form.Mark == "" && !t.UnknownEncoding() && t.sent() == string(t.Body)
}

// Line returns a line, counted from 0, without its ending.
func (t *Text) Line(line int) string {
	if line < 0 || line >= len(t.starts) {
		return ""
	}
	return text.Content(string(t.Body[t.starts[line]:text.LineEnd(t.Body, t.starts[line])]))
}

func (t *Text) position(offset int) Position {
	line, exact := slices.BinarySearch(t.starts, offset)
	if !exact {
		line--
	}
	return Position{line, len(utf16.Encode([]rune(string(t.Body[t.starts[line]:offset]))))}
}

// offset takes a position past the end of a line or the file as that end.
func (t *Text) offset(p Position) int {
	if p.Line < 0 {
		return 0
	}
	if p.Line >= len(t.starts) {
		return len(t.Body)
	}
	line, units := t.Line(p.Line), 0
	for i, r := range line {
		if units >= p.Character {
			return t.starts[p.Line] + i
		}
		units += utf16.RuneLen(r)
	}
	return t.starts[p.Line] + len(line)
}

// Column returns a position's column in characters, from 1.
func (t *Text) Column(p Position) int {
	offset := t.offset(p)
	return utf8.RuneCount(t.Body[text.LineStart(t.Body, offset):offset]) + 1
}

// lines returns the range of these lines, counted from 1, without the space around them.
func (t *Text) lines(first, last int) (Range, error) {
	if count := len(text.Lines(string(t.Body))); max(first, last) > max(count, 1) {
		return Range{}, fault.New(fault.Invalid, "there is no line %d, as the file has %s. Read it again.", max(first, last), text.Count(count, "line"))
	}
	if last < first {
		return Range{}, fault.New(fault.Invalid, "end_line %d is before line %d. Swap them.", last, first)
	}
	top := t.Line(first - 1)
	start := t.starts[first-1] + len(top) - len(strings.TrimLeft(top, " \t"))
	end := t.starts[last-1] + len(strings.TrimRight(t.Line(last-1), " \t"))
	return Range{t.position(start), t.position(max(start, end))}, nil
}

type textEdit struct {
	Range   Range  `json:"range"`
	NewText string `json:"newText"`
}

// edited returns the file's bytes after the edits, with its own line endings, mark and encoding.
func (t *Text) edited(edits []textEdit) ([]byte, error) {
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b textEdit) int {
		return cmp.Or(a.Range.Start.compare(b.Range.Start), a.Range.End.compare(b.Range.End))
	})
	var wanted strings.Builder
	done := 0
	for i, edit := range edits {
		start, end := t.offset(edit.Range.Start), t.offset(edit.Range.End)
		if i > 0 && edit == edits[i-1] && start < end {
			continue // a file that is in two builds gets its edits twice
		}
		if start < done || end < start || edit.Range.Start.Line > len(t.starts) {
			return nil, fmt.Errorf("the server's edits overlap or lie outside the file, at line %d, so nothing was changed. Use edit", edit.Range.Start.Line+1)
		}
		if err := t.Admit(edit.NewText); err != nil {
			return nil, err
		}
		wanted.Write(t.Body[done:start])
		wanted.WriteString(edit.NewText)
		done = end
	}
	wanted.Write(t.Body[done:])
	return t.Form.Encode(text.Replace(t.Body, text.Splice{Span: text.Span{End: len(t.Body)}, Text: wanted.String()}))
}
