package process

import (
	"cmp"
	"context"
	"strings"
	"time"

	"tend/internal/fault"
	"tend/internal/proc"
	"tend/internal/tool"
)

const (
	defaultSeconds = 120
	maxSeconds     = 24 * 60 * 60
	// maxScript is below what Linux allows one argument.
	maxScript = 128<<10 - 1
)

type bashInput struct {
	Command string  `json:"command" min:"1"`
	Timeout float64 `json:"timeout,omitempty" min:"0" jsonschema:"seconds, default 120"`
}

func bashTool() *tool.Tool {
	return tool.Commander(tool.Spec{
		Name: "bash", Core: true,
		Description: "Run a command in the project root, with no input. Use the file tools to read, search and edit.",
		Health:      tool.NeedsProgram(proc.Shell, "Install it; on Windows it comes with Git."),
	}, bash)
}

func bash(_ context.Context, _ *tool.Env, in bashInput) (tool.Invocation, error) {
	if strings.TrimSpace(in.Command) == "" || strings.ContainsRune(in.Command, 0) {
		return tool.Invocation{}, fault.New(fault.Invalid, "the command is blank or has a NUL character. Give a shell command.")
	}
	if len(in.Command) > maxScript {
		return tool.Invocation{}, fault.New(fault.TooLarge, "the command is longer than 128 KiB. Write it to a file and run that.")
	}
	seconds := min(cmp.Or(in.Timeout, defaultSeconds), maxSeconds)
	return tool.Invocation{Script: in.Command, Timeout: time.Duration(seconds * float64(time.Second))}, nil
}
