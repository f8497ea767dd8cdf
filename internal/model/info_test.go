package model

import "testing"

func TestCost(t *testing.T) {
	usage := Usage{Input: 3e6, Cached: 1e6}.Plus(Usage{Input: 1e6, CacheWrites: 1e6, Output: 2e6})
	for name, c := range map[string]struct {
		prices  *Prices
		dollars float64
		known   bool
	}{
		"unknown":         {nil, 0, false},
		"free":            {&Prices{}, 0, true},
		"no cache prices": {&Prices{Input: 2, Output: 10}, 28, true},
		"cache prices":    {&Prices{Input: 2, Output: 10, CacheRead: 0.25, CacheWrite: 2.5}, 26.75, true},
	} {
		if dollars, known := (Info{Prices: c.prices}).Cost(usage); dollars != c.dollars || known != c.known {
			t.Errorf("%s: got %v, %v; want %v, %v", name, dollars, known, c.dollars, c.known)
		}
	}
}
