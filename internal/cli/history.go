package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tend/internal/app"
	"tend/internal/journal"
	"tend/internal/ui/headless"
)

func (in *invocation) historyCommand() *cobra.Command {
	var all, diff, prune bool
	var options headless.HistoryOptions
	command := &cobra.Command{
		Use:   "history [ID]",
		Short: "Show what changed here, turn by turn; with an id, that turn's diffs",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if options.Limit < 1 {
				return usagef("--limit takes a number above 0.")
			}
			if prune {
				return in.prune(command.Context(), args, all)
			}
			options.Anywhere = all || len(args) > 0
			return in.withProject(command.Context(), opening{}, func(p *app.Project) error {
				turns, err := namedTurns(command.Context(), p, args, all)
				if err != nil {
					return err
				}
				if diff || len(args) > 0 {
					options.Showable = p.Showable
				}
				headless.ShowHistory(in.streams, turns, options)
				return nil
			})
		},
	}
	command.Flags().BoolVar(&all, "all", false, "show the turns of every project")
	command.Flags().BoolVar(&diff, "diff", false, "show each turn's diffs")
	command.Flags().BoolVar(&prune, "prune", false, "drop the named turn, or all of them, to free their space; they cannot be undone then")
	command.Flags().IntVarP(&options.Limit, "limit", "n", headless.DefaultTurns, "how many turns to show")
	return command
}

func (in *invocation) prune(ctx context.Context, args []string, all bool) error {
	id := strings.Join(args, "")
	switch {
	case in.plan:
		return usagef("--plan changes nothing, so it cannot go with --prune.")
	case len(args) > 0 && id == "":
		return usagef("the turn's id is empty. `tend history` lists them.")
	}
	return in.withProject(ctx, opening{}, func(p *app.Project) error {
		pruned, err := p.Prune(ctx, id, all)
		if err == nil {
			headless.ShowPruned(in.streams, pruned)
		}
		return err
	})
}

func namedTurns(ctx context.Context, p *app.Project, args []string, all bool) ([]*journal.Turn, error) {
	if len(args) == 0 {
		return p.Turns(ctx, all)
	}
	turn, err := p.FindTurn(ctx, args[0])
	return []*journal.Turn{turn}, err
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
			ctx, stop := headless.Interruptible(command.Context())
			defer stop()
			if len(args) > 0 {
				if args[0] == "" {
					return usagef("the turn's id is empty. `tend history` lists them.")
				}
				reverse.Turn = args[0]
			}
			if slices.Contains(reverse.Only, "") {
				return usagef("--only needs a path. `tend history` lists each turn's.")
			}
			reverse.DryRun = reverse.DryRun || in.plan
			return in.withProject(ctx, opening{dryRun: reverse.DryRun}, func(p *app.Project) error {
				reversed, err := p.Reverse(ctx, reverse)
				if err != nil {
					return err
				}
				headless.ShowReversed(in.streams, reversed)
				return nil
			})
		},
	}
	if action == journal.Undo {
		command.Flags().StringArrayVar(&reverse.Only, "only", nil, "take back only the changes to this `path`, or in this folder; repeats")
	}
	command.Flags().BoolVar(&reverse.Force, "force", false, "override later work that overlaps; what is replaced is saved")
	command.Flags().BoolVar(&reverse.DryRun, "dry-run", false, "only show what would be done")
	return command
}
