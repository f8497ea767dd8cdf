package markdown

import (
	"strings"

	"github.com/yuin/goldmark/ast"

	"tend/internal/base/text"
	"tend/internal/ui/console/look"
)

const (
	// longParagraph is the number of lines after which a paragraph is final without its end.
	longParagraph = 8
	// mostLive bounds the bytes of an unfinished block that are rendered for each frame.
	mostLive = 8 << 10
)

// Stream renders an answer that arrives in pieces. It gives out each line as
// soon as no later text can change it, and keeps only the unfinished block, so
// a piece costs the same however long the answer is.
type Stream struct {
	// open is the text that is not given out yet.
	open  string
	fence *fence
	// gap is set if a blank line goes before the next block.
	gap bool
	// number is that of the next item, if open goes on with a numbered list.
	number int
}

// Write takes more text and returns the lines that are now final.
func (s *Stream) Write(delta string, width int) []look.Line {
	s.open += delta
	if !strings.Contains(delta, "\n") {
		return nil
	}
	var final []look.Line
	for {
		if s.fence != nil {
			lines, rest, closed := s.fence.take(s.open, width)
			final = append(final, s.spaced(lines, false)...)
			s.open = rest
			if !closed {
				return final
			}
			s.fence = nil
			s.gap = true
		}
		final = append(final, s.settle(width)...)
		if s.fence == nil {
			return final
		}
	}
}

// Close returns the remaining lines, and makes the stream ready for another answer.
func (s *Stream) Close(width int) []look.Line {
	var final []look.Line
	if s.open != "" {
		final = s.Write("\n", width)
	}
	final = append(final, s.spaced(s.render(s.open, width), true)...)
	*s = Stream{}
	return final
}

// Live returns the unfinished block as it stands.
func (s *Stream) Live(width int) []look.Line {
	open := text.Tail(s.open, mostLive)
	preview := *s
	if s.fence != nil && strings.Trim(open, " `~") != "" {
		return preview.spaced(codeRows(s.fence.language.Highlight([]string{s.fence.unindented(open)}), width), false)
	} else if s.fence != nil {
		return nil
	}
	return preview.spaced(s.render(open, width), false)
}

func (s *Stream) render(source string, width int) []look.Line {
	d := s.parse(source)
	return d.children(d.root, width, false)
}

func (s *Stream) parse(source string) document {
	d := parse(source)
	if list, ok := d.root.FirstChild().(*ast.List); ok && s.number > 0 {
		list.Start = s.number
	}
	return d
}

// spaced puts the pending blank line before lines, and notes whether one follows them.
func (s *Stream) spaced(lines []look.Line, gapAfter bool) []look.Line {
	if len(lines) == 0 {
		return nil
	}
	if s.gap {
		lines = append([]look.Line{nil}, lines...)
	}
	s.gap = gapAfter
	return lines
}

// settle gives out what precedes the last block, or the last item of a list.
func (s *Stream) settle(width int) []look.Line {
	whole := s.open[:strings.LastIndexByte(s.open, '\n')+1]
	last := s.parse(whole).root.LastChild()
	if last == nil {
		return nil
	}
	cut := lineStart(whole, last.Pos())
	gap := true
	number := 0
	switch last := last.(type) {
	case *ast.List:
		if last.ChildCount() > 1 {
			cut = lineStart(whole, last.LastChild().Pos())
			gap = last.LastChild().HasBlankPreviousLines()
		}
		number = last.Start + last.ChildCount() - 1
	case *ast.Paragraph:
		if lines := last.Lines(); strings.HasSuffix(whole, "\n\n") {
			cut = len(whole)
		} else if lines.Len() > longParagraph {
			cut = lineStart(whole, lines.At(lines.Len()-1).Start)
			gap = false
		}
	}
	final := s.spaced(s.render(whole[:cut], width), gap)
	s.open = s.open[cut:]
	s.number = number
	if _, ok := last.(*ast.FencedCodeBlock); ok {
		var opening string
		opening, s.open, _ = strings.Cut(s.open, "\n")
		s.fence = newFence(opening)
	}
	return final
}

func lineStart(s string, at int) int { return strings.LastIndexByte(s[:max(at, 0)], '\n') + 1 }
