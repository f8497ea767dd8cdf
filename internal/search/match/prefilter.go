package match

// Rough costs, relative to the DFA reading one byte.
const (
	pairCost   = 0.03  // a byte scanned by pair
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
	filters := []*prefilter{newTrio(needles, vectors)}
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
