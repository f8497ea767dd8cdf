package acp

import (
	sdk "github.com/coder/acp-go-sdk"

	"tend/internal/base/fault"
	"tend/internal/executor/policy"
)

// planMode is the mode beside the settings of the second gate, whose names are the others.
const planMode = "plan"

func (c *conversation) modes() *sdk.SessionModeState {
	mode := c.agent.Executor.Policy.Mode()
	state := &sdk.SessionModeState{CurrentModeId: sdk.SessionModeId(mode.Approve), AvailableModes: []sdk.SessionMode{
		{Id: sdk.SessionModeId(policy.Ask), Name: "Ask", Description: new("Ask before every change, command and new host")},
		{Id: sdk.SessionModeId(policy.Edits), Name: "Approve edits", Description: new("Change files without asking")},
		{Id: sdk.SessionModeId(policy.Undoable), Name: "Approve what can be undone", Description: new("Ask only before what cannot be taken back")},
		{Id: sdk.SessionModeId(policy.All), Name: "Approve all", Description: new("Change files, run commands and contact hosts without asking")},
		{Id: planMode, Name: "Plan", Description: new("Only read")},
	}}
	if mode.Plan {
		state.CurrentModeId = planMode
	}
	return state
}

// setMode takes effect at once, also in a running turn. It opens no gate.
func (c *conversation) setMode(id sdk.SessionModeId) error {
	mode := c.agent.Executor.Policy.Mode()
	switch approval := policy.Approval(id); approval {
	case policy.Ask, policy.Edits, policy.Undoable, policy.All:
		mode.Approve = approval
		mode.Plan = false
	case planMode:
		mode.Plan = true
	default:
		return fault.New(fault.Invalid, "there is no mode %q. The modes are ask, edits, undoable, all and plan.", id)
	}
	c.agent.SetMode(mode)
	return nil
}
