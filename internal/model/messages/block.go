package messages

import (
	"encoding/json"
	"strings"

	"tend/internal/model"
	"tend/internal/model/wire"
)

// block is a piece of a message's content, of any type but thinking.
type block struct {
	Type   string `json:"type"`
	Text   string `json:"text,omitempty"`
	Source source `json:"source,omitzero"`

	ID    string          `json:"id,omitempty"`
	Name  string          `json:"name,omitempty"`
	Input json.RawMessage `json:"input,omitempty"`

	CallID  string  `json:"tool_use_id,omitempty"`
	Content []block `json:"content,omitempty"`
	IsError bool    `json:"is_error,omitempty"`

	Cache json.RawMessage `json:"cache_control,omitempty"`
}

type source struct {
	Type      string `json:"type"`
	MediaType string `json:"media_type"`
	Data      []byte `json:"data"`
}

// EncodeMessage encodes only the blocks, since neighbours may share a message.
func (format) EncodeMessage(message model.Message) wire.Entry {
	switch message.Role {
	case model.Assistant:
		return wire.Entry{JSON: wire.Elements(assistantBlocks(message))}
	case model.ToolResult:
		result := block{Type: "tool_result", CallID: wire.StrictID(message.CallID), Content: content(message), IsError: message.IsError}
		return wire.Entry{JSON: wire.Marshal(result)}
	default:
		return wire.Entry{JSON: wire.Elements(content(message))}
	}
}

func content(message model.Message) []block {
	var blocks []block
	if strings.TrimSpace(message.Text) != "" {
		blocks = append(blocks, block{Type: "text", Text: message.Text})
	}
	for _, image := range message.Images {
		blocks = append(blocks, block{Type: "image", Source: source{Type: "base64", MediaType: image.MediaType, Data: image.Data}})
	}
	return blocks
}

func assistantBlocks(message model.Message) []any {
	var blocks []any
	for _, part := range wire.Parts(message) {
		switch call := part.Call; {
		case part.Reasoning != nil:
			blocks = append(blocks, part.Reasoning)
		case part.IsCall:
			blocks = append(blocks, block{Type: "tool_use", ID: wire.StrictID(call.ID), Name: call.Name, Input: json.RawMessage(call.Arguments)})
		default:
			blocks = append(blocks, block{Type: "text", Text: part.Text})
		}
	}
	return blocks
}
