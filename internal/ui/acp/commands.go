package acp

import (
	"context"
	"errors"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"tend/internal/agent"
	"tend/internal/app"
	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/executor/event"
)

func availableCommands(commands []app.Command) sdk.SessionUpdate {
	available := make([]sdk.AvailableCommand, len(commands))
	for i, command := range commands {
		available[i] = sdk.AvailableCommand{Name: command.Name, Description: command.Summary}
		if command.Usage != "" {
			available[i].Input = &sdk.AvailableCommandInput{Unstructured: &sdk.UnstructuredCommandInput{Hint: command.Usage}}
		}
	}
	return sdk.SessionUpdate{AvailableCommandsUpdate: &sdk.SessionAvailableCommandsUpdate{AvailableCommands: available}}
}

// runCommand carries out a message that is a slash command. It returns what is left to send to the model, if anything.
func (c *conversation) runCommand(ctx context.Context, message agent.Message) (rest agent.Message, send bool) {
	name, argument, isCommand := app.SplitCommand(strings.TrimSpace(message.Text))
	if !isCommand {
		return message, true
	}
	reply, err := c.project.RunCommand(ctx, name, argument)
	if errors.Is(err, app.ErrNoCommand) {
		return message, true
	}
	c.showReply(reply)
	if err != nil {
		c.emit(event.Notice{Text: fault.From(err).Text()})
		return agent.Message{}, false
	}
	switch reply := reply.(type) {
	case app.Prompt:
		prompt := reply.Message()
		prompt.Images = message.Images
		prompt.Attached = message.Attached
		return prompt, true
	case app.ModeChanged:
		return onlyEnd(message, reply.Task), reply.Task != ""
	default:
		return agent.Message{}, false
	}
}

// onlyEnd cuts a message's text down to its last words. What was literal in them stays so.
func onlyEnd(message agent.Message, end string) agent.Message {
	cut := strings.LastIndex(message.Text, end)
	var literal []text.Span
	for _, span := range message.Literal {
		kept := text.Span{Start: max(span.Start-cut, 0), End: min(span.End-cut, len(end))}
		if kept.Start < kept.End {
			literal = append(literal, kept)
		}
	}
	message.Text = end
	message.Literal = literal
	return message
}

func (c *conversation) showReply(reply app.Reply) {
	switch reply := reply.(type) {
	case nil, app.Prompt:
	case app.Diff:
		c.send(sdk.UpdateAgentMessageText(fenced("diff", text.Valid(reply.String()))))
	case app.Help: // which has the servers' prompts too, as it may start them
		c.send(availableCommands(reply))
		c.send(sdk.UpdateAgentMessageText(fenced("", reply.String())))
	case app.ModeChanged:
		c.send(sdk.SessionUpdate{CurrentModeUpdate: &sdk.SessionCurrentModeUpdate{CurrentModeId: c.modes().CurrentModeId}})
		c.emit(event.Notice{Text: reply.String()})
	default:
		if said := reply.String(); said != "" {
			c.send(sdk.UpdateAgentMessageText(fenced("", said)))
		}
	}
}
