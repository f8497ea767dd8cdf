package cli

import (
	"context"
	"errors"
	"os"

	"tend/internal/agent"
	"tend/internal/app"
	"tend/internal/ui/console"
	"tend/internal/ui/headless"
)

// hasScreen reports whether the console can be drawn. Pipes and dumb terminals get a plain conversation.
func (in *invocation) hasScreen() bool {
	return in.streams.InTerminal && in.streams.OutTerminal && !in.json && os.Getenv("TERM") != "dumb"
}

func (in *invocation) newConsole(first agent.Message) *console.Console {
	return console.New(console.Options{
		In: in.streams.In, Out: in.streams.Out, Version: version(), Home: in.home, First: first, Environment: app.ProgramEnvironment(),
	})
}

// ended turns the person's own ways of leaving into an exit status, as they need no message.
func (in *invocation) ended(err error) error {
	if errors.Is(err, context.Canceled) || errors.Is(err, app.ErrDismissed) {
		in.status = headless.ExitInterrupted
		return nil
	}
	return err
}
