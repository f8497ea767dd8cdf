package match

import "math"

// Rough costs, relative to the DFA reading one byte.
const (
	pairCost   = 0.03  // a byte scanned by pair
	quadCost   = 0.07  // a byte scanned by quad
	trioCost   = 0.12  // a byte scanned by trio
	needleCost = 0.002 // favours few needles
	stopCost   = 30    // comparing the needles where a scanner stopped
	lineCost   = 150   // finding and deciding a line
)

// scanner finds places where a needle may be by looking at a few of its bytes.
type scanner interface {
	// scan returns the first such place from i on, or -1, and a bit for each
	// bucket whose needles may be there.
	scan(text []byte, i int) (at int, buckets uint8)
	// cost estimates the work for each byte of text.
	cost() float64
}

const bucketCount = 8

// probe is a needle with the offset in it that a scanner reports.
type probe struct {
	needle
	anchor int
}

// prefilter skips text that holds no needle. Probe n is in bucket n % bucketCount.
type prefilter struct {
	scanner scanner
	probes  []probe
}

// choosePrefilter returns nil if the DFA alone would be as fast.
func choosePrefilter(needles []needle) *prefilter {
	if needlesCost(needles) >= 1 {
		return nil
	}
	var best *prefilter
	bestCost := 2.0 // generous, since a prefilter that does badly is dropped as the search runs
	for _, filter := range prefilters(needles, haveVectors()) {
		if cost := filter.scanner.cost(); cost < bestCost {
			best, bestCost = filter, cost
		}
	}
	return best
}

// prefilters lists every way to look for the needles.
func prefilters(needles []needle, vectors bool) []*prefilter {
	filters := []*prefilter{newTrio(needles, vectors), newQuad(needles, vectors)}
	if len(needles) == 1 {
		filters = append(filters, newPair(needles[0], vectors))
		if single := newSingle(needles[0]); single != nil {
			filters = append(filters, single)
		}
	}
	return filters
}

// index returns an offset in text before whose line there is no needle, or -1
// if there is none at all. It also says how often the scanner stopped in vain,
// and returns early when that happens too often.
func (f *prefilter) index(text []byte) (at, falseStops int) {
	for i := 0; ; i = at + 1 {
		var buckets uint8
		at, buckets = f.scanner.scan(text, i)
		if at < 0 || falseStops > 8+at/stopCost || f.confirm(text, at, buckets) {
			return at, falseStops
		}
		falseStops++
	}
}

func (f *prefilter) confirm(text []byte, at int, buckets uint8) bool {
	for n := range f.probes {
		if p := &f.probes[n]; buckets>>(n%bucketCount)&1 != 0 && p.foundAt(text, at-p.anchor) {
			return true
		}
	}
	return false
}

// rarest returns the start of the width places that are least likely to match by chance.
func (n *needle) rarest(width int, oddsOf func(*byteSet) float64) int {
	odds := make([]float64, len(n.sets))
	for i := range n.sets {
		odds[i] = oddsOf(&n.sets[i])
	}
	best, bestOdds := 0, math.Inf(1)
	for i := 0; i+width <= len(odds); i++ {
		together := 1.0
		for _, one := range odds[i : i+width] {
			together *= one
		}
		if together < bestOdds {
			best, bestOdds = i, together
		}
	}
	return best
}

// at returns the bytes that may be at a place: past the end, any.
func (n *needle) at(place int) *byteSet {
	if place < len(n.sets) {
		return &n.sets[place]
	}
	return &byteSet{math.MaxUint64, math.MaxUint64, math.MaxUint64, math.MaxUint64}
}

func (n *needle) foundAt(text []byte, start int) bool {
	if start < 0 || start+len(n.sets) > len(text) {
		return false
	}
	for i := range n.sets {
		if !n.sets[i].has(text[start+i]) {
			return false
		}
	}
	return true
}
