package console

import (
	"os"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
)

const (
	// longWait is how long a turn must take to be announced. Where a terminal
	// does not report focus, as long without a key counts as being away.
	longWait = 30 * time.Second

	saveTitle = "\x1b[22;0t"
	// restoreTitle first sets a plain one, for terminals that save none.
	restoreTitle = "\x1b]2;tend\a\x1b[23;0t"
)

// attention calls a person back to a window that is not in front.
type attention struct {
	enabled bool
	// reportsFocus is set once the terminal has said whether it is in front.
	reportsFocus, blurred bool
	// seenAt is when the person was last known to be there.
	seenAt time.Time
	// finished is set from the end of a long turn until the person is back.
	finished bool
	// news is what the title says, or "".
	news string
}

func (a *attention) focus(inFront bool) {
	a.reportsFocus = true
	a.blurred = !inFront
}

// present follows each key.
func (a *attention) present() {
	a.seenAt = time.Now()
	a.blurred = false
}

func (a *attention) away() bool {
	if a.reportsFocus {
		return a.blurred
	}
	return time.Since(a.seenAt) >= longWait
}

// update returns what to send to the terminal. It holds only tend's own words.
func (a *attention) update(questionWaits bool) string {
	var news string
	switch {
	case !a.enabled || !a.away():
		a.finished = false
	case questionWaits:
		news = "tend needs an answer"
	case a.finished:
		news = "tend has finished"
	}
	before := a.news
	a.news = news
	switch {
	case news == before:
		return ""
	case news == "":
		return restoreTitle
	case before == "":
		return saveTitle + ansi.SetWindowTitle(news) + alert(news)
	default:
		return ansi.SetWindowTitle(news) + alert(news)
	}
}

// alert is a notification in the terminals that are known to show one, and the bell in the others.
func alert(news string) string {
	if slices.Contains([]string{"iTerm.app", "WezTerm", "ghostty"}, os.Getenv("TERM_PROGRAM")) || os.Getenv("TERM") == "xterm-kitty" {
		return ansi.Notify(news)
	}
	return "\a"
}

func (s *screen) callBack() {
	if sequence := s.attention.update(len(s.dialogs) > 0); sequence != "" {
		s.do(tea.Raw(sequence))
	}
}
