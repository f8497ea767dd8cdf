package headless

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"strings"

	"tend/internal/agent"
	"tend/internal/fault"
	"tend/internal/journal"
)

const plainHelp = `Type a message and press Enter. Ctrl+C stops a turn; /quit or Ctrl+D leaves.
/undo takes back the last turn that changed files, /redo puts it back, /history lists them.
/plan switches read-only mode on or off. /tools lists the tools.
/share lets other terminals watch, /share send lets them send messages too, /share off ends it.`

// Converse holds a line-by-line conversation and returns the exit status. first,
// if it has text, is sent without waiting. Where the lines come from a pipe, the
// status is that of the last turn that failed, since nobody saw it fail.
func Converse(ctx context.Context, a *agent.Agent, printer *Printer, prompter *Prompter, guests Guests, first agent.Message) int {
	prompter.Talking = true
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
			images := message.Images
			message, err = guests.next(step, prompter)
			message.Images = images
		}
		line := strings.TrimSpace(message.Text)
		quit := message.Guest == "" && (line == "/quit" || line == "/exit")
		if err == nil && !quit {
			if ended := respond(step, a, printer, guests, message); ended != ExitDone && !printer.InTerminal {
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
func respond(ctx context.Context, a *agent.Agent, printer *Printer, guests Guests, message agent.Message) int {
	if message.Guest != "" {
		return guests.turn(ctx, a, printer, message)
	}
	var err error
	switch line := strings.TrimSpace(message.Text); line {
	case "":
	case "/help":
		printer.Say(plainHelp + "\n" + sessionHelp)
	case "/tools":
		ListCapabilities(printer.Streams, a.Executor.Shelf)
	case "/history":
		err = ShowHistory(printer.Streams, []*journal.Journal{a.Executor.Journal}, HistoryOptions{Limit: DefaultTurns})
	case "/undo", "/redo":
		var flipped journal.Flipped
		if flipped, err = a.Flip(ctx, journal.Action(line[1:])); err == nil {
			ShowFlipped(printer.Streams, a.Executor.Journal, flipped)
		}
	case "/plan":
		mode := a.Executor.Policy.Mode()
		mode.Plan = !mode.Plan
		a.Executor.Policy.SetMode(mode)
		printer.Say("Plan mode is %s.", map[bool]string{true: "on", false: "off"}[mode.Plan])
	default:
		var known bool
		if known, err = sessionCommand(ctx, a, printer, line); known {
			break
		}
		if known, err = guests.share(ctx, printer, line); known {
			break
		}
		if strings.HasPrefix(line, "/") && !strings.ContainsAny(line[1:], "/ .") {
			printer.Say("There is no command %s. /help lists them.", line)
		} else {
			return guests.turn(ctx, a, printer, message)
		}
	}
	if err != nil {
		printer.Say("%s", fault.From(err).Text())
		return ExitFor(fault.From(err))
	}
	return ExitDone
}
