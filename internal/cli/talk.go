package cli

import (
	"context"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"tend/internal/agent"
	"tend/internal/app"
	"tend/internal/executor/policy"
	"tend/internal/ui/headless"
)

func (in *invocation) talkCommand() *cobra.Command {
	var task string
	var once bool
	command := &cobra.Command{
		Use:                        "tend [\"TASK\"]",
		Short:                      "An AI agent for the terminal: you see exactly what will change, nothing else changes, and you can take it back",
		SuggestionsMinimumDistance: 2,
		Args: func(command *cobra.Command, args []string) error {
			if len(args) > 0 && command.Flags().Changed("task") {
				return usagef("the task is given twice. Put all of it in quotes.")
			}
			if once || len(args) == 0 {
				return nil
			}
			return refuseMistyped(command, args)
		},
		RunE: func(command *cobra.Command, args []string) error {
			if command.Flags().Changed("task") {
				args = []string{task}
			}
			switch {
			case once && len(args) == 0 && in.streams.InTerminal:
				return errEmptyTask
			case once && len(args) == 0:
				return in.runTurn(command.Context(), "-", false)
			case once || len(args) > 0 && (!in.streams.InTerminal || !in.streams.OutTerminal):
				return in.runWords(command.Context(), args)
			case in.until != "":
				return usagef("--until is for `tend run` and -p. In a conversation, use /goal.")
			}
			return in.converse(command.Context(), strings.Join(args, " "))
		},
	}
	command.Flags().StringVar(&task, "task", "", "the first message; without a terminal, the same as run")
	command.Flags().BoolVarP(&once, "print", "p", false, "the same as run")
	in.registerTalk(command)
	return command
}

func (in *invocation) registerTalk(command *cobra.Command) {
	set := command.Flags()
	set.StringVar(&in.until, "until", "", "in a run, go on until this `command` passes")
	set.StringVar(&in.worktree, "worktree", "", "work in a git worktree of its own, with this `name` or a new one")
	set.Lookup("worktree").NoOptDefVal = unnamed
}

// isSentence reports whether an argument is several words, also in a script that has no spaces.
func isSentence(argument string) bool {
	return strings.ContainsFunc(argument, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
	})
}

// refuseMistyped keeps a slip in a command's name from being sent to a model.
func refuseMistyped(root *cobra.Command, args []string) error {
	near := root.SuggestionsFor(args[0])
	switch {
	case isSentence(args[0]) || len(args) > 1 && len(near) == 0:
		return nil
	case len(near) > 0:
		return usagef("unknown command %q. Did you mean %s? A task goes in quotes.", args[0], strings.Join(near, " or "))
	}
	return usagef("unknown command %q. For a task of one word, use --task or -p.", args[0])
}

func (in *invocation) converse(ctx context.Context, task string) error {
	leave, err := in.enterWorktree(ctx)
	if err != nil {
		return err
	}
	defer leave()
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
	command := &cobra.Command{
		Use:   "run TASK",
		Short: "Run one turn: the answer goes to stdout, progress to stderr (- reads the task from stdin)",
		Example: `  tend run "Fix the failing test" --allow-write --allow-command
  make 2>&1 | tend run "Explain this failure" -`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return in.runWords(command.Context(), args)
		},
	}
	in.registerTalk(command)
	return command
}

func (in *invocation) runWords(ctx context.Context, args []string) error {
	wait := len(args) > 1 && args[len(args)-1] == "-"
	if wait {
		args = args[:len(args)-1]
	}
	return in.runTurn(ctx, strings.Join(args, " "), wait)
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
	leave, err := in.enterWorktree(ctx)
	if err != nil {
		return err
	}
	defer leave()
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
	if in.until != "" {
		if err := conversation.SetGoal(ctx, in.until); err != nil {
			return err
		}
	}
	in.status = terminal.Run(ctx, conversation, task, images)
	return nil
}
