package read

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"tend/internal/base/text"
)

const maxLines = 2000

// page is what one read shows.
type page struct {
	text    string
	remark  string
	notUTF8 bool
	// spans are the bytes that it shows, at offsets as textStart counts them.
	spans []text.Span
	next  *selector
}

func (s *source) page(part selector, budget int) (page, error) {
	switch {
	case part.outline:
		return s.outlinePage(part, budget)
	case part.symbols != "":
		return s.symbolPage(part, budget)
	case s.binary:
		return s.hexPage(part, budget)
	case part.bytes != nil:
		return s.bytePage(part, budget)
	case part.conflicts:
		conflicts, err := findConflicts(s.lines())
		if err != nil || len(conflicts) == 0 {
			return page{remark: "no merge conflicts"}, err
		}
		return s.linePage(part, part.among(conflicts), budget)
	case part.lines == nil && part.limit == 0 && !part.raw:
		return s.firstPage(budget)
	}
	return s.linePage(part, part.among([]extent{{1, toEnd}}), budget)
}

// lineReader reads lines of any length in bounded memory.
type lineReader struct {
	reader *bufio.Reader
	// number and offset are those of the line that next returned.
	number, offset int
	consumed       int
	unfinished     bool
	line           []byte
}

func (s *source) lines() *lineReader { return &lineReader{reader: s.text(), consumed: s.textStart()} }

// next returns the next line, or more than keep bytes of its start, or io.EOF.
// The rest of a longer line is read only if another line is asked for.
func (r *lineReader) next(keep int) ([]byte, error) {
	for r.unfinished {
		if _, err := r.piece(); err != nil {
			return nil, err
		}
	}
	r.offset, r.line = r.consumed, r.line[:0]
	for {
		piece, err := r.piece()
		r.line = append(r.line, piece[:min(len(piece), keep+1-len(r.line))]...)
		if len(r.line) == 0 || err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		if !r.unfinished || len(r.line) > keep {
			r.number++
			return r.line, nil
		}
	}
}

func (r *lineReader) piece() ([]byte, error) {
	piece, err := r.reader.ReadSlice('\n')
	r.consumed += len(piece)
	r.unfinished = errors.Is(err, bufio.ErrBufferFull)
	if r.unfinished {
		return piece, nil
	}
	return piece, err
}

func (s *source) linePage(part selector, wanted []extent, budget int) (page, error) {
	var p page
	var out strings.Builder
	lines := s.lines()
	for count := 0; len(wanted) > 0; {
		skip, keep := lines.number+1 < wanted[0].first, budget
		if skip {
			keep = 0
		}
		line, err := lines.next(keep)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return page{}, err
		} else if skip {
			continue
		}
		shown := text.Valid(string(line))
		if !part.raw {
			shown = text.Numbered(lines.number, shown) + "\n"
		}
		// A run of broken bytes shrinks when shown, so a line that was cut may seem to fit.
		tooLong := max(len(shown), len(line)) > budget
		if count == 0 && tooLong {
			return longLinePage(part, lines, line, budget), nil
		}
		if tooLong || count == min(cmp.Or(part.limit, maxLines), maxLines) || out.Len()+len(shown) > budget {
			p.next = part.from(lines.number)
			break
		}
		out.WriteString(shown)
		p.notUTF8 = p.notUTF8 || !utf8.Valid(line)
		p.add(lines.offset, len(line))
		count++
		if lines.number == wanted[0].last {
			wanted = wanted[1:]
		}
	}
	p.text = out.String()
	if p.text == "" && part.conflicts {
		p.remark = "no merge conflicts in those lines"
	} else if p.text == "" && lines.number > 0 {
		p.remark = "nothing there: the file has " + text.Count(lines.number, "line")
	} else if p.text == "" && !part.raw {
		p.remark = "empty file"
	}
	return p, nil
}

func (p *page) add(offset, size int) {
	if n := len(p.spans) - 1; n >= 0 && p.spans[n].End == offset {
		p.spans[n].End += size
	} else {
		p.spans = append(p.spans, text.Span{Start: offset, End: offset + size})
	}
}

// longLinePage shows the start of a line that does not fit a page.
func longLinePage(part selector, lines *lineReader, line []byte, budget int) page {
	prefix := ""
	if !part.raw {
		prefix = text.Numbered(lines.number, "")
	}
	// The line was kept to one byte over the budget, which may end inside a character.
	start := fitting(text.Content(string(line)), budget-len(prefix)-utf8.UTFMax)
	p := page{
		text: prefix + text.Valid(start), notUTF8: !utf8.ValidString(start),
		remark: fmt.Sprintf("line %d is cut", lines.number), next: part.from(lines.number),
	}
	p.add(lines.offset, len(start))
	p.next.bytes = (&extent{lines.offset + len(start), toEnd})
	if p.next.lines[0].last == toEnd {
		p.next.lines = nil // reading on to the end needs no saying
	}
	return p
}

// fitting returns the start of s that is within budget once its broken bytes,
// which grow when shown, are replaced.
func fitting(s string, budget int) string {
	cut, _ := character(s, budget)
	if len(text.Valid(s[:cut])) > budget {
		cut, _ = character(s, budget/3)
	}
	return s[:cut]
}

// character returns where the character that holds a byte starts and ends. A
// broken byte stands alone, so that two pages agree on the cut between them.
func character(s string, at int) (start, end int) {
	if at >= len(s) {
		return len(s), len(s)
	}
	for start = at; start >= 0 && start > at-utf8.UTFMax; start-- {
		if _, size := utf8.DecodeRuneInString(s[start:]); start+size > at && size > 1 {
			return start, start + size
		}
	}
	return at, at + 1
}

// findConflicts returns the lines from each <<<<<<< to its >>>>>>>.
func findConflicts(lines *lineReader) ([]extent, error) {
	const markerSize = 7
	isMarker := func(line []byte, mark string) bool {
		rest, ok := bytes.CutPrefix(line, []byte(strings.Repeat(mark, markerSize)))
		return ok && (len(rest) == 0 || rest[0] == ' ' || rest[0] == '\r' || rest[0] == '\n')
	}
	var conflicts []extent
	start, divided := 0, false
	for {
		line, err := lines.next(markerSize)
		switch {
		case errors.Is(err, io.EOF):
			return conflicts, nil
		case err != nil:
			return nil, err
		case isMarker(line, "<") && !divided:
			start = lines.number
		case isMarker(line, "=") && start > 0:
			divided = true
		case isMarker(line, ">") && divided:
			conflicts = append(conflicts, extent{start, lines.number})
			start, divided = 0, false
		}
	}
}
