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
/plan switches read-only mode on or off. /tools lists the tools.`

// Converse holds a line-by-line conversation and returns the exit status. first,
// if it has text, is sent without waiting.
func Converse(ctx context.Context, a *agent.Agent, printer *Printer, prompter *Prompter, first agent.Message) int {
	prompter.Talking = true
	printer.Say("tend, with %s, in %s. /help lists the commands.", a.Info.Model, a.Executor.Workspace.Root)
	for message := first; ctx.Err() == nil; message = (agent.Message{}) {
		// An interrupt ends only what is running now.
		step, stop := signal.NotifyContext(ctx, os.Interrupt)
		var err error
		if message.Text == "" {
			if printer.InTerminal {
				_, _ = io.WriteString(printer.Err, "\n> ")
			}
			message.Text, err = prompter.Message(step)
		}
		quit := err == nil && !respond(step, a, printer, message)
		stop()
		if quit || errors.Is(err, io.EOF) {
			return ExitDone
		} else if err != nil {
			break
		}
	}
	printer.Say("")
	return ExitInterrupted
}

// respond acts on one line, and reports whether the conversation goes on.
func respond(ctx context.Context, a *agent.Agent, printer *Printer, message agent.Message) bool {
	var err error
	switch line := strings.TrimSpace(message.Text); line {
	case "":
	case "/quit", "/exit":
		return false
	case "/help":
		printer.Say(plainHelp)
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
		if strings.HasPrefix(line, "/") && !strings.ContainsAny(line[1:], "/ .") {
			printer.Say("There is no command %s. /help lists them.", line)
		} else {
			Report(printer, a.Session, a.Turn(ctx, message))
		}
	}
	if err != nil {
		printer.Say("%s", fault.From(err).Text())
	}
	return true
}
