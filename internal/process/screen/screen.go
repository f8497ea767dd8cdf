// Package screen is the other side of a program's terminal: it renders what the
// program draws, and types to it.
package screen

import (
	"io"
	"regexp"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
)

// Screen is a terminal's display. It is safe for concurrent use.
type Screen struct {
	mu       sync.Mutex
	emulator *vt.Emulator
	version  int
	// applicationKeys is set while the program wants the other codes for arrows.
	applicationKeys bool
	keyboard        io.Writer
	// line is what was typed since the last Enter.
	line string
}

// New returns a blank screen.
func New(columns, rows int) *Screen {
	s := &Screen{emulator: vt.NewEmulator(columns, rows)}
	s.emulator.SetScrollbackSize(1)
	s.emulator.SetCallbacks(vt.Callbacks{
		EnableMode:  func(mode ansi.Mode) { s.applicationKeys = s.applicationKeys || mode == ansi.ModeCursorKeys },
		DisableMode: func(mode ansi.Mode) { s.applicationKeys = s.applicationKeys && mode != ansi.ModeCursorKeys },
	})
	return s
}

// Connect gives the screen the program's input, until done is closed. Before
// that, a Write that asks the terminal something waits.
func (s *Screen) Connect(keyboard io.Writer, done <-chan struct{}) {
	s.keyboard = keyboard
	replies := make(chan []byte, 64)
	go func() {
		defer close(replies)
		for {
			reply := make([]byte, 256)
			n, err := s.emulator.Read(reply)
			if err != nil {
				return
			}
			select {
			case replies <- reply[:n]:
			default: // a program that asks and never reads must not stall its own output
			}
		}
	}()
	go func() {
		for reply := range replies {
			_, _ = keyboard.Write(reply) // it may have exited
		}
	}()
	go func() {
		<-done
		_ = s.emulator.InputPipe().(io.Closer).Close()
	}()
}

// Write takes the program's output.
func (s *Screen) Write(p []byte) (int, error) {
	s.change(func() { _, _ = s.emulator.Write(p) })
	return len(p), nil
}

// Resize changes the size. Where rows go, those at the top do, as in any terminal.
func (s *Screen) Resize(columns, rows int) {
	s.change(func() {
		if over := s.emulator.CursorPosition().Y + 1 - rows; over > 0 && !s.emulator.IsAltScreen() {
			_, _ = s.emulator.WriteString(ansi.ScrollUp(over))
		}
		s.emulator.Resize(columns, rows)
	})
}

func (s *Screen) change(work func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer func() { _ = recover() }() // no drawing is worth a crash of tend
	s.version++
	work()
}

// Version rises with each output.
func (s *Screen) Version() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.version
}

// View is what a screen shows at one moment.
type View struct {
	// Text has no spaces at the ends of its lines, and no blank lines at its end.
	Text          string
	Columns, Rows int
	// Row and Column are the cursor's, from 1.
	Row, Column int
}

// View returns what the screen shows.
func (s *Screen) View() View {
	s.mu.Lock()
	defer s.mu.Unlock()
	cursor := s.emulator.CursorPosition()
	return View{strings.TrimRight(s.emulator.String(), " \n"), s.emulator.Width(), s.emulator.Height(), cursor.Y + 1, cursor.X + 1}
}

// Matches also tries the lines with a final space, which a prompt has and a screen cannot show.
func (v View) Matches(pattern *regexp.Regexp) bool {
	return pattern.MatchString(v.Text) || pattern.MatchString(strings.ReplaceAll(v.Text, "\n", " \n")+" ")
}
