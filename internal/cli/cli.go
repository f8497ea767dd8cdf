// Package cli reads the command line, and hands the work to app and a front end.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"tend/internal/app"
	"tend/internal/process/proc"
	"tend/internal/tool"
	"tend/internal/ui/headless"
)

// invocation is one run of the program.
type invocation struct {
	flags
	// worktree and until are flags of the commands that hold a conversation.
	worktree, until string
	streams         headless.Streams
	// home is what ~ stands for. Without one, ~ is an ordinary name.
	home string
	// started is set once the command line has been accepted.
	started bool
	status  int
}

// Main runs the command line and returns the exit status.
func Main() int {
	isTerminal := func(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }
	in := &invocation{streams: headless.Streams{
		In: os.Stdin, Out: os.Stdout, Err: os.Stderr,
		InTerminal: isTerminal(os.Stdin), OutTerminal: isTerminal(os.Stdout), ErrTerminal: isTerminal(os.Stderr),
	}}
	in.home, _ = os.UserHomeDir()
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	root := in.rootCommand()
	root.SetArgs(joinWorktreeName(root, os.Args[1:]))
	command, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return in.status
	case isUsage(err) || !in.started:
		in.streams.Say("tend: %v\nSee `%s --help`.", err, command.CommandPath())
		return headless.ExitUsage
	}
	failure := tool.Failure(err)
	if in.streams.JSON {
		in.streams.PrintJSON(failure)
	}
	in.streams.Say("tend: %s", failure.Text)
	if errors.Is(err, context.Canceled) {
		return headless.ExitInterrupted
	}
	return headless.ExitFor(failure.Error)
}

func usagef(format string, args ...any) error { return app.UsageError(fmt.Sprintf(format, args...)) }

func isUsage(err error) bool { return errors.As(err, new(app.UsageError)) }

func (in *invocation) rootCommand() *cobra.Command {
	root := in.talkCommand()
	root.Version = version()
	root.SilenceErrors = true
	root.SilenceUsage = true
	in.register(root.PersistentFlags())
	root.PersistentPreRunE = func(*cobra.Command, []string) error {
		in.started = true
		in.streams.JSON = in.json
		return in.validate()
	}
	root.AddCommand(
		in.runCommand(), in.toolCommand(), in.toolsCommand(), in.capabilitiesCommand(),
		in.historyCommand(), in.undoCommand(), in.redoCommand(), in.sessionsCommand(), in.memoryCommand(),
		in.withClientCommands(in.mcpCommand()), in.acpCommand(), in.joinCommand(),
		in.setupCommand(), in.doctorCommand(), in.trustCommand(), sweepCommand(),
	)
	return root
}

// Commands returns the command line's description, for the manual.
func Commands() *cobra.Command { return new(invocation).rootCommand() }

// release is set by the linker in a release build.
var release string

func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func sweepCommand() *cobra.Command {
	return &cobra.Command{Use: app.SweepCommand, Hidden: true, Run: func(_ *cobra.Command, groups []string) { proc.Sweep(groups) }}
}
