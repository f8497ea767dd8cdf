package cli

import (
	"github.com/spf13/cobra"

	"tend/internal/app"
	"tend/internal/tool"
	"tend/internal/ui/headless"
)

func (in *invocation) toolCommand() *cobra.Command {
	var dryRun bool
	command := &cobra.Command{
		Use:     "tool NAME [JSON or -]",
		Short:   "Make one tool call, without a model",
		Example: `  tend tool read '{"path": "main.go:1-40"}'`,
		Args:    cobra.RangeArgs(1, 2),
		RunE: func(command *cobra.Command, args []string) error {
			arguments, err := in.streams.Argument(command.Context(), append(args, "")[1])
			if err != nil {
				return err
			}
			ctx, stop := headless.Interruptible(command.Context())
			defer stop()
			return in.withProject(ctx, opening{dryRun: dryRun}, func(p *app.Project) error {
				in.status = headless.Call(ctx, p.Conversation(), in.streams, args[0], arguments)
				return nil
			})
		},
	}
	command.Flags().BoolVar(&dryRun, "dry-run", false, "print the preview and change nothing")
	return command
}

func (in *invocation) toolsCommand() *cobra.Command {
	return in.listing("tools", "List the tools that can run now", true, headless.ListTools)
}

func (in *invocation) capabilitiesCommand() *cobra.Command {
	return in.listing("capabilities", "Describe every tool, with its health", false, headless.ListCapabilities)
}

func (in *invocation) listing(name, summary string, onlyExecutable bool, list func(headless.Streams, []tool.Descriptor)) *cobra.Command {
	return &cobra.Command{
		Use: name, Short: summary, Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return in.withProject(command.Context(), opening{}, func(p *app.Project) error {
				ctx, stop := headless.Interruptible(command.Context())
				defer stop()
				toolset, err := p.DiscoverTools(ctx, onlyExecutable)
				if err != nil {
					return err
				}
				list(in.streams, toolset.Descriptors())
				return nil
			})
		},
	}
}
