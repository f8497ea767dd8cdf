package app

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"tend/internal/base/fault"
	"tend/internal/process/proc"
)

var goalCommand = Command{Name: "goal", Usage: "COMMAND", Summary: "work until a shell command exits with 0", Run: pursue}

func pursue(ctx context.Context, c *Conversation, script string) (Reply, error) {
	if err := c.SetGoal(ctx, script); err != nil {
		return nil, err
	}
	return Prompt("Work until this command passes, without weakening what it checks: " + script), nil
}

// SetGoal keeps the next turn going until a command passes.
func (c *Conversation) SetGoal(ctx context.Context, script string) error {
	const advice = "A goal is a command that must exit with 0, such as `make test`."
	words := strings.Fields(script)
	switch mode := c.Executor.Mode(); {
	case len(words) == 0:
		return fault.New(fault.Invalid, "the goal is empty. %s", advice)
	case mode.Plan || mode.Organize:
		return fault.New(fault.NotAllowed, "a goal is a command, and neither plan mode nor the organize profile runs any. Leave it first.")
	case isProse(words):
		return fault.New(fault.Invalid, "that reads as a sentence, and tend cannot judge one. %s", advice)
	case unknownProgram(ctx, words[0]):
		return fault.New(fault.Invalid, "there is no program %q. %s", words[0], advice)
	}
	c.Goal = script
	return nil
}

// isProse reports whether plain words are a sentence, which may begin with a program's name, as "make the tests pass" does.
func isProse(words []string) bool {
	isSyntax := func(word string) bool { return strings.HasPrefix(word, "-") || strings.ContainsAny(word, `"'/|&;=#`) }
	isGrammar := func(word string) bool {
		return slices.Contains(strings.Fields("the sure that is are pass passes until"), strings.TrimRight(word, ".,!"))
	}
	return len(words) > 2 && slices.ContainsFunc(words, isGrammar) && !slices.ContainsFunc(words, isSyntax)
}

// unknownProgram reports whether a plain word is nothing that the shell could run, as in a goal that is prose.
func unknownProgram(ctx context.Context, word string) bool {
	if strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) }) {
		return false
	}
	shell := proc.SystemShell()
	argv := shell.Script(shell.Lookup(word))
	return ProgramEnvironment().Command(ctx, argv[0], argv[1:]...).Run() != nil
}
