// Package process is the family of tools that propose commands.
package process

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
	"time"

	"tend/internal/base/fault"
	"tend/internal/process/proc"
	"tend/internal/process/sandbox"
	"tend/internal/tool"
)

// Tools returns the family. It only looks at the jobs and the sandbox: the executor starts things.
func Tools(jobs *proc.Jobs, box *sandbox.Sandbox) []*tool.Tool {
	shell := confinedBy(box, tool.NeedsProgram(proc.SystemShell().Program, "Install it; on Windows it comes with Git."))
	return tool.Family("process",
		bashTool(jobs, shell),
		jobTool(jobs, box),
		ptyTool(jobs, box, shell),
		scriptTool(jobs, shell),
		nodeTool(box),
		pythonTool(box),
	)
}

// confinedBy adds to a program's health what the sandbox really enforces.
func confinedBy(box *sandbox.Sandbox, program func() tool.Health) func() tool.Health {
	return sync.OnceValue(func() tool.Health {
		health := program()
		if !health.Usable() {
			return health
		}
		detail, whole := box.Describe()
		health.Detail = detail
		if !whole {
			health.State = tool.Degraded
		}
		return health
	})
}

// defaultSeconds is the time limit of a command or of code.
const defaultSeconds = 120

// limit returns a time limit that was given in seconds, or its default.
func limit(seconds, usual float64) time.Duration {
	const day = 24 * 60 * 60
	return max(time.Millisecond, time.Duration(min(cmp.Or(seconds, usual), day)*float64(time.Second)))
}

// checkScript refuses what the shell could not be given.
func checkScript(script string) error {
	const maxScript = 128<<10 - 1 // what Linux allows one argument
	if strings.TrimSpace(script) == "" || strings.ContainsRune(script, 0) {
		return fault.New(fault.Invalid, "the command is blank or has a NUL character. Give a shell command.")
	}
	if len(script) > maxScript {
		return fault.New(fault.TooLarge, "the command is longer than 128 KiB. Write it to a file and run that.")
	}
	return nil
}

// compilePattern returns nil for no pattern. ^ and $ match at each line.
func compilePattern(pattern string) (*regexp.Regexp, error) {
	if pattern == "" {
		return nil, nil
	}
	if _, err := regexp.Compile(pattern); err != nil {
		return nil, fault.New(fault.Invalid, "the pattern is not RE2 (%v). Put a backslash before punctuation that is meant literally.", err)
	}
	return regexp.Compile("(?m)" + pattern)
}

func answer(text string, data any) tool.Result {
	return tool.Result{OK: true, Text: text, Data: data}
}
