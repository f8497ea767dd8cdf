package chat

import (
	"encoding/json"

	"tend/internal/model"
	"tend/internal/model/wire"
)

type wireMessage struct {
	Role string `json:"role"`
	// Content is a string, a []wirePart, or nil beside calls.
	Content          any               `json:"content"`
	ReasoningContent *string           `json:"reasoning_content,omitempty"`
	Reasoning        string            `json:"reasoning,omitempty"`
	ReasoningDetails []reasoningDetail `json:"reasoning_details,omitempty"`
	Calls            []wireCall        `json:"tool_calls,omitempty"`
	CallID           string            `json:"tool_call_id,omitempty"`
}

type wirePart struct {
	Type     string     `json:"type"`
	Text     string     `json:"text,omitempty"`
	Thinking []wirePart `json:"thinking,omitempty"`
	Image    struct {
		URL string `json:"url"`
	} `json:"image_url,omitzero"`
}

type wireCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
	Extra json.RawMessage `json:"extra_content,omitempty"`
}

func (f format) EncodeMessage(message model.Message) wire.Entry {
	if len(message.Tools) > 0 { // the protocol has no other place for them that keeps the cache
		message.Text += "\n\n[Call these tools like any other: " + string(f.EncodeTools(message.Tools, nil, 0)) + "]"
	}
	sent := wireMessage{Role: string(message.Role), Content: message.Text, CallID: message.CallID}
	if message.Role == model.Assistant {
		sent = f.assistantMessage(message)
	}
	entry := wire.Entry{JSON: wire.Marshal(sent)}
	entry.TextBytes = len(entry.JSON)
	switch {
	case len(message.Images) == 0:
	case message.Role == model.ToolResult: // only a user's message may carry images
		entry.Later = withImages("The image from tool call "+message.CallID+":", message.Images)
	default:
		entry.JSON = withImages(message.Text, message.Images)
	}
	return entry
}

func withImages(text string, images []model.Image) []byte {
	var parts []wirePart
	if text != "" {
		parts = append(parts, wirePart{Type: "text", Text: text})
	}
	for _, image := range images {
		part := wirePart{Type: "image_url"}
		part.Image.URL = wire.DataURL(image)
		parts = append(parts, part)
	}
	return wire.Marshal(wireMessage{Role: string(model.User), Content: parts})
}

// unsigned is what Gemini takes in place of a signature, on a call that another model made.
const unsigned = `{"google":{"thought_signature":"skip_thought_signature_validator"}}`

func (f format) assistantMessage(message model.Message) wireMessage {
	sent := wireMessage{Role: string(model.Assistant)}
	if message.Text != "" {
		sent.Content = message.Text
	}
	for _, call := range message.Calls {
		next := wireCall{ID: call.ID, Type: "function"}
		next.Function.Name = call.Name
		next.Function.Arguments = call.Arguments
		sent.Calls = append(sent.Calls, next)
	}
	if len(sent.Calls) > 0 || f.dialect.AlwaysReasoning {
		restoreEcho(&sent, message)
	}
	if f.dialect.SignsCalls && len(sent.Calls) > 0 && sent.Calls[0].Extra == nil {
		sent.Calls[0].Extra = json.RawMessage(unsigned)
	}
	if f.dialect.AlwaysReasoning && sent.ReasoningContent == nil {
		sent.ReasoningContent = new("")
	}
	return sent
}
