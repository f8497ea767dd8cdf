package chat

import (
	"cmp"
	"encoding/json"

	"tend/internal/model"
	"tend/internal/model/wire"
)

// echo is the data of a model.Echo. A model that reasoned before calling a tool
// needs that reasoning to go on, and every server wants it back in the very
// field in which it sent it; other servers reject those fields.
type echo struct {
	// ShortName is set if the text came as "reasoning", not "reasoning_content".
	ShortName bool `json:"short_name,omitempty"`
	// InContent is set if it came as a part of the content.
	InContent bool              `json:"in_content,omitempty"`
	Details   []reasoningDetail `json:"details,omitempty"`
	// Extras are Gemini's signatures, by the position of their call.
	Extras map[int]json.RawMessage `json:"extras,omitempty"`
}

// reasoningDetail is OpenRouter's block of signed or encrypted reasoning.
type reasoningDetail struct {
	Type      string `json:"type"`
	Index     int    `json:"index"`
	ID        string `json:"id,omitempty"`
	Format    string `json:"format,omitempty"`
	Text      string `json:"text,omitempty"`
	Summary   string `json:"summary,omitempty"`
	Data      string `json:"data,omitempty"`
	Signature string `json:"signature,omitempty"`
}

// addDetail joins the pieces of a streamed block, since its signature covers the whole text.
func (e *echo) addDetail(piece reasoningDetail) {
	if len(e.Details) > 0 && piece.Data == "" {
		if last := &e.Details[len(e.Details)-1]; last.Type == piece.Type && last.Index == piece.Index && last.Signature == "" {
			last.Text += piece.Text
			last.Summary += piece.Summary
			last.ID = cmp.Or(last.ID, piece.ID)
			last.Format = cmp.Or(last.Format, piece.Format)
			last.Signature = piece.Signature
			return
		}
	}
	e.Details = append(e.Details, piece)
}

func (e *echo) stored(message model.Message, origin string) model.Echo {
	if message.Reasoning == "" && len(e.Details) == 0 && len(e.Extras) == 0 {
		return model.Echo{}
	}
	return model.Echo{Origin: origin, Data: string(wire.Marshal(e))}
}

func restoreEcho(sent *wireMessage, message model.Message) {
	var e echo
	if json.Unmarshal([]byte(message.Echo.Data), &e) != nil {
		return // there is none or, in a damaged log, it costs the reasoning and not the conversation
	}
	switch {
	case len(e.Details) > 0:
		sent.ReasoningDetails = e.Details
	case e.InContent:
		parts := []wirePart{{Type: "thinking", Thinking: []wirePart{{Type: "text", Text: message.Reasoning}}}}
		if message.Text != "" {
			parts = append(parts, wirePart{Type: "text", Text: message.Text})
		}
		sent.Content = parts
	case e.ShortName:
		sent.Reasoning = message.Reasoning
	case message.Reasoning != "":
		sent.ReasoningContent = &message.Reasoning
	}
	for i := range sent.Calls {
		sent.Calls[i].Extra = e.Extras[i]
	}
}
