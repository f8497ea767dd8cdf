package console

import (
	"fmt"
	"slices"

	"tend/internal/ui/console/look"
	"tend/internal/ui/console/show"
)

// pager shows pages in full, on a screen of its own, so that looking leaves nothing in the conversation.
type pager struct {
	pages []func(width int) []look.Line
	// at is the page that is shown, from its line top on.
	at, top int
	// lines are that page at a width.
	lines []look.Line
	width int
}

// expand opens the pager on the open question or else the latest call, with the earlier calls before it.
func (s *screen) expand() {
	var pages []func(int) []look.Line
	for _, done := range s.activity.finished {
		pages = append(pages, func(width int) []look.Line { return show.Expanded(done, width) })
	}
	if len(s.dialogs) > 0 && s.dialogs[0].detail != nil {
		pages = append(pages, s.dialogs[0].detail)
	}
	if len(pages) == 0 {
		s.input.hint = "There is no call to expand yet."
		return
	}
	s.pager = &pager{pages: pages, at: len(pages) - 1}
}

func (p *pager) layOut(width, height int) (rows int) {
	if p.width != width {
		p.lines = p.pages[p.at](width)
		p.width = width
	}
	rows = max(height-1, 1)
	p.top = max(min(p.top, len(p.lines)-rows), 0)
	return rows
}

func (p *pager) view(width, height int, asking bool) []look.Line {
	rows := p.layOut(width, height)
	end := min(p.top+rows, len(p.lines))
	var others look.Line
	if len(p.pages) > 1 {
		others = look.Faint.Of(fmt.Sprintf("←→ call %d of %d", p.at+1, len(p.pages)))
	}
	closing := look.Faint.Of("q closes")
	if asking {
		closing = look.Caution.Of("q goes to the question")
	}
	footer := look.Dotted(look.Accent.Of(fmt.Sprintf("↑↓ %d-%d of %d", p.top+1, end, len(p.lines))), closing, others)
	return slices.Concat(p.lines[p.top:end], make([]look.Line, rows-(end-p.top)), []look.Line{footer.Clip(width)})
}

// press reports whether the pager stays open.
func (p *pager) press(name string, width, height int) bool {
	switch rows := p.layOut(width, height); name {
	case "q", "esc", "ctrl+o", "ctrl+c":
		return false
	case "up", "k", "ctrl+p":
		p.top--
	case "down", "j", "ctrl+n", "enter":
		p.top++
	case "pgup", "b", "ctrl+b":
		p.top -= rows
	case "pgdown", "space", "f", "ctrl+f":
		p.top += rows
	case "home", "g":
		p.top = 0
	case "end", "G":
		p.top = len(p.lines)
	case "left", "h":
		*p = pager{pages: p.pages, at: max(p.at-1, 0)}
	case "right", "l":
		*p = pager{pages: p.pages, at: min(p.at+1, len(p.pages)-1)}
	}
	return true
}
