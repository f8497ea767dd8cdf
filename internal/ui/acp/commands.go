package acp

import (
	"context"
	"strings"
	"unicode"

	sdk "github.com/coder/acp-go-sdk"

	"tend/internal/base/fault"
	"tend/internal/executor/event"
	"tend/internal/files/change"
	"tend/internal/journal"
)

func availableCommands() sdk.SessionUpdate {
	focus := &sdk.AvailableCommandInput{Unstructured: &sdk.UnstructuredCommandInput{Hint: "what the summary must keep"}}
	return sdk.SessionUpdate{AvailableCommandsUpdate: &sdk.SessionAvailableCommandsUpdate{AvailableCommands: []sdk.AvailableCommand{
		{Name: "undo", Description: "Take back the latest turn that changed files"},
		{Name: "redo", Description: "Put back the turn that was undone last"},
		{Name: "compact", Description: "Replace the conversation by a summary", Input: focus},
	}}}
}

// runCommand reports whether the message was a slash command, and if so carries it out.
func (c *conversation) runCommand(ctx context.Context, message string) bool {
	var err error
	message = strings.TrimSpace(message) + " "
	end := strings.IndexFunc(message, unicode.IsSpace)
	switch name, rest := message[:end], strings.TrimSpace(message[end:]); {
	case name == "/compact":
		_, err = c.agent.Compact(ctx, rest)
	case name != "/undo" && name != "/redo":
		return false
	case rest != "":
		err = fault.New(fault.Invalid, "%s takes nothing after it. For another turn than the latest, run `tend %s ID` in a terminal.", name, name[1:])
	default:
		err = c.reverse(ctx, journal.Action(name[1:]))
	}
	if err != nil {
		c.emit(event.Notice{Text: fault.From(err).Text()})
	}
	return true
}

func (c *conversation) reverse(ctx context.Context, action journal.Action) error {
	reversed, err := c.agent.Reverse(ctx, action)
	if err == nil {
		lines := append([]string{reversed.Headline()}, reversed.Listing(c.agent.Executor.Journal)...)
		c.send(sdk.UpdateAgentMessageText(fenced("", strings.Join(lines, "\n")+"\n"+change.Preview{Notes: reversed.Notes}.Remarks())))
	}
	return err
}
