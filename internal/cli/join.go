package cli

import (
	"cmp"
	"os/user"

	"github.com/spf13/cobra"

	"tend/internal/app"
	"tend/internal/files/workspace"
	"tend/internal/ui/headless"
	"tend/internal/ui/share"
)

func (in *invocation) joinCommand() *cobra.Command {
	var name string
	command := &cobra.Command{
		Use: "join [ID or SOCKET]", Short: "Watch a conversation that /share has opened and, if its host allows, send messages", Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			ctx, stop := headless.Interruptible(command.Context())
			defer stop()
			path, err := share.Find(ctx, app.ShareFolder(), append(args, "")[0], workspace.Physical(in.cwd))
			if err != nil {
				return err
			}
			guest, err := share.Dial(ctx, path)
			if err != nil {
				return err
			}
			if account, err := user.Current(); err == nil {
				name = cmp.Or(name, account.Username)
			}
			err = guest.Watch(ctx, name, share.Terminal{In: in.streams.In, Out: in.streams.Out, Err: in.streams.Err, Typing: in.streams.InTerminal, JSON: in.json})
			if ctx.Err() != nil {
				in.status = headless.ExitInterrupted // the usual way to leave needs no message
				return nil
			}
			return err
		},
	}
	command.Flags().StringVar(&name, "name", "", "what the others call you (default: your account's name)")
	return command
}
