package headless

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"strings"

	"tend/internal/agent"
	"tend/internal/base/fault"
	"tend/internal/executor/event"
	"tend/internal/model"
)

// conversation is the plain, line-by-line one.
type conversation struct {
	agent   *agent.Agent
	printer *Printer
	guests  Guests
	// images wait for the person's first message.
	images []model.Image
}

// Converse holds a line-by-line conversation and returns the exit status. first,
// if it has text, is sent without waiting. Where the lines come from a pipe, the
// status is that of the last turn that failed, since nobody saw it fail.
func Converse(ctx context.Context, a *agent.Agent, printer *Printer, prompter *Prompter, guests Guests, first agent.Message) int {
	c := &conversation{agent: a, printer: printer, guests: guests, images: first.Images}
	prompter.talking = true
	printer.Say("tend, with %s, in %s. /help lists the commands.", a.Info.Model, a.Executor.Workspace.Root)
	status := ExitDone
	for message := first; ctx.Err() == nil; message = (agent.Message{}) {
		// An interrupt ends only what is running now.
		step, stop := signal.NotifyContext(ctx, os.Interrupt)
		var err error
		if message.Text == "" {
			if printer.InTerminal {
				_, _ = io.WriteString(printer.Err, "\n> ")
			}
			message, err = guests.next(step, prompter)
		}
		line := strings.TrimSpace(message.Text)
		quit := message.Guest == "" && (line == "/quit" || line == "/exit")
		if err == nil && !quit {
			if ended := c.respond(step, message); ended != ExitDone && !printer.InTerminal {
				status = ended
			}
		}
		stop()
		if quit || errors.Is(err, io.EOF) || status == ExitInterrupted {
			return status
		} else if err != nil {
			break
		}
	}
	printer.Say("")
	return ExitInterrupted
}

// respond acts on one line, and returns how that went as an exit status.
func (c *conversation) respond(ctx context.Context, message agent.Message) int {
	line := strings.TrimSpace(message.Text)
	name, argument, _ := strings.Cut(line, " ")
	argument = strings.TrimSpace(argument)
	switch {
	case message.Guest != "":
		return c.turn(ctx, message)
	case line == "":
		return ExitDone
	case name == "/plan":
		c.togglePlan(argument != "")
		if argument == "" {
			return ExitDone
		}
		return c.turn(ctx, agent.Message{Text: argument})
	}
	switch known, err := c.command(ctx, name, argument); {
	case err != nil:
		c.printer.Say("%s", fault.From(err).Text())
		return ExitFor(fault.From(err))
	case known:
	case strings.HasPrefix(line, "/") && !strings.ContainsAny(line[1:], "/ ."):
		c.printer.Say("There is no command %s. /help lists them.", line)
	default:
		return c.turn(ctx, message)
	}
	return ExitDone
}

// turn runs a turn in front of the guests.
func (c *conversation) turn(ctx context.Context, message agent.Message) int {
	if message.Guest == "" {
		message.Images, c.images = c.images, nil
		message.FromStdin = !c.printer.InTerminal
	}
	c.guests.Tell(event.UserMessage{Text: message.Text, Guest: message.Guest})
	outcome := c.agent.Turn(ctx, message)
	c.guests.TurnEnded(outcome)
	return Conclude(c.agent, c.printer, outcome)
}
