package app

import (
	"context"
	"strings"
)

var initCommand = Command{Name: "init", Usage: "[WISHES]", Summary: "draft an AGENTS.md for this project", Run: draftInstructions}

const initPrompt = "Look through this project, and write an AGENTS.md at its root for an agent who is new to it: " +
	"how to build, lint and run one test, how the code is laid out, and the conventions that are easy to miss. " +
	"Keep it under 60 lines, and state only what you found. If it exists, improve it. " +
	"If there is a CLAUDE.md or a .claude/CLAUDE.md, import each with a line such as `@CLAUDE.md`, as AGENTS.md is read in their place. Change no other file."

func draftInstructions(_ context.Context, _ *Conversation, wishes string) (Reply, error) {
	return Prompt(strings.TrimSpace(initPrompt + "\n\n" + wishes)), nil
}
