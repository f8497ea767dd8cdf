package text

import (
	"bytes"
	"slices"
)

// FindEach is [Find] for many needles in one pass over body. It reports false
// unless each needle occurs exactly once.
func FindEach(body []byte, needles []string) ([]Span, bool) {
	patterns := make([][]byte, len(needles))
	for i, needle := range needles {
		patterns[i] = []byte(WithEnding(needle, LF))
	}
	haystack := haystackFor(body, bytes.Join(patterns, nil))
	starts, ok := soleStarts(haystack, patterns)
	if !ok {
		return nil, false
	}
	order := make([]int, len(patterns))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return starts[a] - starts[b] })
	spans := make([]Span, len(patterns))
	place := placer{body: body, same: len(haystack) == len(body)}
	for _, i := range order {
		spans[i] = place.span(starts[i], len(patterns[i]))
	}
	return spans, true
}

// soleStarts is a Rabin-Karp search for the patterns' first bytes, as many as the shortest has.
func soleStarts(haystack []byte, patterns [][]byte) ([]int, bool) {
	const prime = 16777619
	width := len(slices.MinFunc(patterns, func(a, b []byte) int { return len(a) - len(b) }))
	if width == 0 || width > len(haystack) {
		return nil, false
	}
	hashOf := func(b []byte) (hash uint32) {
		for _, c := range b[:width] {
			hash = hash*prime + uint32(c)
		}
		return hash
	}
	var likely [1 << 16]bool
	byHash := map[uint32][]int{}
	starts := make([]int, len(patterns))
	for i, pattern := range patterns {
		hash := hashOf(pattern)
		likely[uint16(hash)] = true
		byHash[hash] = append(byHash[hash], i)
		starts[i] = -1
	}
	power := uint32(1)
	for range width {
		power *= prime
	}
	for at, hash := 0, hashOf(haystack); ; at++ {
		if likely[uint16(hash)] {
			for _, i := range byHash[hash] {
				if !bytes.HasPrefix(haystack[at:], patterns[i]) {
					continue
				}
				if starts[i] >= 0 {
					return nil, false
				}
				starts[i] = at
			}
		}
		if at+width == len(haystack) {
			return starts, !slices.Contains(starts, -1)
		}
		hash = hash*prime + (uint32(haystack[at+width]) - power*uint32(haystack[at]))
	}
}
