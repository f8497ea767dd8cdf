package tool

import (
	"os/exec"
	"sync"
)

// Condition is the state of a tool's health.
type Condition string

// The conditions. Only healthy and degraded tools can run.
const (
	Healthy     Condition = "healthy"
	Degraded    Condition = "degraded"
	Unavailable Condition = "unavailable"
	Planned     Condition = "planned"
)

// Health says whether a tool can run and, if not fully, why and what to do.
type Health struct {
	State  Condition `json:"state"`
	Detail string    `json:"detail"`
}

// Usable reports whether the tool can run.
func (h Health) Usable() bool { return h.State == Healthy || h.State == Degraded }

// Probe returns the tool's health.
func (t *Tool) Probe() Health {
	if t.Health == nil {
		return Health{State: Healthy}
	}
	return t.Health()
}

// NeedsProgram returns a probe for a tool that runs an outside program.
func NeedsProgram(program, remedy string) func() Health {
	return sync.OnceValue(func() Health {
		if _, err := exec.LookPath(program); err != nil {
			return Health{Unavailable, program + " is not on PATH. " + remedy}
		}
		return Health{State: Healthy}
	})
}
