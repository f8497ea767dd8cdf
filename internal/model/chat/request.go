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
	Sampling
}

func (f format) Encode(prompt wire.Prompt, made wire.Concession) wire.Body {
	fields := head{Model: f.model, Stream: true, Sampling: f.dialect.Sampling}
	fields.StreamOptions.Usage = !made.Has(noUsage)
	if f.dialect.CachesOnRequest && strings.HasPrefix(f.model, "anthropic/") && prompt.Tools != nil && !made.Has(noCaching) {
		fields.Cache.Type = "ephemeral"
	}
	list := make(wire.Body, 0, 2*len(prompt.Entries)+1+wire.Frame)
	if prompt.System != "" {
		list = list.With(wire.Marshal(wireMessage{Role: "system", Content: prompt.System}))
	}
	var images [][]byte
	for i := range prompt.Entries {
		entry := &prompt.Entries[i]
		// Nothing may come between the results of one response, so their images wait.
		if entry.Role != model.ToolResult {
			list = list.With(images...)
			images = nil
		}
		list = list.With(entry.JSON)
		if entry.Images != nil {
			images = append(images, entry.Images)
		}
	}
	return wire.NewBody(fields, prompt.Tools, "messages", list.With(images...))
}

type wireTool struct {
	Type     string `json:"type"`
	Function struct {
		Name        string          `json:"name"`
		Description string          `json:"description,omitempty"`
		Parameters  json.RawMessage `json:"parameters"`
	} `json:"function"`
}

func (format) EncodeTools(tools []model.Tool) []byte {
	sent := make([]wireTool, len(tools))
	for i, tool := range tools {
		sent[i].Type = "function"
		sent[i].Function.Name = tool.Name
		sent[i].Function.Description = tool.Description
		sent[i].Function.Parameters = tool.Schema
	}
	return wire.Marshal(sent)
}
