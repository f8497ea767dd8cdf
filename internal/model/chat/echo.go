package chat

import (
	"cmp"
	"encoding/json"

	"tend/internal/model"
)

// echo is the data of a model.Echo. A model that reasoned before calling a tool
// needs that reasoning to go on, and every server wants it back in the very
// field in which it sent it; other servers reject those fields.
type echo struct {
	// ShortName is set if the text came as "reasoning", not "reasoning_content".
	ShortName bool              `json:"short_name,omitempty"`
	Details   []reasoningDetail `json:"details,omitempty"`
	// Extras are Gemini's signatures, by call id.
	Extras map[string]json.RawMessage `json:"extras,omitempty"`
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
			last.ID, last.Format, last.Signature = cmp.Or(last.ID, piece.ID), cmp.Or(last.Format, piece.Format), piece.Signature
			return
		}
	}
	e.Details = append(e.Details, piece)
}

func (e *echo) stored(message model.Message, origin string) model.Echo {
	if len(message.Calls) == 0 || message.Reasoning == "" && len(e.Details) == 0 && len(e.Extras) == 0 {
		return model.Echo{}
	}
	return model.Echo{Origin: origin, Data: string(marshal(e))}
}

func restoreEcho(wire *wireMessage, message model.Message) {
	var e echo
	if json.Unmarshal([]byte(message.Echo.Data), &e) != nil {
		return // a damaged log costs the reasoning, not the conversation
	}
	switch {
	case len(e.Details) > 0:
		wire.ReasoningDetails = e.Details
	case e.ShortName:
		wire.Reasoning = message.Reasoning
	case message.Reasoning != "":
		wire.ReasoningContent = &message.Reasoning
	}
	for i := range wire.Calls {
		wire.Calls[i].Extra = e.Extras[wire.Calls[i].ID]
	}
}
