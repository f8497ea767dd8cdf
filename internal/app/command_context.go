package app

import (
	"context"
	"fmt"
	"strings"

	"tend/internal/agent"
)

func contextCommand() Command {
	return Command{Name: "context", Summary: "show where the tokens go", Anytime: true, Run: showContext}
}

// Context is the reply to /context.
type Context struct {
	agent.Context
	// Loaded has a line for each file that was loaded or left out.
	Loaded []string
}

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
	if share := c.CacheShare(); share != "" {
		out.WriteString("\n" + share)
	}
	for _, line := range c.Loaded {
		out.WriteString("\n" + line)
	}
	return out.String()
}

func showContext(_ context.Context, c *Conversation, _ string) (Reply, error) {
	reply := Context{Context: c.Context()}
	for _, check := range c.project.inventory() {
		reply.Loaded = append(reply.Loaded, check.Name+": "+check.Detail)
	}
	return reply, nil
}
