package cli

import (
	"github.com/spf13/cobra"

	"tend/internal/app"
	"tend/internal/store/session"
	"tend/internal/ui/headless"
)

func (in *invocation) sessionsCommand() *cobra.Command {
	command := in.listSessionsCommand("sessions", "List, show, export and delete conversations")
	command.AddCommand(
		in.listSessionsCommand("list", "List this project's conversations, the latest first"),
		in.printSessionCommand("show", "Print a conversation, by default the latest, with two lines for each call", false),
		in.printSessionCommand("export", "Print a conversation as Markdown, with every call and result in full", true),
		in.deleteSessionsCommand(),
	)
	return command
}

// withSessions runs a command that changes none of the project's files.
func (in *invocation) withSessions(work func(store *session.Store, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		return in.withProject(command.Context(), opening{}, func(p *app.Project) error { return work(p.Sessions(), args) })
	}
}

func (in *invocation) listSessionsCommand(name, summary string) *cobra.Command {
	var all bool
	command := &cobra.Command{
		Use: name, Short: summary, Args: cobra.NoArgs,
		RunE: in.withSessions(func(store *session.Store, _ []string) error {
			list := store.List
			if all {
				list = store.ListAll
			}
			infos, err := list()
			if err == nil {
				headless.ListSessions(in.streams, infos, all)
			}
			return err
		}),
	}
	command.Flags().BoolVar(&all, "all", false, "list the conversations of every project")
	return command
}

func (in *invocation) printSessionCommand(name, summary string, full bool) *cobra.Command {
	return &cobra.Command{
		Use: name + " [ID]", Short: summary, Args: cobra.MaximumNArgs(1),
		RunE: in.withSessions(func(store *session.Store, args []string) error {
			find := store.Find
			if len(args) == 0 {
				find = store.Latest
				args = []string{""}
			}
			info, err := find(args[0])
			if err != nil {
				return err
			}
			return headless.ShowSession(in.streams, info, full)
		}),
	}
}

func (in *invocation) deleteSessionsCommand() *cobra.Command {
	return &cobra.Command{
		Use: "delete ID...", Short: "Delete conversations for good; their file changes can still be undone", Args: cobra.MinimumNArgs(1),
		RunE: in.withSessions(func(store *session.Store, args []string) error {
			infos := make([]session.Info, len(args))
			for i, prefix := range args {
				var err error
				infos[i], err = store.Find(prefix)
				if err != nil {
					return err
				}
			}
			return headless.DeleteSessions(in.streams, infos)
		}),
	}
}
