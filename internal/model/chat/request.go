package chat

import (
	"encoding/json"
	"strings"

	"tend/internal/model"
	"tend/internal/model/wire"
)

type head struct {
	Model         string `json:"model"`
	Stream        bool   `json:"stream"`
	StreamOptions struct {
		Usage bool `json:"include_usage"`
	} `json:"stream_options,omitzero"`
	Cache struct {
		Type string `json:"type"`
	} `json:"cache_control,omitzero"`
	CacheKey string `json:"prompt_cache_key,omitempty"`
	Effort   string `json:"reasoning_effort,omitempty"`
	// OpenAI's reasoning models know the limit only by its new name, and many servers only by the old.
	MaxTokens           int `json:"max_tokens,omitempty"`
	MaxCompletionTokens int `json:"max_completion_tokens,omitempty"`
	Sampling
}

func (f format) Encode(prompt wire.Prompt, made wire.Concession) wire.Body {
	fields := head{Model: f.model, Stream: true, Effort: wire.OpenAIEffort(prompt.Effort), Sampling: f.dialect.Sampling}
	if made.Has(newLimitName) {
		fields.MaxCompletionTokens = prompt.MaxOutput
	} else {
		fields.MaxTokens = prompt.MaxOutput
	}
	fields.StreamOptions.Usage = !made.Has(noUsage)
	if f.dialect.CachesOnRequest && strings.Contains(f.model, "anthropic/") && prompt.Tools != nil && !made.Has(noCaching) {
		fields.Cache.Type = "ephemeral"
	}
	if f.dialect.KeysCache && !made.Has(noCaching) {
		fields.CacheKey = prompt.CacheKey
	}
	list := make(wire.Body, 0, 2*len(prompt.Entries)+1+wire.Frame)
	if prompt.System != "" {
		list = list.With(wire.Marshal(wireMessage{Role: "system", Content: prompt.System}))
	}
	return wire.NewBody(fields, prompt.Tools, "messages", withMessages(list, prompt.Entries, made.Has(Alternating)))
}

var filler = []byte(`{"role":"assistant","content":"Noted."}`)

func withMessages(list wire.Body, entries []wire.Entry, alternating bool) wire.Body {
	last := model.Assistant
	add := func(role model.Role, message []byte) {
		if alternating && role == model.User && last != model.Assistant {
			list = list.With(filler)
		}
		list = list.With(message)
		last = role
	}
	var images [][]byte
	for i := range entries {
		entry := &entries[i]
		add(entry.Role, entry.JSON)
		if entry.Later != nil {
			images = append(images, entry.Later)
		}
		// Nothing may come between the results of one response, so their images wait.
		if i+1 == len(entries) || entries[i+1].Role != model.ToolResult {
			for _, message := range images {
				add(model.User, message)
			}
			images = nil
		}
	}
	return list
}

type wireTool struct {
	Type     string `json:"type"`
	Function struct {
		Name        string          `json:"name"`
		Description string          `json:"description,omitempty"`
		Parameters  json.RawMessage `json:"parameters"`
	} `json:"function"`
}

func (format) EncodeTools(tools, _ []model.Tool, _ wire.Concession) []byte {
	sent := make([]wireTool, len(tools))
	for i, tool := range tools {
		sent[i].Type = "function"
		sent[i].Function.Name = tool.Name
		sent[i].Function.Description = tool.Description
		sent[i].Function.Parameters = tool.Schema
	}
	return wire.Marshal(sent)
}
