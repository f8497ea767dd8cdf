package headless

import (
	"encoding/json"

	"tend/internal/executor/event"
	"tend/internal/tool"
)

type textEvent struct {
	Type string `json:"type"`
	Text string `json:"text"`
	// Retry marks the notice after which the text of the failed request is void.
	Retry bool `json:"retry,omitempty"`
}

type callEvent struct {
	Type string `json:"type"`
	ID   string `json:"id"`
	Name string `json:"name"`
	// Arguments is a string if the model sent broken JSON.
	Arguments json.RawMessage `json:"arguments"`
	Agent     string          `json:"agent,omitempty"`
}

type approvalEvent struct {
	Type     string `json:"type"`
	ID       string `json:"id"`
	Summary  string `json:"summary"`
	Approved bool   `json:"approved"`
	Auto     bool   `json:"auto"`
	Because  string `json:"because,omitempty"`
	Agent    string `json:"agent,omitempty"`
}

type resultEvent struct {
	Type  string `json:"type"`
	ID    string `json:"id"`
	Name  string `json:"name"`
	Agent string `json:"agent,omitempty"`
	tool.Result
}

// encodeEvent returns an event's public form, or nil if it has none.
func encodeEvent(e event.Event) any {
	switch e := e.(type) {
	case event.Text:
		return textEvent{Type: "text", Text: e.Delta}
	case event.Reasoning:
		return textEvent{Type: "reasoning", Text: e.Delta}
	case event.Notice:
		return textEvent{Type: "notice", Text: e.Text}
	case event.Retry:
		return textEvent{Type: "notice", Text: e.String(), Retry: true}
	case event.ToolCall:
		arguments := json.RawMessage(e.Arguments)
		if !json.Valid(arguments) {
			arguments, _ = json.Marshal(e.Arguments)
		}
		return callEvent{"tool_call", e.ID, e.Name, arguments, e.Agent}
	case event.Approval:
		return approvalEvent{"approval", e.CallID, e.Effect.Summary(), e.Approved, e.Because != "", e.Because, e.Agent}
	case event.ToolResult:
		return resultEvent{"tool_result", e.Call.ID, e.Call.Name, e.Call.Agent, e.Result}
	default:
		return nil
	}
}
