package headless

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"strings"

	"tend/internal/agent"
	"tend/internal/app"
	"tend/internal/base/fault"
	"tend/internal/executor/policy"
	"tend/internal/model"
	"tend/internal/ui/share"
)

// conversation is the plain, line-by-line one.
type conversation struct {
	*Terminal
	project *app.Project
	guests  chan agent.Message
	// images wait for the person's first message.
	images []model.Image
	quit   bool
}

// Converse holds a line-by-line conversation, the stored one with that id or a
// new one, and returns the exit status. first, if it has text, is sent without waiting.
func (t *Terminal) Converse(ctx context.Context, project *app.Project, id string, first agent.Message) (int, error) {
	c := &conversation{Terminal: t, project: project, guests: make(chan agent.Message, mostWaiting), images: first.Images}
	sharing := share.Attach(project, t.FrontEnd("tend"), c.deliver)
	defer sharing.Close()
	connecting, stop := Interruptible(ctx)
	started, err := project.Start(connecting, id)
	stop()
	if err != nil {
		return ExitFailed, err
	}
	t.prompter.talking = true
	t.printer.Say("tend, with %s, in %s. /help lists the commands.", started.Info.Model, project.Workspace.Root)
	return c.loop(ctx, first), nil
}

// loop returns the exit status. Where the lines come from a pipe, that is the
// status of the last turn that failed, since nobody saw it fail.
func (c *conversation) loop(ctx context.Context, first agent.Message) int {
	status := ExitDone
	for message := first; ctx.Err() == nil; message = (agent.Message{}) {
		// An interrupt ends only what is running now.
		step, stop := signal.NotifyContext(ctx, os.Interrupt)
		var err error
		if message.Text == "" {
			if c.printer.InTerminal {
				_, _ = io.WriteString(c.printer.Err, "\n> ")
			}
			message, err = c.next(step)
		}
		if err == nil {
			ended := c.respond(step, message)
			if ended != ExitDone && !c.printer.InTerminal {
				status = ended
			}
		}
		stop()
		if c.quit || errors.Is(err, io.EOF) || status == ExitInterrupted {
			return status
		}
		if err != nil {
			break
		}
	}
	c.printer.Say("")
	return ExitInterrupted
}

// respond acts on one line, and returns how that went as an exit status.
func (c *conversation) respond(ctx context.Context, message agent.Message) int {
	if message.Guest != "" {
		return c.turn(ctx, message)
	}
	line := strings.TrimSpace(message.Text)
	if line == "" {
		return ExitDone
	}
	if script, ok := app.SplitTyped(message.Text); ok && c.mayRunTyped() {
		return c.runTyped(ctx, script)
	}
	name, argument, isCommand := app.SplitCommand(line)
	if !isCommand {
		return c.turn(ctx, message)
	}
	reply, err := c.project.RunCommand(ctx, name, argument)
	showReply(c.printer.Streams, reply)
	switch {
	case errors.Is(err, app.ErrNoCommand) && strings.ContainsAny(line, " ."):
		return c.turn(ctx, message)
	case errors.Is(err, app.ErrNoCommand):
		c.printer.Say("There is no command %s. /help lists them.", line)
		return ExitDone
	case err != nil:
		c.printer.Say("%s", fault.From(err).Text())
		return ExitFor(fault.From(err))
	}
	return c.follow(ctx, reply)
}

// mayRunTyped reports whether a line may be a shell command. Anyone may have written what comes from a pipe.
func (c *conversation) mayRunTyped() bool {
	mode := c.project.Conversation().Executor.Mode()
	return c.printer.InTerminal || mode.CanRun() && mode.Approve == policy.All
}

func (c *conversation) runTyped(ctx context.Context, script string) int {
	result := c.project.Conversation().RunTyped(ctx, script)
	c.printer.receipt()
	if !c.printer.JSON { // which has it as an event
		c.printer.PrintLine(result.Text)
	}
	if result.OK {
		return ExitDone
	}
	return ExitFor(result.Error)
}

// follow does what a reply leaves to the front end.
func (c *conversation) follow(ctx context.Context, reply app.Reply) int {
	switch reply := reply.(type) {
	case app.Quit:
		c.quit = true
	case app.Prompt:
		return c.turn(ctx, reply.Message())
	case app.ModeChanged:
		if reply.Task != "" {
			return c.turn(ctx, agent.Message{Text: reply.Task})
		}
	}
	return ExitDone
}

func (c *conversation) turn(ctx context.Context, message agent.Message) int {
	if message.Guest == "" {
		message.Images = c.images
		c.images = nil
		// A prompt's text is all literal, which is stricter still.
		message.FromStdin = !c.printer.InTerminal && message.Literal == nil
	}
	present := c.project.Conversation()
	return conclude(present, c.printer, present.Turn(ctx, message))
}
