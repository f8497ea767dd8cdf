// Package responses speaks OpenAI's Responses API. It asks the server to store
// nothing: every request carries the whole history, and the model's reasoning
// travels in it as encrypted items.
package responses

import (
	"cmp"
	"encoding/json"

	"tend/internal/model"
	"tend/internal/model/wire"
)

const (
	// Summaries are refused to an organisation that is not verified, and all three to a model that does not reason.
	noSummary = wire.FirstOfFormat << iota
	noEncryption
	noReasoning
	noCacheKey
)

type format struct {
	model string
}

// New returns a provider. It makes no request.
func New(config wire.Config) *wire.Provider {
	return wire.New(config, format{model: config.Model})
}

func (format) Name() string { return "responses" }

func (format) Route() wire.Route { return wire.Route{Path: "responses"} }

func (format) Complaints() []wire.Complaint {
	return []wire.Complaint{
		{Concession: noCacheKey, Phrases: []string{"prompt_cache_key"}},
		{Concession: noSummary, Phrases: []string{"reasoning.summary", "reasoning summaries"}},
		{Concession: noEncryption, Phrases: []string{"encrypted", `"include"`, "'include'"}},
		{Concession: noReasoning, Phrases: []string{"reasoning"}},
	}
}

func (format) NewReply(exchange wire.Exchange) wire.Reply { return &reply{Exchange: exchange} }

type head struct {
	Model     string   `json:"model"`
	Stream    bool     `json:"stream"`
	Store     bool     `json:"store"`
	Include   []string `json:"include,omitempty"`
	Reasoning struct {
		Effort  string `json:"effort"`
		Summary string `json:"summary,omitempty"`
	} `json:"reasoning,omitzero"`
	MaxOutput    int    `json:"max_output_tokens,omitempty"`
	CacheKey     string `json:"prompt_cache_key,omitempty"`
	Instructions string `json:"instructions,omitempty"`
}

func (f format) Encode(prompt wire.Prompt, made wire.Concession) wire.Body {
	fields := head{Model: f.model, Stream: true, MaxOutput: prompt.MaxOutput, Instructions: prompt.System}
	if !made.Has(noCacheKey) {
		fields.CacheKey = prompt.CacheKey
	}
	if !made.Has(noEncryption) {
		fields.Include = []string{"reasoning.encrypted_content"}
	}
	if !made.Has(noReasoning) {
		fields.Reasoning.Effort = wire.OpenAIEffort(cmp.Or(prompt.Effort, model.EffortMedium)) // some models do not reason unless asked to
	}
	if !made.Has(noReasoning | noSummary) {
		fields.Reasoning.Summary = "auto"
	}
	list := make(wire.Body, 0, 2*len(prompt.Entries)+wire.Frame)
	var later [][]byte
	for i := range prompt.Entries {
		entry := &prompt.Entries[i]
		if entry.Role != model.ToolResult {
			list = list.With(later...)
			later = nil
		}
		list = list.With(entry.JSON)
		if entry.Later != nil {
			later = append(later, entry.Later)
		}
	}
	return wire.NewBody(fields, prompt.Tools, "input", list.With(later...))
}

func (format) EncodeTools(declared, _ []model.Tool, _ wire.Concession) []byte {
	return encodeTools(declared)
}

func encodeTools(tools []model.Tool) []byte {
	type wireTool struct {
		Type        string          `json:"type"`
		Name        string          `json:"name"`
		Description string          `json:"description,omitempty"`
		Parameters  json.RawMessage `json:"parameters"`
		// Strict must be sent: unless it is false, every optional argument becomes required.
		Strict bool `json:"strict"`
	}
	sent := make([]wireTool, len(tools))
	for i, tool := range tools {
		sent[i] = wireTool{Type: "function", Name: tool.Name, Description: tool.Description, Parameters: tool.Schema}
	}
	return wire.Marshal(sent)
}
