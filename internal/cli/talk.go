package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"tend/internal/agent"
	"tend/internal/executor/policy"
	"tend/internal/tool"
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
				stop()
				if err == nil {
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
	ctx, stop := interruptible(ctx)
	defer stop()
	printer := &headless.Printer{Streams: in.streams}
	input := &taskInput{stdin: in.streams.In, isTerminal: in.streams.InTerminal, emit: printer.Emit}
	message, err := input.message(ctx, task, wait)
	if err == nil && strings.TrimSpace(message.Text) == "" {
		return errEmptyTask
	}
	if err == nil {
		err = in.withProject(ctx, opening{turns: true}, func(p *project) error {
			if readOnly {
				p.notify("This run can only read. --allow-write and --allow-command let it change files and run commands.")
			}
			return p.runMessage(ctx, message, input)
		})
	}
	if isUsage(err) {
		return err
	} else if err != nil {
		// Scripts get a last event also from a run that never began.
		in.status = headless.Report(printer, "", agent.Outcome{}.Stopped(ctx, agent.Failed, err))
	}
	return nil
}

const errEmptyTask usageError = "the task is empty. Say what you want done."

func (p *project) runMessage(ctx context.Context, message agent.Message, input *taskInput) error {
	var err error
	message.Images, err = p.attachments()
	if err != nil {
		return err
	}
	a, err := p.startAgent(ctx, "tend run")
	if err != nil {
		return err
	}
	message.Piped = p.Redact(tool.Result{OK: true, Text: message.Piped}).Text
	outcome := a.Turn(ctx, message)
	if outcome.Err == nil {
		outcome.Err = input.missed()
	}
	p.in.status = headless.Conclude(a, p.printer, outcome)
	return nil
}
