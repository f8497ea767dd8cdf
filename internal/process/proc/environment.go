package proc

import (
	"context"
	"os/exec"
	"runtime"
	"slices"
	"strings"
)

// Environment is the variables that a program may be given. The zero value has none.
//
// It starts what the person asks for, such as their editor. A tool gets a [Guard].
type Environment struct{ pairs []string }

// NewEnvironment returns the NAME=value pairs without the variables named in secret.
func NewEnvironment(pairs, secret []string) Environment {
	return Environment{slices.DeleteFunc(slices.Clone(pairs), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.ContainsFunc(secret, func(other string) bool {
			return name == other || runtime.GOOS == "windows" && strings.EqualFold(name, other)
		})
	})}
}

// Command is [exec.CommandContext] in this environment. The caller may add to the result's Env.
func (e Environment) Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = append([]string{}, e.pairs...) // never nil, which would pass on all of tend's own
	return cmd
}
