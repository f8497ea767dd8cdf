package cli

import (
	"context"

	"github.com/spf13/cobra"

	"tend/internal/app"
	"tend/internal/ui/headless"
)

// withClientCommands adds the commands for the servers that tend itself uses.
func (in *invocation) withClientCommands(mcp *cobra.Command) *cobra.Command {
	command := func(use, summary string, count int, work func(context.Context, *app.Project, []string) error) *cobra.Command {
		return &cobra.Command{Use: use, Short: summary, Args: cobra.ExactArgs(count), RunE: func(command *cobra.Command, args []string) error {
			ctx, stop := headless.Interruptible(command.Context())
			defer stop()
			return in.withProject(ctx, opening{}, func(p *app.Project) error { return work(ctx, p, args) })
		}}
	}
	mcp.AddCommand(
		command("list", "Try each MCP server that tend is configured to use", 0, in.listServers),
		command("login SERVER", "Sign in to an MCP server, in a browser", 1, in.logIn),
		command("logout SERVER", "Forget the login to an MCP server", 1, in.logOut),
	)
	return mcp
}

func (in *invocation) listServers(ctx context.Context, p *app.Project, _ []string) error {
	checks, err := p.CheckServers(ctx)
	if err != nil {
		return err
	}
	in.status = headless.ReportChecks(in.streams, checks)
	return nil
}

func (in *invocation) logIn(ctx context.Context, p *app.Project, args []string) error {
	server, err := p.Server(args[0])
	if err != nil {
		return err
	}
	asked, err := server.Login(ctx, func(page string) {
		in.streams.Say("To sign in, open this page in a browser on this machine:\n\n%s\n\nWaiting; Ctrl+C gives up.", page)
	})
	if err == nil && asked {
		in.streams.Say("Signed in to %s.", server)
	} else if err == nil {
		in.streams.Say("Nothing to do: %s asks for no login.", server)
	}
	return err
}

func (in *invocation) logOut(_ context.Context, p *app.Project, args []string) error {
	server, err := p.Server(args[0])
	if err != nil {
		return err
	}
	found, err := server.Logout()
	if found {
		in.streams.Say("The login to %s is forgotten.", server)
	} else if err == nil {
		in.streams.Say("There was no login to %s.", server)
	}
	return err
}
