package ignore

import "math/bits"

// pairs is a Bloom filter of the neighbouring bytes in a name, with a "/" before
// the first. A name that lacks one of a rule's pairs cannot match it.
type pairs uint64

func pairOf(a, b byte) pairs { return 1 << ((a*11 + b) % 64) }

func pairsIn(name string) (all pairs) {
	previous := byte('/')
	for i := range len(name) {
		all |= pairOf(previous, name[i])
		previous = name[i]
	}
	return all
}

// pairs returns those that every match has.
func (s segment) pairs() (all pairs) {
	previous, known := byte('/'), true
	for i := range s {
		b, plain := s[i].only()
		if known && plain {
			all |= pairOf(previous, b)
		}
		previous, known = b, plain
	}
	return all
}

// only returns the token's byte, if it allows just one.
func (t *token) only() (b byte, ok bool) {
	count := 0
	for i, word := range t.set {
		if word != 0 {
			b = byte(i*64 + bits.TrailingZeros64(word))
			count += bits.OnesCount64(word)
		}
	}
	return b, count == 1
}
