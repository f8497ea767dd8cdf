package console

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"tend/internal/app"
	"tend/internal/ui/console/complete"
	"tend/internal/ui/console/look"
)

const (
	popupRows = 8
	mostPaths = 50
	// searchAgain is how soon a search is repeated while the scan goes on.
	searchAgain = 150 * time.Millisecond
)

// popup offers commands or paths for what is before the cursor.
type popup struct {
	menu
	// typed is what the offers would replace, from start on. It is empty while the popup is closed.
	typed string
	start int
	// fills holds what each offer puts there.
	fills []string
	// moved is set once the person has picked among them.
	moved bool
	// searching is set until there are offers for what is typed. acceptFound is set if Tab waits for them.
	searching, acceptFound bool
	cancel                 context.CancelFunc
	// dismissed is the draft for which the popup stays closed.
	dismissed string
	// listed are the commands that were last found on demand.
	listed []app.Command
}

func (p *popup) dismiss(draft string) {
	p.close()
	p.dismissed = draft
}

func (p *popup) close() {
	if p.cancel != nil {
		p.cancel()
	}
	*p = popup{listed: p.listed}
}

// suggest brings the popup up to date with the draft.
func (s *screen) suggest() {
	p := &s.popup
	in := &s.input
	if in.Text() == p.dismissed {
		return
	}
	before := in.Text()[:in.Cursor()]
	mention, isMention := complete.MentionAt(before)
	switch {
	case before == in.Text() && strings.HasPrefix(before, "/") && !strings.ContainsAny(before[1:], "/ \n"):
		if p.typed == "" {
			s.listCommands()
		}
		if p.typed != before {
			p.close()
			p.typed = before
			s.offerCommands()
		}
	case !isMention || in.WasPasted(mention.Start):
		p.close()
	case p.typed != before[mention.Start:]:
		if p.typed == "" {
			s.paths.Refresh(s.ctx)
		}
		p.typed = before[mention.Start:]
		p.start = mention.Start
		p.moved = false
		p.acceptFound = false
		s.searchPaths(mention.Query)
	}
}

func (s *screen) listCommands() {
	s.beside(func() {
		listed := s.listed(s.ctx)
		s.post(func(s *screen) {
			s.popup.listed = listed
			if strings.HasPrefix(s.popup.typed, "/") {
				s.offerCommands()
			}
		})
	})
}

// offerCommands puts the name that is typed in full first, then those that start so, then those that contain it.
func (s *screen) offerCommands() {
	p := &s.popup
	p.options, p.fills = nil, nil
	typed := strings.ToLower(p.typed[1:])
	for _, fits := range []func(name, typed string) bool{strings.EqualFold, strings.HasPrefix, strings.Contains} {
		for _, command := range slices.Concat(s.project.Commands(), p.listed) {
			if fill := "/" + command.Name + " "; fits(strings.ToLower(command.Name), typed) && !slices.Contains(p.fills, fill) {
				p.options, p.fills = append(p.options, option{term(command), look.Faint.Of(command.Summary)}), append(p.fills, fill)
			}
		}
	}
	p.move(0)
}

func (s *screen) searchPaths(query string) {
	if s.popup.cancel != nil {
		s.popup.cancel()
	}
	ctx, cancel := context.WithCancel(s.ctx)
	s.popup.cancel = cancel
	s.popup.searching = true
	s.beside(func() {
		for {
			matches, partial := s.paths.Search(ctx, query, mostPaths)
			s.post(func(s *screen) {
				if ctx.Err() == nil {
					s.offerPaths(matches, partial)
				}
			})
			if !partial {
				return
			}
			select {
			case <-ctx.Done():
				return
			case <-time.After(searchAgain):
			}
		}
	})
}

func (s *screen) offerPaths(matches []complete.Match, partial bool) {
	p := &s.popup
	var picked string
	if p.moved && len(p.fills) > 0 {
		picked = p.fills[p.selected]
	}
	p.options = nil
	p.fills = nil
	p.searching = partial && len(matches) == 0
	for _, match := range matches {
		fill := complete.Spell(match.Path)
		if !strings.HasSuffix(fill, "/") {
			fill += " "
		}
		p.options, p.fills = append(p.options, option{label: marked(match)}), append(p.fills, fill)
	}
	p.selected = max(slices.Index(p.fills, picked), 0)
	if p.acceptFound && !p.searching {
		s.accept()
		s.suggest()
	}
}

func marked(match complete.Match) look.Line {
	line := look.Plain.Of(match.Path)
	if line.String() != match.Path {
		return line // escapes have moved the offsets
	}
	for _, at := range match.Hits {
		_, size := utf8.DecodeRuneInString(match.Path[at:])
		line = line.Mark(at, at+size, look.Bold|look.Underline)
	}
	return line
}

// popupKey reports whether the popup took a key.
func (s *screen) popupKey(name string) bool {
	p := &s.popup
	switch {
	case name == "tab" && p.searching:
		p.acceptFound = true
	case len(p.options) == 0:
		return false
	case name == "tab", name == "enter" && p.moved && p.typed[0] == '@':
		s.accept()
	case name == "enter" && p.typed[0] == '/':
		// A name that merely contains what was typed is not run unless it was picked.
		if p.moved || strings.HasPrefix(p.fills[p.selected], p.typed) && p.typed != "/" {
			s.accept()
		}
		return p.typed == "/"
	case name == "esc":
		p.dismiss(s.input.Text())
	case p.press(name):
		p.moved = true
	default:
		return false
	}
	return true
}

func (s *screen) accept() {
	if p := &s.popup; len(p.fills) > 0 {
		s.input.Replace(p.start, s.input.Cursor(), p.fills[p.selected])
	}
	s.popup.close()
}
