package read

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"tend/internal/base/text"
)

const (
	// glimpse is how much of a binary file is shown when no bytes are selected.
	glimpse     = 256
	bytesPerRow = 16
	// rowWidth is the length of a row of the hex dump, with room for a long offset.
	rowWidth = 80
)

// bytePage shows a range of bytes of a text file, widened to whole characters.
func (s *source) bytePage(part selector, budget int) (page, error) {
	first := max(part.bytes.first, s.textStart())
	lead := min(first-s.textStart(), utf8.UTFMax-1)
	chunk, err := s.textAt(first-lead, lead+budget+utf8.UTFMax)
	if err != nil {
		return page{}, err
	}
	if len(chunk) <= lead {
		return page{remark: fmt.Sprintf("nothing there: the file has %d bytes", s.size)}, nil
	}
	midLine := part.byLines() || lead > 0 && chunk[lead-1] != '\n'
	start, _ := character(chunk, lead)
	first, chunk = first-lead+start, chunk[start:]
	_, stop := character(chunk, max(part.bytes.last-first, 0))
	chunk = chunk[:stop]
	shown := fitting(chunk, budget)
	var p page
	// The rest of a long line ends with that line, and paging by lines goes on.
	if end := strings.IndexByte(shown, '\n') + 1; midLine && part.bytes.last == toEnd && end > 0 && end < len(chunk) {
		shown = shown[:end]
		before, _, err := countLines(io.LimitReader(s.text(), int64(first+end-s.textStart())))
		if err != nil {
			return page{}, err
		}
		p.next = part.from(before + 1)
	} else if len(shown) < len(chunk) {
		part.bytes = &extent{first + len(shown), part.bytes.last}
		p.next = &part
	}
	p.add(first, len(shown))
	p.text, p.notUTF8 = text.Valid(shown), !utf8.ValidString(shown)
	return p, nil
}

// textAt returns up to size bytes of the text, from an offset as textStart counts them.
func (s *source) textAt(offset, size int) (string, error) {
	r := s.form.Reader(s.stored(int64(offset)))
	if !s.form.IsUTF8() {
		r = s.text()
		if _, err := io.CopyN(io.Discard, r, int64(offset)); err != nil && !errors.Is(err, io.EOF) {
			return "", err
		}
	}
	chunk, err := io.ReadAll(io.LimitReader(r, int64(size)))
	return string(chunk), err
}

// hexPage shows bytes of a binary file.
func (s *source) hexPage(part selector, budget int) (page, error) {
	p := page{}
	wanted := extent{0, toEnd}
	room := 0
	if part.bytes != nil {
		wanted, room = *part.bytes, min(maxLines, budget/rowWidth)*bytesPerRow
	} else {
		room = min(glimpse, budget/rowWidth*bytesPerRow)
		p.remark = "binary file, " + text.Size(s.size) + ", shown as hex; if it is text in UTF-16 without a mark, pass `encoding`"
	}
	count := min(wanted.last, int(s.size)-1) - wanted.first + 1
	if count <= 0 {
		return page{remark: fmt.Sprintf("nothing there: the file has %d bytes", s.size)}, nil
	}
	if count > room {
		count, p.next = room, &selector{bytes: &extent{wanted.first + room, wanted.last}}
	}
	data, err := io.ReadAll(io.LimitReader(s.stored(int64(wanted.first)), int64(count)))
	var out strings.Builder
	for at := 0; at < len(data); at += bytesPerRow {
		row := data[at:min(at+bytesPerRow, len(data))]
		fmt.Fprintf(&out, "%08x  %-47s  %s\n", wanted.first+at, fmt.Sprintf("% x", row), printable(row))
	}
	p.text = out.String()
	p.add(wanted.first, len(data))
	return p, err
}

func printable(row []byte) string {
	shown := make([]byte, len(row))
	for i, b := range row {
		shown[i] = b
		if b < ' ' || b > '~' {
			shown[i] = '.'
		}
	}
	return string(shown)
}
