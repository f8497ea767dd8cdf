package search

import (
	"bytes"
	"context"
	"errors"
	"io"
	"unicode/utf8"

	"tend/internal/base/text"
	"tend/internal/search/match"
	"tend/internal/search/walk"
)

var errBinary = errors.New("binary file")

// block is some lines of a file and their matches.
type block struct {
	text []byte
	hits []int // see match.Matcher.Lines
	// excerpt means that text is what to show of one very long line, with no ending.
	excerpt bool
	// offset is where the text starts in the file, and cut where an excerpt lies in it.
	offset int
	cut    text.Span
	// wraps gives, for a hit whose match goes on in later lines, the end of the last of them.
	wraps map[int]int
}

func (b block) lines() int {
	if b.excerpt {
		return 1
	}
	return countLines(b.text)
}

func countLines(data []byte) int {
	if len(data) == 0 {
		return 0
	}
	return bytes.Count(data[:len(data)-1], []byte{'\n'}) + 1
}

// scanner runs files through a matcher with one fixed buffer.
type scanner struct {
	matcher *match.Matcher
	buffer  []byte
	filled  int
	stretch stretch
	source  io.Reader // the stretch, or a decoder that reads from it
	atEnd   bool
	// offset is that of the buffer: in the file or, if that is not UTF-8, in its decoded text.
	offset int
	// validate asks for broken to be set once bytes have passed that are not UTF-8.
	validate, broken bool
}

func newScanner(matcher *match.Matcher, size int) *scanner {
	return &scanner{matcher: matcher, buffer: make([]byte, size)}
}

// start prepares to read the lines that start at from or later, and before to.
// From the start of the file, it does as decode does.
func (s *scanner) start(file walk.File, from, to int64, encoding string) error {
	if err := s.open(file, from, to); err != nil || from > 0 {
		return err
	}
	return s.decode(encoding)
}

// open is start without decode. From the start of the file, it reads the head.
func (s *scanner) open(file walk.File, from, to int64) error {
	s.stretch = stretch{file: file, pos: max(from-1, 0), end: to}
	s.source = &s.stretch
	s.filled = 0
	s.atEnd = false
	s.offset = 0
	s.broken = false
	if from == 0 {
		return s.fill()
	}
	err := s.noteEnd(s.stretch.skipLine(s.buffer))
	s.offset = int(s.stretch.pos)
	return err
}

func (s *scanner) head() []byte { return s.buffer[:min(s.filled, text.SniffSize)] }

// decode heeds a byte-order mark or else the encoding, and lines that end in CR. It may return errBinary.
func (s *scanner) decode(encoding string) error {
	form, err := s.form(encoding)
	switch {
	case err != nil:
		return err
	case form.IsBinary(s.head()):
		return errBinary
	case form.IsUTF8() && !form.CR:
		if form.Mark != "" {
			s.discard(len(form.Mark))
		}
		return nil
	case form.IsUTF8():
		s.offset = len(form.Mark)
	}
	s.stretch.pos = int64(len(form.Mark))
	s.filled = 0
	s.atEnd = false
	s.source = form.Reader(&s.stretch)
	err = s.fill()
	if err == nil && form.Mark == "" && (text.Form{}).IsBinary(s.head()) {
		return errBinary
	}
	return err
}

func (s *scanner) form(encoding string) (text.Form, error) {
	head := s.head()
	if len(head) == 0 || encoding == "" && 0 < head[0] && head[0] < utf8.RuneSelf && bytes.IndexByte(head, '\n') >= 0 {
		return text.Form{}, nil // no mark starts so, and nearly every file does
	}
	form, err := text.Detect(head, encoding)
	if err == nil && !form.IsBinary(head) {
		form.CR, err = form.EndsInCR(&stretch{file: s.stretch.file, pos: int64(len(form.Mark)), end: endOfFile})
	}
	return form, err
}

// divisible reports whether there is more to read, and whether reading could start anywhere in it.
func (s *scanner) divisible() bool { return !s.atEnd && s.source == &s.stretch }

func (s *scanner) fill() error {
	for !s.atEnd && s.filled < len(s.buffer) {
		n, err := s.source.Read(s.buffer[s.filled:])
		s.filled += n
		if err := s.noteEnd(err); err != nil {
			return err
		}
	}
	return nil
}

func (s *scanner) noteEnd(err error) error {
	s.atEnd = errors.Is(err, io.EOF)
	if s.atEnd {
		return nil
	}
	return err
}

func (s *scanner) discard(n int) {
	s.filled = copy(s.buffer, s.buffer[n:s.filled])
	s.offset += n
}

// each hands over block after block, until use returns false.
func (s *scanner) each(ctx context.Context, use func(block) bool) error {
	for {
		if err := errors.Join(ctx.Err(), s.fill()); err != nil || s.filled == 0 {
			return err
		}
		data := s.buffer[:s.filled]
		if !s.atEnd {
			data = data[:lastLineEnd(data)]
		}
		if len(data) == 0 {
			if b, err := s.longLine(ctx); err != nil || !use(b) {
				return err
			}
			continue
		}
		s.check(data)
		if !use(block{text: data, hits: s.matcher.Lines(data), offset: s.offset}) {
			return nil
		}
		s.discard(len(data))
	}
}

func (s *scanner) check(data []byte) {
	s.broken = s.broken || s.validate && !utf8.Valid(data)
}

// wholeCharacters drops what may be part of a character at each end of a piece of a line.
func wholeCharacters(data []byte, starts, ends bool) []byte {
	for n := 1; !starts && n < utf8.UTFMax && len(data) > 0 && !utf8.RuneStart(data[0]); n++ {
		data = data[1:]
	}
	for n := 1; !ends && n < utf8.UTFMax && n <= len(data); n++ {
		if tail := data[len(data)-n:]; utf8.RuneStart(tail[0]) && !utf8.FullRune(tail) {
			return data[:len(data)-n]
		}
	}
	return data
}

// lastLineEnd returns the length of the whole lines in data.
func lastLineEnd(data []byte) int {
	if bytes.IndexByte(data, '\n') < 0 { // far faster than the search from the end
		return 0
	}
	return bytes.LastIndexByte(data, '\n') + 1
}

// longLine consumes a line that is longer than the buffer. It keeps a margin
// on both sides of the matcher, so that a match always has its surroundings.
func (s *scanner) longLine(ctx context.Context) (block, error) {
	const margin = MaxLineBytes + 8
	b := block{text: excerpt(s.buffer, 0), excerpt: true, offset: s.offset}
	line := s.matcher.LongLine()
	for at, found := 0, false; ; at = margin {
		data := s.buffer[:s.filled]
		newline := bytes.IndexByte(data, '\n')
		if newline >= 0 {
			data = data[:newline+1]
		}
		last := newline >= 0 || s.atEnd
		s.check(wholeCharacters(data, s.offset == b.offset, last))
		if !found {
			if last {
				at, found = line.Finish(data, at)
			} else {
				at, found = line.Feed(data, at, len(data)-margin)
			}
			if found {
				b.text, b.hits = excerpt(trimEnding(data), at), []int{0}
				b.cut = shifted(excerptSpan(trimEnding(data), at), s.offset)
			}
		}
		switch {
		case last:
			s.discard(len(data))
			return b, nil
		case found:
			s.discard(len(data) - utf8.UTFMax) // the last character may not be whole yet
		default:
			s.discard(at - margin)
		}
		if err := errors.Join(ctx.Err(), s.fill()); err != nil {
			return b, err
		}
	}
}
