package match

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

// masked covers a byte set with one test, b|mask == value. For the two cases
// of an ASCII letter the test is exact.
type masked struct{ mask, value byte }

func maskOf(set byteSet) masked {
	inAny, inAll := byte(0), byte(0xff)
	for b := range set.all() {
		inAny, inAll = inAny|b, inAll&b
	}
	return masked{mask: inAny ^ inAll, value: inAny}
}

func (m masked) has(b byte) bool { return b|m.mask == m.value }

// pair scans for the two rarest bytes of a single needle. The assembly reads
// its first three fields.
type pair struct {
	distance      int
	first, second masked
	odds          float64
	vectors       bool
}

func newPair(n needle, vectors bool) *prefilter {
	odds := make([]float64, len(n.sets))
	for i, set := range n.sets {
		odds[i] = oddsWhere(maskOf(set).has)
	}
	best, anchor := &pair{odds: math.Inf(1)}, 0
	for i := range n.sets {
		for j := i; j < len(n.sets); j++ {
			both := odds[i]
			if j > i {
				// Neighbours tend to come together, so bytes further apart say more.
				both = min(both, both*odds[j]*(1+3/float64(j-i)))
			}
			if both <= best.odds {
				best, anchor = &pair{j - i, maskOf(n.sets[i]), maskOf(n.sets[j]), both, vectors}, i
			}
		}
	}
	return &prefilter{scanner: best, probes: []probe{{n, anchor}}}
}

func (p *pair) cost() float64 {
	if p.vectors {
		return pairCost + p.odds*stopCost
	}
	return 8*pairCost + p.odds*stopCost
}

func (p *pair) scan(text []byte, i int) (int, uint8) {
	end := len(text) - p.distance
	if p.vectors && i < end {
		i += skipPair(p, &text[i], end-i)
	}
	// Eight places at a time: a byte of differ is zero where both tests pass.
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	mask1, value1 := ones*uint64(p.first.mask), ones*uint64(p.first.value)
	mask2, value2 := ones*uint64(p.second.mask), ones*uint64(p.second.value)
	for ; i+8 <= end; i += 8 {
		first, second := binary.LittleEndian.Uint64(text[i:i+8]), binary.LittleEndian.Uint64(text[i+p.distance:i+p.distance+8])
		differ := ((first | mask1) ^ value1) | ((second | mask2) ^ value2)
		if zeros := (differ - ones) &^ differ & highs; zeros != 0 {
			return i + bits.TrailingZeros64(zeros)/8, 1
		}
	}
	for ; i < end; i++ {
		if p.first.has(text[i]) && p.second.has(text[i+p.distance]) {
			return i, 1
		}
	}
	return -1, 0
}

// single scans for one byte with the standard library, which has vector code
// for every common processor.
type single byte

// newSingle returns nil if no place of the needle has just one byte.
func newSingle(n needle) *prefilter {
	var best *prefilter
	for i, set := range n.sets {
		members := slices.Collect(set.all())
		if len(members) == 1 && (best == nil || single(members[0]).cost() < best.scanner.cost()) {
			best = &prefilter{scanner: single(members[0]), probes: []probe{{n, i}}}
		}
	}
	return best
}

func (s single) cost() float64 { return pairCost + byteOdds()[s]*stopCost }

func (s single) scan(text []byte, i int) (int, uint8) {
	if at := bytes.IndexByte(text[i:], byte(s)); at >= 0 {
		return i + at, 1
	}
	return -1, 0
}
