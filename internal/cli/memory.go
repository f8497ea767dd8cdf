package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"tend/internal/app"
	"tend/internal/store/memory"
	"tend/internal/ui/headless"
)

func (in *invocation) memoryCommand() *cobra.Command {
	var scope string
	withNotes := func(work func(*app.Project, memory.Scope, []string) error) func(*cobra.Command, []string) error {
		return func(command *cobra.Command, args []string) error {
			if command.Flags().Changed("scope") {
				if err := oneOf("--scope", scope, string(memory.Project), string(memory.User)); err != nil {
					return err
				}
			}
			return in.withProject(command.Context(), opening{}, func(p *app.Project) error { return work(p, memory.Scope(scope), args) })
		}
	}
	list := withNotes(in.listNotes)
	command := &cobra.Command{Use: "memory", Short: "List, search and delete the notes that the agent keeps", Args: cobra.NoArgs, RunE: list}
	command.PersistentFlags().StringVar(&scope, "scope", "", "only the notes of this project or of the user: project or user")
	command.AddCommand(
		&cobra.Command{Use: "list", Short: "List this project's notes and the user's, the latest first", Args: cobra.NoArgs, RunE: list},
		&cobra.Command{Use: "search WORD...", Short: "List the notes that have any of the words", Args: cobra.MinimumNArgs(1), RunE: list},
		&cobra.Command{Use: "delete NAME...", Short: "Delete notes for good", Args: cobra.MinimumNArgs(1), RunE: withNotes(in.deleteNotes)},
	)
	return command
}

func (in *invocation) listNotes(p *app.Project, scope memory.Scope, words []string) error {
	notes, err := p.Notes().Search(scope, strings.Join(words, " "))
	if err == nil {
		headless.ListNotes(in.streams, notes)
	}
	return err
}

func (in *invocation) deleteNotes(p *app.Project, scope memory.Scope, names []string) error {
	notes, err := p.DeleteNotes(scope, names)
	if err != nil {
		return err
	}
	headless.ShowDeletedNotes(in.streams, notes)
	return nil
}
