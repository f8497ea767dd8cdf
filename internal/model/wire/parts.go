package wire

import (
	"encoding/json"
	"slices"
	"strings"

	"tend/internal/model"
)

// Part is one block of an assistant message: reasoning, text or a call.
//
// A model.Message has one text and a list of calls, but Messages and Responses
// want the blocks back in the order in which they came. So the parts are stored
// as the message's echo, without what the message itself holds.
type Part struct {
	// Reasoning is a signed or encrypted block, as the server wants it back.
	Reasoning json.RawMessage `json:"reasoning,omitempty"`

	Text      string `json:"-"`
	TextBytes int    `json:"text_bytes,omitempty"`

	Call   model.Call `json:"-"`
	IsCall bool       `json:"call,omitempty"`

	// ItemID and Phase are the labels that Responses gives a part.
	ItemID string `json:"id,omitempty"`
	Phase  string `json:"phase,omitempty"`
}

// Assemble makes a message of a response's parts and its readable reasoning.
func (e Exchange) Assemble(parts []Part, reasoning string, cutOff bool) model.Message {
	// Reasoning that led to nothing is rejected when it comes back.
	for len(parts) > 0 && !parts[len(parts)-1].IsCall && strings.TrimSpace(parts[len(parts)-1].Text) == "" {
		parts = parts[:len(parts)-1]
	}
	message := model.Message{Role: model.Assistant, Reasoning: reasoning}
	for i, part := range parts {
		message.Text = message.Text + part.Text
		parts[i].TextBytes = len(part.Text)
		if part.IsCall {
			message.Calls = append(message.Calls, part.Call)
		}
	}
	e.FinishCalls(message.Calls, cutOff)
	if slices.ContainsFunc(parts, func(part Part) bool { return part.Reasoning != nil || part.Phase != "" }) {
		message.Echo = model.Echo{Origin: e.Origin, Data: string(Marshal(parts))}
	}
	return message
}

// Parts takes an assistant message apart again. Blank text, which servers reject, is left out.
func Parts(message model.Message) []Part {
	parts, fits := echoedParts(message)
	if !fits {
		parts = []Part{{Text: message.Text}}
		for _, call := range message.Calls {
			parts = append(parts, Part{Call: call, IsCall: true})
		}
	}
	return slices.DeleteFunc(parts, func(part Part) bool {
		return part.Reasoning == nil && !part.IsCall && strings.TrimSpace(part.Text) == ""
	})
}

// echoedParts fails for a message that was edited, or whose echo is damaged.
// That costs the reasoning, not the conversation.
func echoedParts(message model.Message) (parts []Part, fits bool) {
	if json.Unmarshal([]byte(message.Echo.Data), &parts) != nil {
		return nil, false
	}
	text := message.Text
	calls := message.Calls
	for i := range parts {
		part := &parts[i]
		if part.TextBytes < 0 || part.TextBytes > len(text) || part.IsCall && len(calls) == 0 {
			return nil, false
		}
		part.Text, text = text[:part.TextBytes], text[part.TextBytes:]
		if part.IsCall {
			part.Call, calls = calls[0], calls[1:]
		}
	}
	return parts, text == "" && len(calls) == 0
}
