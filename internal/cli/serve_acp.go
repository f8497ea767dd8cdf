package cli

import (
	"github.com/spf13/cobra"

	"tend/internal/ui/acp"
	"tend/internal/ui/headless"
)

func (in *invocation) acpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "acp",
		Short: "Let an editor drive the agent, over ACP on stdio",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if in.latest || in.set.Changed("resume") || len(in.images) > 0 {
				return usagef("under acp, the editor chooses conversations and attaches images. Leave out --continue, --resume and --image.")
			}
			in.giveStdioToProtocol("an editor; docs/editors.md has the set-up")
			ctx, stop := headless.Interruptible(command.Context())
			defer stop()
			acp.Serve(ctx, in.options(true), in.streams.In, in.streams.Out, in.streams.Err)
			return nil
		},
	}
}
