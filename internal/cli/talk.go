package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"tend/internal/agent"
	"tend/internal/headless"
	"tend/internal/policy"
)

func (in *invocation) talkCommand() *cobra.Command {
	var task string
	command := &cobra.Command{
		Use:   "tend",
		Short: "An AI agent for the terminal: you see exactly what will change, nothing else changes, and you can take it back",
		RunE: func(command *cobra.Command, _ []string) error {
			if command.Flags().Changed("task") && (!in.streams.InTerminal || !in.streams.OutTerminal) {
				return in.runTurn(command.Context(), task)
			}
			return in.withProject(command.Context(), opening{gatesOpen: true, turns: true}, func(p *project) error {
				images, err := p.attachments()
				if err != nil {
					return err
				}
				first := agent.Message{Text: task, Images: images}
				if in.hasScreen() {
					return p.runConsole(command.Context(), first)
				}
				connecting, stop := interruptible(command.Context())
				a, err := p.startAgent(connecting, "tend")
				if stop(); err == nil {
					in.status = headless.Converse(command.Context(), a, p.printer, p.prompter, p.sharePlainly(a), first)
				}
				return err
			})
		},
	}
	command.Flags().StringVar(&task, "task", "", "the first message; without a terminal, the same as run")
	return command
}

func (in *invocation) runCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "run TASK",
		Short:   "Run one turn: the answer goes to stdout, progress to stderr (- reads the task from stdin)",
		Example: `  tend run "Fix the failing test" --allow-write --allow-command`,
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return in.runTurn(command.Context(), strings.Join(args, " "))
		},
	}
}

func (in *invocation) runTurn(ctx context.Context, task string) error {
	mode := in.mode(false)
	readOnly := !mode.AllowWrite && !mode.AllowCommand && !mode.Plan
	if readOnly && mode.Approve == policy.All {
		return usagef("--yes has nothing to approve, as this run could only read. Add --allow-write or --allow-command, or --plan.")
	}
	task, err := in.argument(ctx, task)
	if err != nil {
		return err
	}
	if strings.TrimSpace(task) == "" {
		return usagef("the task is empty. Say what you want done.")
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	err = in.withProject(ctx, opening{turns: true}, func(p *project) error {
		if readOnly {
			p.notify("This run can only read. --allow-write and --allow-command let it change files and run commands.")
		}
		images, err := p.attachments()
		if err != nil {
			return err
		}
		a, err := p.startAgent(ctx, "tend run")
		if err == nil {
			in.status = headless.Run(ctx, a, p.printer, agent.Message{Text: task, Images: images})
		}
		return err
	})
	if isUsage(err) {
		return err
	} else if err != nil {
		// Scripts get a last event also from a run that never began.
		in.status = headless.Report(&headless.Printer{Streams: in.streams}, "", agent.Outcome{}.Stopped(ctx, agent.Failed, err))
	}
	return nil
}
