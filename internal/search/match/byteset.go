package match

import (
	"iter"
	"math/bits"
	"strings"
	"sync"
)

// byteSet is a set of byte values.
type byteSet [4]uint64

func (s *byteSet) has(b byte) bool { return s[b>>6]>>(b&63)&1 != 0 }

func (s *byteSet) addRange(lo, hi byte) {
	for b := int(lo); b <= int(hi); b++ {
		s[b>>6] |= 1 << (b & 63)
	}
}

func (s *byteSet) all() iter.Seq[byte] {
	return func(yield func(byte) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(byte(i<<6 + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}

// odds estimates the chance that a byte of source code or prose is in the set.
func (s *byteSet) odds() float64 {
	table, sum := byteOdds(), 0.0
	for b := range s.all() {
		sum += table[b]
	}
	return min(sum, 1)
}

// oddsWhere is odds for the set of bytes that pass a test.
func oddsWhere(test func(byte) bool) float64 {
	sum := 0.0
	for b, odds := range byteOdds() {
		if test(byte(b)) {
			sum += odds
		}
	}
	return min(sum, 1)
}

// byteOdds is a rough model. It steers the choice of needles, never the answer.
var byteOdds = sync.OnceValue(func() *[256]float64 {
	const commonestFirst = "et_ri\tnsa0ocdl,puf)(m.E;STRxAC1ghI-b=\"v/*DPNLOM2y:kF>w{}U#3GB'84[]6H&V5X<KW97Y+q!z\\j|%Z`Q@J?$~^"
	var table [256]float64
	for b := range table {
		switch rank := strings.IndexByte(commonestFirst, byte(b)); {
		case b == ' ':
			table[b] = 0.17
		case rank >= 0:
			table[b] = 4.2 / float64((rank+9)*(rank+9))
		case b >= 0xc2 && b <= 0xf0:
			// Who searches for a script has text in it, where a few first bytes are everywhere.
			table[b] = 0.03
		case b >= 0x80:
			table[b] = 0.003
		default:
			table[b] = 0.0001
		}
	}
	return &table
})
