package messages

import (
	"encoding/json"
	"slices"

	"tend/internal/model"
	"tend/internal/model/wire"
)

type head struct {
	Model     string   `json:"model"`
	MaxTokens int      `json:"max_tokens"`
	Stream    bool     `json:"stream"`
	Thinking  thinking `json:"thinking,omitzero"`
	System    []block  `json:"system,omitempty"`
}

type thinking struct {
	Type    string `json:"type"`
	Display string `json:"display,omitempty"`
	Budget  int    `json:"budget_tokens,omitempty"`
}

const cacheMark = `{"type":"ephemeral"}`

func (f format) Encode(prompt wire.Prompt, made wire.Concession) wire.Body {
	// Writing to the cache costs extra, and nothing would read a summary's request from it.
	caching := prompt.Tools != nil && !made.Has(noCaching)
	fields := head{Model: f.model, MaxTokens: f.maxTokens, Stream: true, Thinking: f.thinking(prompt.Entries, made)}
	if prompt.System != "" {
		fields.System = []block{{Type: "text", Text: prompt.System}}
		if caching {
			fields.System[0].Cache = json.RawMessage(cacheMark)
		}
	}
	var marked []int
	if caching {
		marked = requestEnds(prompt.Entries)
	}
	return wire.NewBody(fields, prompt.Tools, "messages", turns(prompt.Entries, marked))
}

func (f format) thinking(entries []wire.Entry, made wire.Concession) thinking {
	const leastBudget = 1024
	switch budget := f.maxTokens / 2; {
	case !made.Has(noAdaptiveThinking):
		return thinking{Type: "adaptive", Display: "summarized"}
	case made.Has(noThinking) || budget < leastBudget || !turnBeganWithThinking(entries):
		return thinking{}
	default:
		return thinking{Type: "enabled", Budget: budget}
	}
}

// turnBeganWithThinking is false in a run of calls that another model began.
// Thinking within a budget cannot be turned on half-way through one.
func turnBeganWithThinking(entries []wire.Entry) bool {
	began := true
	for i := len(entries) - 1; i >= 0; i-- {
		if entry := &entries[i]; entry.Calls {
			began = entry.Echoed
		} else if entry.Role == model.Assistant {
			break
		}
	}
	return began
}

// requestEnds returns the last entries of this request and of the one before.
// The first mark writes the cache. The second finds it again, however many
// blocks were added: the server looks back over only twenty.
func requestEnds(entries []wire.Entry) []int {
	var ends []int
	for i := len(entries) - 1; i >= 0 && len(ends) < 2; i-- {
		if entries[i].Role != model.Assistant && (i == len(entries)-1 || entries[i+1].Role == model.Assistant) {
			ends = append(ends, i)
		}
	}
	return ends
}

// turns joins the entries' blocks into messages of alternating roles. All results of a response must be in one.
func turns(entries []wire.Entry, marked []int) wire.Body {
	user := []byte(`{"role":"user","content":[`)
	assistant := []byte(`{"role":"assistant","content":[`)
	comma := []byte(",")
	end := []byte("]}")
	list := make(wire.Body, 0, 4*len(entries)+2)
	for i := range entries {
		entry := &entries[i]
		switch fromModel := entry.Role == model.Assistant; {
		case i > 0 && fromModel == (entries[i-1].Role == model.Assistant):
			list[len(list)-1] = comma // in place of the end
		case fromModel:
			list = list.With(assistant)
		default:
			list = list.With(user)
		}
		if slices.Contains(marked, i) {
			list = append(list, entry.JSON[:len(entry.JSON)-len("}")], []byte(`,"cache_control":`+cacheMark+`}`), end)
		} else {
			list = append(list, entry.JSON, end)
		}
	}
	return list
}

func (format) EncodeTools(tools []model.Tool) []byte {
	type wireTool struct {
		Name        string          `json:"name"`
		Description string          `json:"description,omitempty"`
		Schema      json.RawMessage `json:"input_schema"`
	}
	sent := make([]wireTool, len(tools))
	for i, tool := range tools {
		sent[i] = wireTool(tool)
	}
	return wire.Marshal(sent)
}
