package connect

import (
	"charm.land/catwalk/pkg/catwalk"

	"tend/internal/model"
)

// recent goes before the catalogue. It has the figures of catwalk 0.52.86, which needs a
// newer Go than tend does, and those of Groq's and Mistral's defaults, which that lacks.
// Delete a row once the catalogue agrees with it.
var recent = map[string][]catwalk.Model{
	"anthropic": {
		seeing("claude-sonnet-5-5", 1_000_000, 128_000, model.Prices{Input: 2, Output: 10, CacheRead: 0.1, CacheWrite: 2.5}),
		seeing("claude-opus-5-5", 1_000_000, 128_000, model.Prices{Input: 4, Output: 20, CacheRead: 0.2, CacheWrite: 5}),
		seeing("claude-fable-5-1", 1_000_000, 128_000, model.Prices{Input: 10, Output: 50, CacheRead: 0.25, CacheWrite: 12.5}),
		seeing("claude-mythos-5-1", 1_000_000, 128_000, model.Prices{Input: 10, Output: 50, CacheRead: 0.25, CacheWrite: 12.5}),
	},
	"openai": {
		seeing("gpt-6.1-terra", 1_050_000, 128_000, model.Prices{Input: 1, Output: 5, CacheRead: 0.05, CacheWrite: 1.25}),
		seeing("gpt-6.1-sol", 1_050_000, 128_000, model.Prices{Input: 2, Output: 10, CacheRead: 0.1, CacheWrite: 2.5}),
		seeing("gpt-6-astra", 1_050_000, 128_000, model.Prices{Input: 10, Output: 50, CacheRead: 1, CacheWrite: 12.5}),
		seeing("gpt-6-sol", 1_050_000, 128_000, model.Prices{Input: 2, Output: 10, CacheRead: 0.2, CacheWrite: 2.5}),
		seeing("gpt-6-luna", 1_050_000, 128_000, model.Prices{Input: 0.1, Output: 0.5, CacheRead: 0.01, CacheWrite: 0.125}),
		seeing("gpt-5.6-sol", 1_050_000, 128_000, model.Prices{Input: 4, Output: 20, CacheRead: 0.4, CacheWrite: 5}),
		seeing("gpt-5.6-terra", 1_050_000, 128_000, model.Prices{Input: 2, Output: 12, CacheRead: 0.2, CacheWrite: 2.5}),
		seeing("gpt-5.6-luna", 1_050_000, 128_000, model.Prices{Input: 0.2, Output: 1.2, CacheRead: 0.02, CacheWrite: 0.25}),
		seeing("gpt-5.5", 1_050_000, 128_000, model.Prices{Input: 5, Output: 30, CacheRead: 0.5}),
		seeing("gpt-5.4", 1_050_000, 128_000, model.Prices{Input: 2.5, Output: 15, CacheRead: 0.25}),
		seeing("gpt-5.4-mini", 400_000, 128_000, model.Prices{Input: 0.75, Output: 4.5, CacheRead: 0.075}),
		seeing("gpt-5.4-nano", 400_000, 128_000, model.Prices{Input: 0.2, Output: 1.25, CacheRead: 0.02}),
	},
	"gemini": {
		seeing("gemini-3.8-flash", 1_048_576, 65_536, model.Prices{Input: 0.75, Output: 3.75, CacheRead: 0.075}),
		seeing("gemini-3.7-flash", 1_048_576, 65_536, model.Prices{Input: 0.75, Output: 3.75, CacheRead: 0.075}),
		seeing("gemini-4-argon", 1_048_576, 65_536, model.Prices{Input: 2, Output: 10, CacheRead: 0.1}),
	},
	"deepseek": {
		seeing("deepseek-v4-flash", 1_000_000, 384_000, model.Prices{Input: 0.14, Output: 0.28, CacheRead: 0.0028}),
	},
	"mistral": {
		seeing("mistral-large-latest", 524_288, 262_144, model.Prices{Input: 0.7, Output: 2.1, CacheRead: 0.07}),
	},
	"groq": {
		{ID: "openai/gpt-oss-120b", ContextWindow: 131_072, DefaultMaxTokens: 65_536, CostPer1MIn: 0.15, CostPer1MOut: 0.6, CostPer1MOutCached: 0.075},
	},
	"xai": {
		seeing("grok-4.7", 200_000, 20_000, model.Prices{Input: 2, Output: 6, CacheRead: 0.5}),
	},
	"openrouter": {
		seeing("anthropic/claude-sonnet-5.5", 1_000_000, 64_000, model.Prices{Input: 2, Output: 10, CacheRead: 0.1, CacheWrite: 2.5}),
	},
}

// seeing describes a model that takes images.
func seeing(id string, window, output int64, prices model.Prices) catwalk.Model {
	return catwalk.Model{
		ID: id, ContextWindow: window, DefaultMaxTokens: output, SupportsImages: true,
		CostPer1MIn: prices.Input, CostPer1MOut: prices.Output, CostPer1MInCached: prices.CacheWrite, CostPer1MOutCached: prices.CacheRead,
	}
}
