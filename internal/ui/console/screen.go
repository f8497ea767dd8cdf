package console

import (
	"cmp"
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"tend/internal/app"
	"tend/internal/executor/event"
	"tend/internal/ui/console/complete"
	"tend/internal/ui/console/editor"
	"tend/internal/ui/console/look"
)

const (
	usualWidth  = 80
	usualHeight = 24
	narrowest   = 16
	spinEvery   = 100 * time.Millisecond
)

// screen is the Bubble Tea model.
type screen struct {
	*Console
	ctx   context.Context
	start func(context.Context) (*app.Conversation, error)
	theme look.Theme
	// width leaves the last column free, in which terminals wrap differently.
	width, height int
	// liveRows is the height of the last view.
	liveRows int
	// next are the commands that this update returns.
	next []tea.Cmd

	out      transcript
	activity activity
	status   status
	input    input
	burst    burst
	popup    popup
	dialogs  []*openDialog
	// offer is the dialogue that offers to carry out a plan.
	offer *openDialog
	pager *pager
	paths complete.Index

	attention  attention
	background background

	job *job
	// steered are the messages in the running turn's inbox. waiting go out when the job has ended.
	steered, waiting []outgoing
	spinning         bool

	leaving bool
	failure error
}

type (
	signalled struct{}
	spin      struct{}
	// printPiece becomes Bubble Tea's own message in filter, and piecePrinted follows it.
	printPiece   struct{}
	piecePrinted struct{}
	// redraw only marks a moment at which the view changes.
	redraw struct{}
)

func newScreen(ctx context.Context, c *Console, start func(context.Context) (*app.Conversation, error)) *screen {
	s := &screen{Console: c, ctx: ctx, start: start, width: usualWidth, height: usualHeight}
	s.paths.Root = c.root
	s.paths.Home = c.Home
	s.attention.present()
	if c.project != nil {
		s.attention.enabled = c.project.Notifies()
		s.background = background{jobs: &c.project.Runner.Jobs, ended: map[int]bool{}}
	}
	// Keys can arrive before the window's size, and must wait for the agent too.
	s.job = &job{began: time.Now(), cancel: func() {}}
	return s
}

func (s *screen) Init() tea.Cmd {
	return tea.Batch(tea.RequestBackgroundColor, func() tea.Msg {
		earlier, _ := editor.HistoryFile(s.historyFile).Load() // the arrow keys can do without
		return func(s *screen) { s.input.history.Prepend(earlier) }
	})
}

func (s *screen) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	s.handle(msg)
	s.withdrawOffer()
	s.presentDialog()
	s.callBack()
	if s.job != nil && !s.spinning && !s.dialogShown() {
		s.spinning = true
		s.after(spinEvery, spin{})
	}
	switch {
	case s.out.printing || s.pager != nil:
	case len(s.out.pending) > 0:
		s.out.printing = true
		s.do(tea.Sequence(message(printPiece{}), message(piecePrinted{})))
	case s.leaving:
		s.do(tea.Quit)
	}
	next := s.next
	s.next = nil
	return s, tea.Batch(next...)
}

func (s *screen) handle(msg any) {
	switch msg := msg.(type) {
	case delivery:
		for _, letter := range msg {
			s.handle(letter)
		}
		s.listen()
	case func(*screen):
		msg(s)
	case event.Event:
		s.happened(msg)
	case tea.KeyPressMsg:
		s.attention.present()
		s.press(msg)
	case tea.PasteMsg:
		s.paste(msg.Content)
	case tea.FocusMsg:
		s.attention.focus(true)
	case tea.BlurMsg:
		s.attention.focus(false)
	case tea.WindowSizeMsg:
		s.resize(msg.Width, msg.Height)
	case tea.BackgroundColorMsg:
		s.theme.Background = look.Light
		if msg.IsDark() {
			s.theme.Background = look.Dark
		}
	case tea.ColorProfileMsg:
		s.theme.Profile = msg.Profile
	case spin:
		s.spinning = false
	case piecePrinted:
		s.out.printing = false
	case signalled:
		s.out.pending = nil
		s.failure = cmp.Or(s.failure, context.Canceled)
		s.leave()
	}
}

// resize begins the work the first time, as nothing can be laid out before.
func (s *screen) resize(width, height int) {
	s.width = max(width-1, narrowest)
	s.height = height
	s.lastWidth.Store(int32(s.width))
	if start := s.start; start != nil {
		s.start = nil
		s.listen()
		s.begin(start)
	}
}

// filter cuts each piece of the transcript at the last moment: with the live
// area, it must fit the window, or Bubble Tea leaves blank lines behind. It
// also gathers keys, so that those of a paste are not drawn one by one.
func (s *screen) filter(_ tea.Model, msg tea.Msg) tea.Msg {
	switch msg.(type) {
	case printPiece:
		if s.pager != nil || len(s.out.pending) == 0 {
			return nil
		}
		// An empty piece would not be printed.
		return tea.Println(cmp.Or(s.theme.Paint(s.out.take(s.height-s.liveRows-1)...), " "))()
	case tea.KeyPressMsg, tea.PasteMsg:
		return s.gather(msg)
	case tea.InterruptMsg, tea.QuitMsg:
		if !s.leaving {
			return signalled{}
		}
	}
	return msg
}

func (s *screen) listen() { s.do(func() tea.Msg { return s.collect(s.ctx.Done()) }) }

func (s *screen) do(command tea.Cmd) { s.next = append(s.next, command) }

func (s *screen) after(wait time.Duration, msg tea.Msg) {
	s.do(tea.Tick(wait, func(time.Time) tea.Msg { return msg }))
}

func message(msg tea.Msg) tea.Cmd { return func() tea.Msg { return msg } }

// leave ends the console once the transcript is printed.
func (s *screen) leave() {
	if s.leaving {
		return
	}
	s.stop()
	s.endAnswer()
	s.leaving = true
	s.pager = nil
	if s.status.talked {
		s.out.add(block, look.Paragraph(nil, s.width, look.Join(look.Accent.Of("tend -c"), look.Faint.Of(" goes on with this conversation."))))
	}
}
