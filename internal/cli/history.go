package cli

import (
	"github.com/spf13/cobra"

	"tend/internal/executor/event"
	"tend/internal/journal"
	"tend/internal/ui/headless"
)

func (in *invocation) historyCommand() *cobra.Command {
	var all, diff bool
	var options headless.HistoryOptions
	command := &cobra.Command{
		Use:   "history [ID]",
		Short: "Show what changed here, turn by turn; with an id, that turn's diffs",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if options.Limit < 1 {
				return usagef("--limit takes a number above 0.")
			}
			return in.withProject(command.Context(), opening{}, func(p *project) (err error) {
				journals := []*journal.Journal{p.Journal}
				if len(args) > 0 {
					options.Turn, err = p.findTurn(command.Context(), args[0])
				} else if all {
					journals, err = p.allJournals(command.Context())
					options.Anywhere = true
				}
				if err != nil {
					return err
				}
				if diff || len(args) > 0 {
					options.Showable = func(abs string) bool { return !p.Workspace.IsPrivate(abs) }
				}
				return headless.ShowHistory(in.streams, journals, options)
			})
		},
	}
	command.Flags().BoolVar(&all, "all", false, "show the turns of every project")
	command.Flags().BoolVar(&diff, "diff", false, "show each turn's diffs")
	command.Flags().IntVarP(&options.Limit, "limit", "n", headless.DefaultTurns, "how many turns to show")
	return command
}

func (in *invocation) undoCommand() *cobra.Command {
	return in.reverseCommand(journal.Undo, "Take back the latest turn that changed files here, or the named one anywhere")
}

func (in *invocation) redoCommand() *cobra.Command {
	return in.reverseCommand(journal.Redo, "Put back the turn that was undone last, or the named one")
}

func (in *invocation) reverseCommand(action journal.Action, summary string) *cobra.Command {
	reverse := journal.Reverse{Action: action, By: "tend " + string(action)}
	command := &cobra.Command{
		Use: string(action) + " [ID]", Short: summary, Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			ctx, stop := interruptible(command.Context())
			defer stop()
			reverse.DryRun = reverse.DryRun || in.plan
			return in.withProject(ctx, opening{dryRun: reverse.DryRun}, func(p *project) error {
				history := p.Journal
				if len(args) > 0 {
					turn, err := p.findTurn(ctx, args[0])
					if err == nil {
						err = p.checkFolder(turn)
					}
					if err != nil {
						return err
					}
					history, reverse.Turn = turn.Journal, turn.ID
					defer history.Close()
					// The folder may be another than the turn's, and the undo may make it anew.
					p.follow(ctx, history.Root())
					defer p.follow(ctx, history.Root())
				}
				reverse.Progress = func(done, total int64) { p.Emit(event.Progress{Done: done, Total: total}) }
				reversed, err := history.Reverse(ctx, reverse)
				if err == nil {
					headless.ShowReversed(in.streams, history, reversed)
				}
				return err
			})
		},
	}
	command.Flags().BoolVar(&reverse.Force, "force", false, "override later work that overlaps; what is replaced is saved")
	command.Flags().BoolVar(&reverse.DryRun, "dry-run", false, "only show what would be done")
	return command
}
