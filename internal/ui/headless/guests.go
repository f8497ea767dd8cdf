package headless

import (
	"context"
	"slices"

	"tend/internal/agent"
	"tend/internal/executor/event"
)

// mostWaiting bounds the guests' messages that wait for a turn to end.
const mostWaiting = 32

// deliver queues a guest's message.
func (c *conversation) deliver(guest, message string) {
	select {
	case c.guests <- agent.Message{Text: message, Guest: guest}:
	default:
		c.project.Notify("A message from " + guest + " was not sent, as too many are waiting.")
	}
}

// next returns the person's next line, or a guest's message if that comes first.
func (c *conversation) next(ctx context.Context) (agent.Message, error) {
	prompter := c.prompter
	reading, stop := context.WithCancel(ctx)
	defer stop()
	typed := make(chan line, 1)
	go func() {
		text, err := prompter.Message(reading)
		typed <- line{text, err}
	}()
	select {
	case got := <-typed:
		return agent.Message{Text: got.text}, got.err
	case message := <-c.guests:
		stop()
		if got := <-typed; got.err == nil {
			prompter.early = slices.Insert(prompter.early, 0, got)
		}
		prompter.Say("%s", event.Labelled(message.Guest, message.Text))
		return message, nil
	}
}
