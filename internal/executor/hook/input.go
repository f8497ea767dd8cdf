package hook

import (
	"bytes"
	"encoding/json"
)

// Input is what a hook reads on standard input.
type Input struct {
	Event   Event  `json:"hook_event_name"`
	Cwd     string `json:"cwd"`
	Session string `json:"session_id"`

	ToolName     string        `json:"tool_name,omitempty"`
	ToolInput    Arguments     `json:"tool_input,omitzero"`
	ToolUseID    string        `json:"tool_use_id,omitempty"`
	ToolResponse *ToolResponse `json:"tool_response,omitempty"`

	Source           string `json:"source,omitempty"`
	Prompt           string `json:"prompt,omitempty"`
	StopHookActive   *bool  `json:"stop_hook_active,omitempty"`
	LastMessage      string `json:"last_assistant_message,omitempty"`
	Message          string `json:"message,omitempty"`
	NotificationType string `json:"notification_type,omitempty"`

	// Names are what a matcher is held against. Without any, every hook of the event runs.
	Names []string `json:"-"`
}

// Arguments are those of a call, whose names each tool chooses.
type Arguments map[string]json.RawMessage

// Text returns an argument that is a string, or "".
func (a Arguments) Text(name string) string {
	var value string
	_ = json.Unmarshal(a[name], &value) // anything else has no text
	return value
}

// Set adds an argument.
func (a Arguments) Set(name, value string) { a[name] = encode(value) }

// ToolResponse is a call's result.
type ToolResponse struct {
	Success  bool   `json:"success"`
	Stdout   string `json:"stdout"`
	ExitCode *int   `json:"exit_code,omitempty"`
	FilePath string `json:"filePath,omitempty"`
}

// JSON returns the input as one line.
func (in Input) JSON() []byte { return encode(in) }

// encode leaves <, > and & as they are, as hooks search the raw line for them.
func encode[T string | Input](value T) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // neither type can fail
	return out.Bytes()
}
