package connect

import (
	"slices"
	"strings"
	"sync"

	"charm.land/catwalk/pkg/catwalk"
	"charm.land/catwalk/pkg/embedded"

	"tend/internal/model"
)

// catalogue is compiled in. Reading it takes longer than the rest of start-up, so only a hosted provider does.
var catalogue = sync.OnceValue(embedded.GetAll)

// catalogue returns the provider's models, the recent ones first.
func (p preset) catalogue() []catwalk.Model {
	name := p.name
	if name == azure.name {
		name = openAI.name
	}
	models := slices.Clone(recent[name])
	for _, listed := range catalogue() {
		if string(listed.ID) != name {
			continue
		}
		for _, m := range listed.Models {
			if !slices.ContainsFunc(recent[name], func(newer catwalk.Model) bool { return newer.ID == m.ID }) {
				models = append(models, m)
			}
		}
	}
	return models
}

// catalogued returns what the catalogue knows of a model. One that it lacks gets the window
// of the model whose name starts most like its own, else the default model's, and no price.
// If that window is too large, the server's refusal leads to a compaction.
func (p preset) catalogued(id string) served {
	guess := served{id: id}
	closest := len("gpt-") - 1
	for _, m := range p.catalogue() {
		if undated(m.ID) == undated(id) {
			return fromCatalogue(id, m)
		}
		if m.ID == p.model && guess.window == 0 {
			guess.window = fromCatalogue(m.ID, m).window
		}
		shared := 0
		for shared < min(len(id), len(m.ID)) && id[shared] == m.ID[shared] {
			shared++
		}
		if shared > closest {
			closest = shared
			guess.window = fromCatalogue(id, m).window
		}
	}
	return guess
}

// undated drops a snapshot's date, as in claude-haiku-4-5-20251001 and gpt-5-2025-08-07.
func undated(id string) string {
	if name, date, found := strings.Cut(id, "-20"); found && len(date) >= len("251001") && strings.Trim(date, "-0123456789") == "" {
		return name
	}
	return id
}

func fromCatalogue(id string, m catwalk.Model) served {
	window := int(m.ContextWindow)
	if strings.HasPrefix(strings.TrimPrefix(id, "openai/"), "gpt-") && m.DefaultMaxTokens >= 128_000 && m.DefaultMaxTokens < m.ContextWindow/2 {
		window -= int(m.DefaultMaxTokens) // these keep room for the longest answer, whatever is asked for
	}
	prices := &model.Prices{Input: m.CostPer1MIn, Output: m.CostPer1MOut}
	// The two cache columns change meaning from model to model. But reading
	// costs less than input, and writing more, though never as much as output.
	for _, price := range []float64{m.CostPer1MInCached, m.CostPer1MOutCached} {
		if 0 < price && price < prices.Input {
			prices.CacheRead = price
		} else if prices.Input < price && price < prices.Output {
			prices.CacheWrite = price
		}
	}
	return served{id: id, window: window, output: int(m.DefaultMaxTokens), blind: !m.SupportsImages, prices: prices}
}
