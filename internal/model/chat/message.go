package chat

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"strings"

	"tend/internal/model"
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
	Type  string `json:"type"`
	Text  string `json:"text,omitempty"`
	Image struct {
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

func (c Config) encodeMessage(message model.Message) entry {
	if message.Role == model.Assistant {
		encoded := marshal(c.assistantMessage(message))
		return entry{message: message, json: encoded, textBytes: len(encoded)}
	}
	wire := wireMessage{Role: string(message.Role), Content: message.Text, CallID: message.CallID}
	if c.Blind && len(message.Images) > 0 {
		wire.Content = message.Text + "\n(An image was left out: this model cannot see.)"
	}
	e := entry{message: message, json: marshal(wire)}
	e.textBytes = len(e.json)
	switch {
	case c.Blind || len(message.Images) == 0:
	case message.Role == model.ToolResult:
		e.images = withImages("The image from tool call "+message.CallID+":", message.Images)
	default:
		e.json = withImages(message.Text, message.Images)
	}
	return e
}

func withImages(text string, images []model.Image) []byte {
	var parts []wirePart
	if text != "" {
		parts = append(parts, wirePart{Type: "text", Text: text})
	}
	for _, image := range images {
		part := wirePart{Type: "image_url"}
		part.Image.URL = "data:" + image.MediaType + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
		parts = append(parts, part)
	}
	return marshal(wireMessage{Role: string(model.User), Content: parts})
}

func (c Config) assistantMessage(message model.Message) wireMessage {
	wire := wireMessage{Role: string(model.Assistant)}
	if message.Text != "" || len(message.Calls) == 0 {
		wire.Content = cmp.Or(message.Text, "(no reply)") // an empty message is rejected
	}
	for _, call := range message.Calls {
		sent := wireCall{ID: call.ID, Type: "function"}
		sent.Function.Name, sent.Function.Arguments = acceptableName(call.Name), acceptableArguments(call.Arguments)
		wire.Calls = append(wire.Calls, sent)
	}
	if len(message.Calls) > 0 && message.Echo.Origin == c.origin() {
		restoreEcho(&wire, message)
	}
	if c.Dialect.AlwaysReasoning {
		wire.ReasoningContent = &message.Reasoning
	}
	return wire
}

// acceptableArguments stands in for arguments that were cut off or garbled.
// Servers parse the history, so one such call would fail every later request.
// The call's result has already told the model what went wrong.
func acceptableArguments(arguments string) string {
	if !isObject(arguments) {
		return "{}"
	}
	return arguments
}

// acceptableName does the same for a name that a model made up.
func acceptableName(name string) string {
	const longest = 64
	name = strings.Map(func(r rune) rune {
		if r == '-' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
			return r
		}
		return '_'
	}, name)
	return cmp.Or(name[:min(len(name), longest)], "unnamed")
}

func isObject(text string) bool {
	text = strings.TrimSpace(text)
	return strings.HasPrefix(text, "{") && strings.HasSuffix(text, "}") && json.Valid([]byte(text))
}
