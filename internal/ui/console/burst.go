package console

import (
	"strings"
	"time"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
)

const (
	// keyGap is how long a key waits to see whether it is the first of many. Nobody types that fast.
	keyGap = 2 * time.Millisecond
	// answerGap takes its place while the key could answer a question.
	answerGap = 20 * time.Millisecond
	// burstGap ends a run of keys, and pasteGap a paste that arrives in pieces, as over a network.
	burstGap = 50 * time.Millisecond
	pasteGap = 500 * time.Millisecond
)

// burst gathers keys that arrive together. That is all that tells a paste from
// typing in a terminal that sends no markers around one.
type burst struct {
	keys []tea.KeyPressMsg
	// endsAt is when the burst is over if no key follows. pastedAt is when the last one was taken for a paste.
	endsAt, pastedAt time.Time
	timer            *time.Timer
}

// character returns what a key would be in a pasted text, or "".
func character(key tea.KeyPressMsg) string {
	switch key.String() {
	case "enter":
		return "\r"
	case "ctrl+j":
		return "\n"
	case "tab":
		return "\t"
	default:
		return key.Text
	}
}

// gather holds back a key that may be part of a paste, and returns nil then. Other input waits for no more than those before it.
func (s *screen) gather(input tea.Msg) tea.Msg {
	key, isKey := input.(tea.KeyPressMsg)
	if !isKey || character(key) == "" {
		return func(s *screen) {
			s.endBurst()
			s.handle(input)
		}
	}
	b := &s.burst
	b.keys = append(b.keys, key)
	gap := keyGap
	if len(b.keys) > 2 {
		gap = burstGap
	} else if len(s.dialogs) > 0 {
		gap = answerGap
	}
	b.endsAt = time.Now().Add(gap)
	if b.timer == nil {
		b.timer = time.AfterFunc(gap, func() { s.post((*screen).endQuietBurst) })
	} else {
		b.timer.Reset(gap)
	}
	return nil
}

func (s *screen) endQuietBurst() {
	if !time.Now().Before(s.burst.endsAt) {
		s.endBurst()
	}
}

func (s *screen) endBurst() {
	keys := s.burst.keys
	s.burst.keys = nil
	var gathered strings.Builder
	for _, key := range keys {
		gathered.WriteString(character(key))
	}
	if s.isPaste(gathered.String()) {
		s.burst.pastedAt = time.Now()
		s.paste(gathered.String())
		return
	}
	for _, key := range keys {
		s.press(key)
	}
}

// isPaste takes a single line for typing, as input methods and scripts send
// theirs at once too, unless it would answer a question that came unasked.
func (s *screen) isPaste(gathered string) bool {
	line := strings.TrimSuffix(strings.TrimSuffix(gathered, "\n"), "\r")
	if utf8.RuneCountInString(line) < 2 {
		return false
	}
	return strings.ContainsAny(line, "\r\n") || time.Since(s.burst.pastedAt) < pasteGap || s.dialogHasKeys() && s.dialogs[0].unbidden
}
