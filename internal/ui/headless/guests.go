package headless

import (
	"context"
	"slices"

	"tend/internal/agent"
	"tend/internal/executor/event"
)

// Guests connects a plain conversation with those who may come to share it.
type Guests struct {
	// Share carries out /share.
	Share    func(ctx context.Context, argument string) (string, error)
	Messages <-chan agent.Message
	// Tell gets the message that opens a turn.
	Tell      event.Sink
	TurnEnded func(agent.Outcome)
}

// next returns the person's next line, or a guest's message if that comes first.
func (g Guests) next(ctx context.Context, prompter *Prompter) (agent.Message, error) {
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
	case message := <-g.Messages:
		stop()
		if got := <-typed; got.err == nil {
			prompter.early = slices.Insert(prompter.early, 0, got)
		}
		prompter.Say("%s", event.Labelled(message.Guest, message.Text))
		return message, nil
	}
}
