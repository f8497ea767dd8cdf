package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"tend/internal/base/text"
	"tend/internal/client/mcpclient"
	"tend/internal/config"
	"tend/internal/tool/integration"
	"tend/internal/ui/console"
	"tend/internal/ui/headless"
)

// withClientCommands adds the commands for the servers that tend itself uses.
func (in *invocation) withClientCommands(mcp *cobra.Command) *cobra.Command {
	command := func(use, summary string, count int, work func(context.Context, *project, []string) error) *cobra.Command {
		return &cobra.Command{Use: use, Short: summary, Args: cobra.ExactArgs(count), RunE: func(command *cobra.Command, args []string) error {
			ctx, stop := interruptible(command.Context())
			defer stop()
			return in.withProject(ctx, opening{}, func(p *project) error { return work(ctx, p, args) })
		}}
	}
	mcp.AddCommand(
		command("list", "Try each MCP server that tend is configured to use", 0, listServers),
		command("login SERVER", "Sign in to an MCP server, in a browser", 1, logIn),
		command("logout SERVER", "Forget the login to an MCP server", 1, logOut),
	)
	return mcp
}

func listServers(ctx context.Context, p *project, _ []string) error {
	if checks := p.checkServers(ctx); ctx.Err() == nil {
		p.in.status = headless.ReportChecks(p.in.streams, checks)
	}
	return ctx.Err()
}

func (p *project) checkServers(ctx context.Context) []headless.Check {
	if len(p.servers) == 0 {
		return []headless.Check{headless.Passed("servers", "none; yours would go into %s", p.sources[len(p.sources)-1].Path(config.ServersFile))}
	}
	checks := make([]headless.Check, len(p.servers))
	mcpclient.Each(p.servers, func(server *mcpclient.Server) {
		check, name := &checks[slices.Index(p.servers, server)], text.VisibleLine(server.Config.Name)
		tools, err := server.Tools(ctx)
		if err != nil {
			*check = headless.Failed(name, err)
		} else if prompts, err := server.Prompts(ctx); err != nil {
			*check = headless.Limited(name, "%s, but no prompts: %v", text.Count(len(tools), "tool"), err)
		} else {
			*check = headless.Passed(name, "%s and %s, by %s", text.Count(len(tools), "tool"), text.Count(len(prompts), "prompt"), server.Config.Type)
		}
	})
	return checks
}

func logIn(ctx context.Context, p *project, args []string) error {
	server, err := integration.FindServer(p.servers, args[0])
	if err != nil {
		return err
	}
	asked, err := server.Login(ctx, func(page string) {
		p.in.streams.Say("To sign in, open this page in a browser on this machine:\n\n%s\n\nWaiting; Ctrl+C gives up.", page)
	})
	if err == nil && asked {
		p.in.streams.Say("Signed in to %s.", server)
	} else if err == nil {
		p.in.streams.Say("Nothing to do: %s asks for no login.", server)
	}
	return err
}

func logOut(_ context.Context, p *project, args []string) error {
	server, err := integration.FindServer(p.servers, args[0])
	if err != nil {
		return err
	}
	found, err := server.Logout()
	if found {
		p.in.streams.Say("The login to %s is forgotten.", server)
	} else if err == nil {
		p.in.streams.Say("There was no login to %s.", server)
	}
	return err
}

// promptCommands returns a slash command for each prompt. A server that is slow to start goes on starting, and joins a later list.
func (p *project) promptCommands(ctx context.Context) []console.Command {
	const patience = 5 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	lists := make([][]console.Command, len(p.servers))
	mcpclient.Each(p.servers, func(server *mcpclient.Server) {
		list := &lists[slices.Index(p.servers, server)]
		prompts, err := server.Prompts(ctx)
		if errors.Is(err, context.DeadlineExceeded) {
			p.notify(fmt.Sprintf("The prompts of %s are not there yet, as it is slow to answer.", server))
		}
		for _, prompt := range prompts {
			name := integration.MemberName(server, prompt.Name, func(name string) bool {
				return slices.ContainsFunc(*list, func(c console.Command) bool { return c.Name == name })
			})
			*list = append(*list, console.Command{
				Name: name, Usage: prompt.Usage(), Summary: text.VisibleLine(prompt.Description),
				Run: func(ctx context.Context, typed string) (console.Reply, error) {
					output, err := server.Render(ctx, prompt, typed)
					return console.Reply{Send: output.Text}, err
				},
			})
		}
	})
	return slices.Concat(lists...)
}
