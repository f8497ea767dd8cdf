package app

import (
	"context"
	"fmt"
	"strings"

	"tend/internal/agent"
)

var contextCommand = Command{Name: "context", Summary: "show where the tokens go", Anytime: true, Run: showContext}

// Context is the reply to /context.
type Context struct{ agent.Context }

func (c Context) String() string {
	var out strings.Builder
	for _, part := range c.Parts {
		fmt.Fprintf(&out, "%8d  %s\n", part.Tokens, part.Name)
	}
	if c.Window == 0 {
		fmt.Fprintf(&out, "%8d  tokens, about; the window is not known (--context-window sets it)", c.Used)
	} else {
		fmt.Fprintf(&out, "%8d  tokens, about: %d%% of the window of %d", c.Used, 100*c.Used/c.Window, c.Window)
	}
	return out.String()
}

func showContext(_ context.Context, c *Conversation, _ string) (Reply, error) {
	return Context{c.Context()}, nil
}
