package proc

import (
	"context"
	"os/exec"

	"tend/internal/base/fault"
)

// Guard is the only way in which a tool starts a program that it does not propose
// as a command. It knows plan mode, dry runs and which variables to withhold.
type Guard struct {
	Runner *Runner
	// Planning reports whether plan mode is on, which may change during a call.
	Planning func() bool
	DryRun   bool
}

// Query returns a command that only reads, such as git log, and so may run in plan
// mode and in a dry run. The caller sees to it that no argument, and nothing in the
// project, can make it write or run other code.
func (g Guard) Query(ctx context.Context, program string, args ...string) *exec.Cmd {
	return Environment{g.Runner.env}.Command(ctx, program, args...)
}

// Admit returns the runner for a program that does more than read, if one may start.
// what names it for a person: "the browser". In a dry run the error is a [Preview].
func (g Guard) Admit(what string) (*Runner, error) {
	if g.Planning() {
		return nil, fault.New(fault.NotAllowed, "plan mode does not start %s. Use read and the search tools; only the user can leave plan mode.", what)
	}
	if g.DryRun {
		return nil, Preview{What: what}
	}
	if err := g.Runner.Sandbox.Refusal(); err != nil {
		return nil, err
	}
	return g.Runner, nil
}

// Preview ends a dry run at the first program that it would start.
type Preview struct{ What string }

func (p Preview) Error() string { return "Would start " + p.What + ".\n" }
