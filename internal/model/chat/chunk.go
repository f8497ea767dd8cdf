package chat

import (
	"encoding/json"

	"github.com/tidwall/gjson"

	"tend/internal/model/wire"
)

// chunk is one event of a stream or, from a server that does not stream, the whole response.
type chunk struct {
	Choices []struct {
		Delta        *delta           `json:"delta"`
		Message      *delta           `json:"message"`
		FinishReason string           `json:"finish_reason"`
		Error        *json.RawMessage `json:"error"`
	} `json:"choices"`
	Usage *struct {
		Input   int `json:"prompt_tokens"`
		Output  int `json:"completion_tokens"`
		Total   int `json:"total_tokens"`
		Details struct {
			Cached  int `json:"cached_tokens"`
			Written int `json:"cache_write_tokens"`
		} `json:"prompt_tokens_details"`
	} `json:"usage"`
	Fingerprint string `json:"system_fingerprint"`
	// Timings come from llama.cpp alone.
	Timings json.RawMessage `json:"timings"`
	Object  string          `json:"object"`
	Error   wire.AnyText    `json:"error"`
}

type delta struct {
	Content          content           `json:"content"`
	Refusal          string            `json:"refusal"`
	ReasoningContent string            `json:"reasoning_content"`
	Reasoning        string            `json:"reasoning"`
	ReasoningDetails []reasoningDetail `json:"reasoning_details"`
	Calls            []callPiece       `json:"tool_calls"`
}

type callPiece struct {
	Index    *json.Number `json:"index"`
	ID       wire.AnyText `json:"id"`
	Function struct {
		Name      string       `json:"name"`
		Arguments wire.AnyText `json:"arguments"`
	} `json:"function"`
	Extra *json.RawMessage `json:"extra_content"`
}

// content is a string or a list of parts, among which Mistral puts its reasoning.
type content struct{ text, thinking string }

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, &c.text)
	}
	for _, part := range gjson.ParseBytes(data).Array() {
		c.text += part.Get("text").Str
		for _, thought := range part.Get("thinking").Array() {
			c.thinking += thought.Str + thought.Get("text").Str
		}
	}
	return nil
}
