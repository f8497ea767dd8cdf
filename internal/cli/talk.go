package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"tend/internal/agent"
	"tend/internal/app"
	"tend/internal/executor/policy"
	"tend/internal/ui/headless"
)

func (in *invocation) talkCommand() *cobra.Command {
	var task string
	command := &cobra.Command{
		Use:   "tend",
		Short: "An AI agent for the terminal: you see exactly what will change, nothing else changes, and you can take it back",
		RunE: func(command *cobra.Command, _ []string) error {
			if command.Flags().Changed("task") && (!in.streams.InTerminal || !in.streams.OutTerminal) {
				return in.runTurn(command.Context(), task, false)
			}
			return in.converse(command.Context(), task)
		},
	}
	command.Flags().StringVar(&task, "task", "", "the first message; without a terminal, the same as run")
	return command
}

func (in *invocation) converse(ctx context.Context, task string) error {
	terminal := headless.NewTerminal(in.streams, false)
	options := in.options(true)
	options.UsualApproval = in.streams.InTerminal && !in.yes && !in.set.Changed("approve")
	if in.streams.InTerminal && in.streams.OutTerminal {
		options.AskTrust = terminal.AskTrust
	}
	p, err := app.Open(ctx, options, terminal.FrontEnd("tend"))
	if err != nil {
		return err
	}
	defer p.Close(ctx)
	images, err := p.Attachments(in.images)
	if err != nil {
		return err
	}
	id, err := in.wantedSession(p)
	if err != nil {
		return err
	}
	first := agent.Message{Text: task, Images: images}
	if in.hasScreen() {
		return in.ended(in.newConsole(first).Converse(ctx, p, id))
	}
	in.status, err = terminal.Converse(ctx, p, id, first)
	return err
}

func (in *invocation) runCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "run TASK",
		Short: "Run one turn: the answer goes to stdout, progress to stderr (- reads the task from stdin)",
		Example: `  tend run "Fix the failing test" --allow-write --allow-command
  make 2>&1 | tend run "Explain this failure" -`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			wait := len(args) > 1 && args[len(args)-1] == "-"
			if wait {
				args = args[:len(args)-1]
			}
			return in.runTurn(command.Context(), strings.Join(args, " "), wait)
		},
	}
}

// runTurn runs one turn. With wait, it reads standard input however long that stays silent.
func (in *invocation) runTurn(ctx context.Context, task string, wait bool) error {
	mode := in.mode(false)
	readOnly := !mode.AllowWrite && !mode.AllowCommand && !mode.Plan
	if readOnly && mode.Approve == policy.All {
		return usagef("--yes has nothing to approve, as this run could only read. Add --allow-write or --allow-command, or --plan.")
	}
	if strings.TrimSpace(task) == "" {
		return errEmptyTask
	}
	ctx, stop := headless.Interruptible(ctx)
	defer stop()
	terminal := headless.NewTerminal(in.streams, false)
	read, err := terminal.ReadTask(ctx, task, wait)
	if err == nil {
		err = in.runTask(ctx, terminal, read, readOnly)
	}
	if err != nil && !isUsage(err) {
		in.status = terminal.NeverBegan(ctx, err)
		return nil
	}
	return err
}

const errEmptyTask app.UsageError = "the task is empty. Say what you want done."

func (in *invocation) runTask(ctx context.Context, terminal *headless.Terminal, task headless.Task, readOnly bool) error {
	if task.Empty() {
		return errEmptyTask
	}
	p, err := app.Open(ctx, in.options(false), terminal.FrontEnd("tend run"))
	if err != nil {
		return err
	}
	defer p.Close(ctx)
	if readOnly {
		p.Notify("This run can only read. --allow-write and --allow-command let it change files and run commands.")
	}
	images, err := p.Attachments(in.images)
	if err != nil {
		return err
	}
	id, err := in.wantedSession(p)
	if err != nil {
		return err
	}
	conversation, err := p.Start(ctx, id)
	if err != nil {
		return err
	}
	in.status = terminal.Run(ctx, conversation, task, images)
	return nil
}
