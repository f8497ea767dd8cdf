package console

import (
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"tend/internal/base/text"
	"tend/internal/ui/console/look"
)

const (
	// typingPause is how long after a key the person still counts as typing.
	typingPause = time.Second
	// keyDelay keeps a key that was pressed twice from answering the next question too.
	keyDelay = 150 * time.Millisecond
	// wordPause is how long a key that grants waits to see whether it began a word.
	wordPause = 400 * time.Millisecond
	// mostPrinted bounds the lines of one block in the scrollback, which many terminals keep no more of.
	mostPrinted = 5000
)

// dialog is a question in the live area.
type dialog interface {
	view(width, height int) panel
	// press and paste report whether the dialogue took the input.
	press(key tea.KeyPressMsg) bool
	paste(pasted string) bool
	answered() bool
}

// openDialog is a dialogue that a goroutine waits for.
type openDialog struct {
	dialog
	// detail lays out what is printed before it. It may be nil.
	detail func(width int) []look.Line
	// brief, if set, is printed in its place, and the pager has the detail.
	brief func(width int) []look.Line
	// unbidden is set if it may appear while the person is typing something else.
	unbidden bool
	// then, if set, runs on the screen after the answer.
	then func()

	// lines wait to be printed, and height is how many there were.
	lines  []look.Line
	height int
	// shownAt is when the last line of the detail was printed.
	shownAt time.Time
	done    chan struct{}
	// held is a key that grants, until wordPause has passed.
	held *tea.KeyPressMsg
}

// ask waits until the dialogue is answered, or ctx ends.
func (c *Console) ask(ctx context.Context, d *openDialog) error {
	d.done = make(chan struct{})
	printed := d.detail
	if d.brief != nil {
		printed = d.brief
	}
	if printed != nil {
		d.lines = printed(c.columns())
		d.height = len(d.lines)
		d.lines = abridged(d.lines)
	}
	c.post(func(s *screen) { s.dialogs = append(s.dialogs, d) })
	select {
	case <-d.done:
		return nil
	case <-ctx.Done():
		c.post(func(s *screen) {
			s.dialogs = slices.DeleteFunc(s.dialogs, func(other *openDialog) bool { return other == d })
		})
		return ctx.Err()
	}
}

func abridged(lines []look.Line) []look.Line {
	const end = 100
	if len(lines) <= mostPrinted {
		return lines
	}
	gap := (look.Caution | look.Bold).Of("  … " + text.Count(len(lines)-mostPrinted, "line") + " left out here · ctrl+o shows all")
	return slices.Concat(lines[:mostPrinted-end], []look.Line{gap}, look.Last(lines, end))
}

// presentDialog closes the dialogue that was answered, and brings the next one forward.
func (s *screen) presentDialog() {
	if len(s.dialogs) > 0 && s.dialogs[0].answered() {
		answered := s.dialogs[0]
		close(answered.done)
		s.dialogs = s.dialogs[1:]
		if answered.then != nil {
			answered.then()
		}
	}
	if len(s.dialogs) == 0 || !s.dialogs[0].shownAt.IsZero() {
		return
	}
	d := s.dialogs[0]
	s.out.add(block, d.lines)
	d.lines = nil
	if len(s.out.pending) == 0 && s.pager == nil {
		d.shownAt = time.Now()
		s.after(time.Until(s.answerableAt(d)), redraw{})
		s.after(longWait, redraw{}) // by when the person may count as away
	}
}

// answerableAt is when keys begin to go to the dialogue. Someone with a draft
// may be about to go on with it, so they get time to notice the question.
func (s *screen) answerableAt(d *openDialog) time.Time {
	if !d.unbidden {
		return d.shownAt
	}
	noticed := d.shownAt.Add(keyDelay)
	if s.input.Text() != "" {
		noticed = d.shownAt.Add(typingPause)
	}
	return slices.MaxFunc([]time.Time{noticed, s.input.typedAt.Add(typingPause)}, time.Time.Compare)
}

func (s *screen) dialogHasKeys() bool {
	return len(s.dialogs) > 0 && !s.dialogs[0].shownAt.IsZero() && !time.Now().Before(s.answerableAt(s.dialogs[0]))
}

// dialogShown reports whether a dialogue is on the screen, or held back by typing.
func (s *screen) dialogShown() bool {
	return s.dialogHasKeys() || len(s.dialogs) > 0 && !s.dialogs[0].shownAt.IsZero() && s.input.Text() != ""
}

// dialogKey reports whether the dialogue took a key. One that grants waits a
// moment, so that a message which starts "actually" does not allow every command.
func (s *screen) dialogKey(key tea.KeyPressMsg) bool {
	d := s.dialogs[0]
	if q, ok := d.dialog.(*question); !ok || !q.grants(key) {
		return d.press(key)
	}
	d.held = &key
	s.after(wordPause, func(*screen) {
		if d.held == &key {
			d.press(key)
		}
	})
	return true
}

// settleHeld decides by the next key what a held one was, and reports whether
// that key is used up. Enter confirms, text makes it typing, and the rest withdraw it.
func (s *screen) settleHeld(next tea.KeyPressMsg) bool {
	if len(s.dialogs) == 0 || s.dialogs[0].held == nil {
		return false
	}
	d := s.dialogs[0]
	held := *d.held
	d.held = nil
	switch {
	case next.String() == "enter":
		return d.press(held)
	case next.Text != "":
		s.input.Type(held.Text)
		s.typed()
	}
	return next.String() == "backspace"
}

// title marks a dialogue's question, and keeps it to a few rows.
func title(question look.Line, width, most int) []look.Line {
	return look.Paragraph((look.Caution | look.Bold).Of("? "), width, question.Clip(most*(width-12)))
}
