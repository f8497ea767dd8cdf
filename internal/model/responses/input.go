package responses

import (
	"encoding/json"

	"tend/internal/model"
	"tend/internal/model/wire"
)

// input is an item of a request, of any type but reasoning.
type input struct {
	Type   string `json:"type"`
	ID     string `json:"id,omitempty"`
	Role   string `json:"role,omitempty"`
	Status string `json:"status,omitempty"`
	Phase  string `json:"phase,omitempty"`
	// Content and Output are each a string or a []content.
	Content any `json:"content,omitempty"`

	CallID    string `json:"call_id,omitempty"`
	Name      string `json:"name,omitempty"`
	Arguments string `json:"arguments,omitempty"`
	Output    any    `json:"output,omitempty"`

	Tools json.RawMessage `json:"tools,omitempty"`
}

type content struct {
	Type        string     `json:"type"`
	Text        string     `json:"text,omitempty"`
	Annotations []struct{} `json:"annotations,omitzero"`
	Image       string     `json:"image_url,omitempty"`
	Detail      string     `json:"detail,omitempty"`
}

func (format) EncodeMessage(message model.Message) wire.Entry {
	var added []byte
	if len(message.Tools) > 0 {
		added = wire.Marshal(input{Type: "additional_tools", Role: "developer", Tools: encodeTools(message.Tools)})
	}
	switch message.Role {
	case model.Assistant:
		return wire.Entry{JSON: wire.Elements(assistantItems(message))}
	case model.ToolResult:
		return wire.Entry{JSON: wire.Marshal(input{Type: "function_call_output", CallID: wire.StrictID(message.CallID), Output: said(message)}), Later: added}
	default:
		return wire.Entry{JSON: wire.Marshal(input{Type: "message", Role: "user", Content: said(message)}), Later: added}
	}
}

func said(message model.Message) any {
	if len(message.Images) == 0 {
		return message.Text
	}
	var parts []content
	if message.Text != "" {
		parts = append(parts, content{Type: "input_text", Text: message.Text})
	}
	for _, image := range message.Images {
		parts = append(parts, content{Type: "input_image", Image: wire.DataURL(image), Detail: "auto"})
	}
	return parts
}

// assistantItems gives items their ids only after reasoning. The server pairs
// them with it by those, and rejects an id whose reasoning is missing.
func assistantItems(message model.Message) []any {
	var items []any
	reasoned := false
	for _, part := range wire.Parts(message) {
		if !reasoned {
			part.ItemID = ""
		}
		switch call := part.Call; {
		case part.Reasoning != nil:
			items = append(items, part.Reasoning)
			reasoned = true
		case part.IsCall:
			items = append(items, input{Type: "function_call", ID: part.ItemID, CallID: wire.StrictID(call.ID), Name: call.Name, Arguments: call.Arguments})
		case part.ItemID == "":
			items = append(items, input{Type: "message", Role: "assistant", Phase: part.Phase, Content: part.Text})
		default:
			items = append(items, input{
				Type: "message", ID: part.ItemID, Role: "assistant", Status: "completed", Phase: part.Phase,
				Content: []content{{Type: "output_text", Text: part.Text, Annotations: []struct{}{}}},
			})
		}
	}
	return items
}
