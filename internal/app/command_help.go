package app

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

func helpCommand() Command {
	return Command{Name: "help", Summary: "list the commands and keys", Anytime: true, Run: help}
}

// Help is the reply to /help. A front end adds its own keys.
type Help []Command

func (h Help) String() string {
	var out strings.Builder
	for _, command := range h {
		fmt.Fprintf(&out, "%-24s %s\n", "/"+command.Name+" "+command.Usage, command.Summary)
	}
	return out.String()
}

func help(ctx context.Context, c *Conversation, _ string) (Reply, error) {
	return Help(slices.Concat(c.project.Commands(), c.project.DiscoverCommands(ctx))), nil
}
