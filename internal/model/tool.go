package model

import (
	"bytes"
	"encoding/json"
	"slices"
)

// LoadTools names the tool with which a model asks for more.
const LoadTools = "load_tools"

// Tool is a tool as a model is told about it.
type Tool struct {
	Name        string
	Description string
	Schema      json.RawMessage
	// Foreign is set if another program wrote the schema.
	Foreign bool
}

// Equal reports whether two definitions are the same.
func (t Tool) Equal(other Tool) bool {
	return t.Name == other.Name && t.Description == other.Description && bytes.Equal(t.Schema, other.Schema)
}

// storedTool holds the schema as text, so that it comes back byte for byte.
type storedTool struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Schema      string `json:"schema"`
	Foreign     bool   `json:"foreign,omitempty"`
}

// MarshalJSON implements json.Marshaler.
func (t Tool) MarshalJSON() ([]byte, error) {
	return json.Marshal(storedTool{t.Name, t.Description, string(t.Schema), t.Foreign})
}

// UnmarshalJSON implements json.Unmarshaler.
func (t *Tool) UnmarshalJSON(data []byte) error {
	var stored storedTool
	err := json.Unmarshal(data, &stored)
	*t = Tool{stored.Name, stored.Description, json.RawMessage(stored.Schema), stored.Foreign}
	return err
}

// AllTools returns the request's tools, then those that its messages add.
func (r Request) AllTools() []Tool {
	all := slices.Clip(r.Tools)
	for i := range r.Messages {
		all = append(all, r.Messages[i].Tools...)
	}
	return all
}
