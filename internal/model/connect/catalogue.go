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

// catalogued returns what the catalogue knows of a provider's model.
func catalogued(provider, id string) served {
	for _, listed := range catalogue() {
		if string(listed.ID) != provider {
			continue
		}
		if at := slices.IndexFunc(listed.Models, func(m catwalk.Model) bool { return undated(m.ID) == undated(id) }); at >= 0 {
			return fromCatalogue(id, listed.Models[at])
		}
	}
	return served{id: id}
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
	if strings.HasPrefix(strings.TrimPrefix(id, "openai/"), "gpt-5") && m.DefaultMaxTokens < m.ContextWindow/2 {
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
	return served{id: id, window: window, blind: !m.SupportsImages, prices: prices}
}
