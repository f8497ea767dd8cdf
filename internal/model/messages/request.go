package messages

import (
	"cmp"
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
	Output    struct {
		Effort model.Effort `json:"effort"`
	} `json:"output_config,omitzero"`
	System []block `json:"system,omitempty"`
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
	f.maxTokens = cmp.Or(prompt.MaxOutput, f.maxTokens)
	fields := head{Model: f.model, MaxTokens: f.maxTokens, Stream: true}
	if prompt.Effort != model.EffortOff {
		fields.Thinking = f.thinking(prompt.Entries, made)
		fields.Output.Effort = prompt.Effort
	} else if !made.Has(noThinking) {
		fields.Thinking.Type = "disabled"
	}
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
	var later [][]byte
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
		list = append(list, entry.JSON)
		if entry.Later != nil {
			later = append(later, entry.Later)
		}
		if i+1 == len(entries) || entries[i+1].Role != model.ToolResult {
			list = list.With(later...)
			later = nil
		}
		if slices.Contains(marked, i) {
			last := list[len(list)-1]
			list = append(list[:len(list)-1], last[:len(last)-len("}")], []byte(`,"cache_control":`+cacheMark+`}`))
		}
		list = append(list, end)
	}
	return list
}

// longInput names the tools whose arguments hold whole files. Unless asked, the
// server keeps each argument back until it is complete.
var longInput = []string{"write", "edit", "apply_patch"}

// EncodeTools defers the added tools, which keeps them out of what is cached and signed.
func (format) EncodeTools(declared, added []model.Tool, made wire.Concession) []byte {
	type wireTool struct {
		Name        string          `json:"name"`
		Description string          `json:"description,omitempty"`
		Schema      json.RawMessage `json:"input_schema"`
		Eager       bool            `json:"eager_input_streaming,omitempty"`
		Deferred    bool            `json:"defer_loading,omitempty"`
	}
	var sent []wireTool
	for i, tool := range slices.Concat(declared, added) {
		sent = append(sent, wireTool{
			Name: tool.Name, Description: tool.Description, Schema: tool.Schema,
			Eager: !made.Has(noEagerInput) && slices.Contains(longInput, tool.Name), Deferred: i >= len(declared),
		})
	}
	return wire.Marshal(sent)
}
