package model

import "cmp"

// Info is what is known about a model. Zero values mean unknown.
type Info struct {
	Provider string
	Model    string
	// Window is the context window in tokens.
	Window int
	// Blind is set when the model is known not to see images.
	Blind bool
	// WritesPatches is set for a model that was trained to edit files with patches.
	WritesPatches bool
	Prices        *Prices
}

// Prices are in US dollars for a million tokens. A cache price of zero means the price of input.
type Prices struct {
	Input, Output, CacheRead, CacheWrite float64
}

// Cost estimates what the tokens cost at the model's list prices.
func (i Info) Cost(usage Usage) (dollars float64, known bool) {
	p := i.Prices
	if p == nil {
		return 0, false
	}
	uncached := max(usage.Input-usage.Cached-usage.CacheWrites, 0)
	return (float64(uncached)*p.Input + float64(usage.Output)*p.Output +
		float64(usage.Cached)*cmp.Or(p.CacheRead, p.Input) + float64(usage.CacheWrites)*cmp.Or(p.CacheWrite, p.Input)) / 1e6, true
}
