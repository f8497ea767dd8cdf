package messages

import (
	"encoding/json"
	"slices"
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

	ToolName string `json:"tool_name,omitempty"`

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
		if len(message.Tools) == 0 {
			return wire.Entry{JSON: wire.Marshal(result)}
		}
		// A result that refers to tools may hold nothing else.
		result.Content = references(message.Tools)
		message.Text = "[Result of " + model.LoadTools + "]\n" + message.Text
		return wire.Entry{JSON: wire.Marshal(result), Later: wire.Elements(content(message))}
	default:
		return wire.Entry{JSON: slices.Concat(wire.Elements(content(message)), asIfLoaded(message.Tools))}
	}
}

func references(tools []model.Tool) []block {
	blocks := make([]block, len(tools))
	for i, tool := range tools {
		blocks[i] = block{Type: "tool_reference", ToolName: tool.Name}
	}
	return blocks
}

// asIfLoaded goes on from a user's blocks with a call that loads the tools and
// its result, since only a result can refer to a tool.
func asIfLoaded(tools []model.Tool) []byte {
	if len(tools) == 0 {
		return nil
	}
	var input struct {
		Names []string `json:"names"`
	}
	for _, tool := range tools {
		input.Names = append(input.Names, tool.Name)
	}
	id := wire.StrictID("load_" + tools[0].Name) // no tool is added twice
	return slices.Concat(
		[]byte(`]},{"role":"assistant","content":[`), wire.Marshal(block{Type: "tool_use", ID: id, Name: model.LoadTools, Input: wire.Marshal(input)}),
		[]byte(`]},{"role":"user","content":[`), wire.Marshal(block{Type: "tool_result", CallID: id, Content: references(tools)}))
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
