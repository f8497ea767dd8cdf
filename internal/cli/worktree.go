package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tend/internal/app"
	"tend/internal/client/worktree"
)

// unnamed is the value of a --worktree that has none.
const unnamed = "NAME"

// joinWorktreeName makes one argument of `--worktree NAME`, as the parser takes an optional value only after "=".
// A command, a flag or several words are no name.
func joinWorktreeName(root *cobra.Command, args []string) []string {
	at := slices.Index(args, "--worktree")
	if at < 0 || at == len(args)-1 || slices.Contains(args[:at], "--") {
		return args
	}
	name := args[at+1]
	isCommand := func(word string) bool {
		return slices.ContainsFunc(root.Commands(), func(c *cobra.Command) bool { return c.Name() == word })
	}
	if strings.HasPrefix(name, "-") || isSentence(name) || isCommand(name) && !slices.ContainsFunc(args[:at], isCommand) {
		return args
	}
	return slices.Concat(args[:at], []string{"--worktree=" + name}, args[at+2:])
}

// enterWorktree makes the worktree that the flags ask for, if any, the project. It returns how to leave it.
func (in *invocation) enterWorktree(ctx context.Context) (leave func(), err error) {
	name := in.worktree
	switch name {
	case "":
		return func() {}, nil
	case unnamed:
		name = ""
	}
	tree, err := worktree.Open(ctx, app.ProgramEnvironment(), in.cwd, name)
	if err != nil {
		return nil, err
	}
	in.cwd = tree.Folder
	in.streams.Say("Working in %s, on the branch %s.", tree.Path, tree.Branch)
	return func() { in.streams.Say("%s", tree.Leave(context.WithoutCancel(ctx))) }, nil
}
