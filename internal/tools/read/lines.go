package read

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"tend/internal/text"
)

const maxLines = 2000

// page is what one read shows.
type page struct {
	text    string
	remark  string
	notUTF8 bool
	// lines are those shown whole, counted from 0.
	lines []text.Span
	next  *selector
}

func (s *source) page(part selector, budget int) (page, error) {
	switch {
	case s.binary:
		return s.hexPage(part, budget)
	case part.bytes != nil:
		return s.bytePage(part, budget)
	case part.conflicts:
		conflicts, err := findConflicts(s.lines())
		if err != nil || len(conflicts) == 0 {
			return page{remark: "no merge conflicts"}, err
		}
		part = selector{lines: conflicts, limit: part.limit}
	}
	return s.linePage(part, budget)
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
	if r.unfinished = errors.Is(err, bufio.ErrBufferFull); r.unfinished {
		return piece, nil
	}
	return piece, err
}

func (s *source) linePage(part selector, budget int) (page, error) {
	wanted := slices.Clone(part.lines)
	if wanted == nil {
		wanted = []extent{{1, toEnd}}
	}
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
		wanted[0].first = lines.number
		if count == 0 && len(shown) > budget {
			return longLinePage(part, lines, line, budget), nil
		}
		if count == min(cmp.Or(part.limit, maxLines), maxLines) || out.Len()+len(shown) > budget {
			p.next = &selector{lines: wanted, raw: part.raw}
			break
		}
		out.WriteString(shown)
		p.notUTF8 = p.notUTF8 || !utf8.Valid(line)
		p.add(lines.number)
		if count++; lines.number == wanted[0].last {
			wanted = wanted[1:]
		}
	}
	if p.text = out.String(); p.text == "" && lines.number > 0 {
		p.remark = "nothing there: the file has " + text.Count(lines.number, "line")
	} else if p.text == "" && !part.raw {
		p.remark = "empty file"
	}
	return p, nil
}

func (p *page) add(number int) {
	if n := len(p.lines) - 1; n >= 0 && p.lines[n].End == number-1 {
		p.lines[n].End = number
	} else {
		p.lines = append(p.lines, text.Span{Start: number - 1, End: number})
	}
}

// longLinePage shows the start of a line that does not fit a page.
func longLinePage(part selector, lines *lineReader, line []byte, budget int) page {
	prefix := ""
	if !part.raw {
		prefix = text.Numbered(lines.number, "")
	}
	start := fitting(text.Content(string(line)), budget-len(prefix)-1)
	return page{
		text: prefix + text.Valid(start), notUTF8: !utf8.ValidString(start),
		remark: fmt.Sprintf("line %d is cut", lines.number),
		next:   &selector{bytes: &extent{lines.offset + len(start), toEnd}, raw: part.raw},
	}
}

// fitting returns the start of s that is within budget once its broken bytes,
// which grow when shown, are replaced.
func fitting(s string, budget int) string {
	if s = text.Head(s, budget); len(text.Valid(s)) > budget {
		return text.Head(s, budget/3)
	}
	return s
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
