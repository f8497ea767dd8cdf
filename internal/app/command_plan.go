package app

import (
	"context"

	"tend/internal/executor/policy"
)

var planCommand = Command{Name: "plan", Usage: "[TASK]", Summary: "switch read-only mode on or off", Anytime: true, Instant: true, Run: togglePlan}

// ModeChanged is the reply to /plan. The front end sends its Task, if any, as the person's own message.
type ModeChanged struct {
	Mode policy.Mode
	Task string
}

func (m ModeChanged) String() string {
	if m.Mode.Plan {
		return "Plan mode is on."
	}
	return "Plan mode is off."
}

// togglePlan never leaves plan mode for a task: that is one to be planned.
func togglePlan(_ context.Context, c *Conversation, task string) (Reply, error) {
	mode := c.Executor.Policy.Mode()
	mode.Plan = !mode.Plan || task != ""
	c.Executor.Policy.SetMode(mode)
	return ModeChanged{Mode: mode, Task: task}, nil
}
