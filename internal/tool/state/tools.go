// Package state is the family of tools that change only what the agent itself knows.
package state

import (
	"tend/internal/store/artifact"
	"tend/internal/store/memory"
	"tend/internal/store/session"
	"tend/internal/tool"
)

// Needs is what the wiring gives the family.
type Needs struct {
	Notes     memory.Store
	Artifacts *artifact.Store
	Sessions  *session.Store
	// HasPerson and HasModel report whether one is there now.
	HasPerson, HasModel func() bool
}

// Tools returns the family.
func Tools(needs Needs) []*tool.Tool {
	return tool.Family("state",
		loadTool(),
		todoTool(),
		memoryTool(needs.Notes),
		artifactTool(needs.Artifacts),
		recallTool(needs.Sessions),
		askTool(needs.HasPerson),
		delegateTool(needs.HasModel),
	)
}

// onlyWith returns the health of a tool that cannot run without something.
func onlyWith(present func() bool, otherwise string) func() tool.Health {
	return func() tool.Health {
		if !present() {
			return tool.Health{State: tool.Unavailable, Detail: otherwise}
		}
		return tool.Health{State: tool.Healthy}
	}
}
