// Package console is the interactive front end. Finished output goes once into
// the terminal's own scrollback, and only a small live area is redrawn, so
// nothing costs more in a long conversation than in a short one.
//
// A [Console] is the side that other goroutines use. All that they say passes,
// in order, through one mailbox to the screen, which alone holds state and never
// waits: turns, commands and searches run beside it.
package console

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"syscall"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"tend/internal/agent"
	"tend/internal/app"
	"tend/internal/base/text"
	"tend/internal/executor"
	"tend/internal/executor/event"
	"tend/internal/model"
	"tend/internal/process/proc"
	"tend/internal/ui/console/look"
	"tend/internal/ui/console/show"
	"tend/internal/ui/share"
)

// Options set a console up.
type Options struct {
	In  io.Reader
	Out io.Writer
	// Version is tend's, and Home what ~ stands for.
	Version, Home string
	// First is sent without waiting if it has text. Otherwise its images wait in the draft.
	First agent.Message
	// Environment is that of the person's editor and of the clipboard's reader.
	Environment proc.Environment
}

// Console is one terminal's conversation. Its methods are safe for concurrent use.
type Console struct {
	Options
	project *app.Project
	// root is the project's, and historyFile keeps the messages that the arrow keys bring back.
	root, historyFile string
	// loadImage reads an image that the person named.
	loadImage func(path string) (model.Image, error)
	// started is set once the project has a conversation with a model.
	started atomic.Bool
	// lastWidth lets long output be laid out beside the screen.
	lastWidth atomic.Int32
	// working counts the goroutines that must end before the project is closed.
	working sync.WaitGroup

	mu   sync.Mutex
	mail []any
	// arrived holds a token while there is mail.
	arrived chan struct{}
}

// New returns a console that has not touched the terminal yet.
func New(options Options) *Console {
	c := &Console{Options: options, arrived: make(chan struct{}, 1)}
	c.lastWidth.Store(usualWidth)
	return c
}

// Converse holds the project's conversation: the stored one with that id, or a new one.
func (c *Console) Converse(ctx context.Context, project *app.Project, id string) error {
	c.open(project)
	sharing := share.Attach(project, c.frontEnd(), c.inject)
	defer sharing.Close()
	return c.run(ctx, func(ctx context.Context) (*app.Conversation, error) { return project.Start(ctx, id) })
}

// SetUp asks for a provider, a key and a model, and then ends.
func (c *Console) SetUp(ctx context.Context, project *app.Project) error {
	c.open(project)
	project.Attach(c.frontEnd())
	return c.run(ctx, func(ctx context.Context) (*app.Conversation, error) { return nil, project.SetUp(ctx) })
}

func (c *Console) open(project *app.Project) {
	c.project = project
	c.root = project.Workspace.Root
	c.historyFile = project.MessagesFile()
	c.loadImage = project.LoadImage
}

func (c *Console) frontEnd() app.FrontEnd {
	return app.FrontEnd{
		FrontEnd: executor.FrontEnd{Emit: c.Emit, Approver: c.Approve, Inquirer: c.Inquire, AsksBetweenTurns: true},
		Name:     "tend", Progress: c.Progress(), Redraws: true, Confirm: c.Confirm, Dialog: c, Reviewer: c,
	}
}

// run shows the console until the person leaves. start runs behind the first
// frame and may ask questions. If it returns no conversation, the console ends there.
// After a signal the error is [context.Canceled].
func (c *Console) run(ctx context.Context, start func(context.Context) (*app.Conversation, error)) error {
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGQUIT)
	ctx, cancel := context.WithCancel(ctx)
	s := newScreen(ctx, c, start)
	s.theme.Profile = colorprofile.Detect(c.Out, os.Environ())
	_, err := tea.NewProgram(s, tea.WithInput(c.In), tea.WithOutput(c.Out), tea.WithColorProfile(s.theme.Profile), tea.WithFilter(s.filter)).Run()
	if ctx.Err() != nil {
		err = ctx.Err() // a terminal that has hung up fails in many ways
	}
	if s.attention.news != "" {
		_, _ = io.WriteString(c.Out, restoreTitle)
	}
	cancel()
	stop()
	c.working.Wait()
	if s.failure != nil {
		return s.failure
	}
	return err
}

// conversation returns the present one, or nil before the start has ended.
func (c *Console) conversation() *app.Conversation {
	if !c.started.Load() {
		return nil
	}
	return c.project.Conversation()
}

// Emit implements [event.Sink].
func (c *Console) Emit(e event.Event) {
	c.post(e)
}

// inject sends a guest's message. It is never a command, and an @ in it means nothing.
func (c *Console) inject(guest, message string) {
	c.post(func(s *screen) { s.send(outgoing{draft: literal(message), guest: guest}) })
}

// post never waits, not even while the person's editor has the terminal. Only
// the end of a command's output is shown, so a flood of it is cut here.
func (c *Console) post(letter any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if output, ok := letter.(event.Output); ok && len(c.mail) > 0 {
		if before, ok := c.mail[len(c.mail)-1].(event.Output); ok && before.CallID == output.CallID {
			output.Text = text.Tail(before.Text+text.Tail(output.Text, keptOutput), keptOutput)
			letter = output
			c.mail = c.mail[:len(c.mail)-1]
		}
	}
	c.mail = append(c.mail, letter)
	select {
	case c.arrived <- struct{}{}:
	default:
	}
}

// delivery is the mail that has gathered.
type delivery []any

func (c *Console) collect(ended <-chan struct{}) tea.Msg {
	select {
	case <-c.arrived:
	case <-ended:
		return signalled{}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	mail := c.mail
	c.mail = nil
	return delivery(mail)
}

// beside runs work in a goroutine. A panic there is raised again on the screen, which restores the terminal.
func (c *Console) beside(work func()) {
	c.working.Go(func() {
		defer func() {
			if cause := recover(); cause != nil {
				report := fmt.Sprintf("%v\n\n%s", cause, debug.Stack())
				c.post(func(*screen) { panic(report) })
			}
		}()
		work()
	})
}

func (c *Console) columns() int { return int(c.lastWidth.Load()) }

// print adds a block to the transcript.
func (c *Console) print(lines []look.Line) {
	c.post(func(s *screen) { s.out.add(block, lines) })
}

// Say prints plain text.
func (c *Console) Say(message string) { c.print(show.Remark(message, c.columns())) }
