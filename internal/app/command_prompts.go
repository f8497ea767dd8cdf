package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"tend/internal/base/text"
	"tend/internal/client/mcpclient"
	"tend/internal/tool/integration"
)

// promptCommands returns a slash command for each prompt. A server that is slow to start goes on starting, and joins a later list.
func (p *Project) promptCommands(ctx context.Context) []Command {
	const patience = 5 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	lists := make([][]Command, len(p.servers))
	mcpclient.Each(p.servers, func(server *mcpclient.Server) {
		list := &lists[slices.Index(p.servers, server)]
		prompts, err := server.Prompts(ctx)
		if errors.Is(err, context.DeadlineExceeded) {
			p.Notify(fmt.Sprintf("The prompts of %s are not there yet, as it is slow to answer.", server))
		}
		for _, prompt := range prompts {
			name := integration.MemberName(server, prompt.Name, func(name string) bool {
				return slices.ContainsFunc(*list, func(c Command) bool { return c.Name == name })
			})
			*list = append(*list, Command{
				Name: name, anyArgument: true, Usage: prompt.Usage(), Summary: text.VisibleLine(prompt.Description),
				Run: func(ctx context.Context, _ *Conversation, typed string) (Reply, error) {
					output, err := server.Render(ctx, prompt, typed)
					if err != nil || strings.TrimSpace(output.Text) == "" {
						return nil, err
					}
					return Prompt(output.Text), nil
				},
			})
		}
	})
	return slices.Concat(lists...)
}
