package match

import (
	"slices"
	"unicode/utf8"
)

const quadWidth = 4

// quad is trio with four bytes, of which it sees only the low halves. That is
// less work and blind to letter case, but too coarse for classes and short needles.
type quad struct {
	nibbles [quadWidth][16]uint8 // the assembly reads it
	vectors bool
	ascii   bool // the needles are, so the text is expected to be
}

func newQuad(needles []needle, vectors bool) *prefilter {
	q := &quad{vectors: vectors, ascii: !slices.ContainsFunc(needles, needle.beyondASCII)}
	filter := &prefilter{scanner: q}
	for n, needle := range needles {
		anchor := needle.rarest(quadWidth, func(set *byteSet) float64 {
			halves := lowHalves(set)
			return q.odds(func(half byte) bool { return halves[half] })
		})
		filter.probes = append(filter.probes, probe{needle, anchor})
		for place := range quadWidth {
			for b := range needle.at(anchor + place).all() {
				q.nibbles[place][b&15] |= 1 << (n % bucketCount)
			}
		}
	}
	return filter
}

func (n needle) beyondASCII() bool {
	return slices.ContainsFunc(n.sets, func(set byteSet) bool { return set[2]|set[3] != 0 })
}

// odds estimates the chance that the low half of a byte passes a test.
func (q *quad) odds(test func(half byte) bool) float64 {
	return oddsWhere(func(b byte) bool { return test(b&15) && (b < utf8.RuneSelf || !q.ascii) })
}

func lowHalves(set *byteSet) (halves [16]bool) {
	for b := range set.all() {
		halves[b&15] = true
	}
	return halves
}

func (q *quad) cost() float64 {
	cost := 1.0
	if q.vectors {
		cost = quadCost
	}
	for bucket := range bucketCount {
		odds := 1.0
		for _, allowed := range q.nibbles {
			odds *= q.odds(func(half byte) bool { return allowed[half]>>bucket&1 != 0 })
		}
		cost += odds * stopCost
	}
	return cost
}

func (q *quad) scan(text []byte, i int) (int, uint8) {
	for end := len(text) - (quadWidth - 1); i < end; i++ {
		if q.vectors {
			i += skipQuad(q, &text[i], end-i)
			if i == end {
				break
			}
		}
		if buckets := q.nibbles[0][text[i]&15] & q.nibbles[1][text[i+1]&15] & q.nibbles[2][text[i+2]&15] & q.nibbles[3][text[i+3]&15]; buckets != 0 {
			return i, buckets
		}
	}
	// Shorter needles fit in the last places too.
	for ; i < len(text); i++ {
		if buckets := q.nibbles[0][text[i]&15]; buckets != 0 {
			return i, buckets
		}
	}
	return -1, 0
}
