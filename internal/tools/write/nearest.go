package write

import (
	"bytes"

	"tend/internal/text"
)

// nearest returns the line, from 0, at which the wanted lines fit the body best.
// It takes at most two passes over the body, however much is wanted.
func nearest(body []byte, wanted []string) (int, bool) {
	longest, total := 0, 0
	for i, line := range wanted {
		if total += len(line); len(line) > len(wanted[longest]) {
			longest = i
		}
	}
	at, weight := bestAligned(body, wanted)
	if weight*3 > total {
		return at, true
	}
	if line, ok := mostAlike(body, wanted[longest]); ok {
		return max(line-longest, 0), true
	}
	return at, weight > 0
}

// essence returns the byte as it counts in a rough comparison, or 0 for those
// that slips change: spaces, quotes, dashes, backslashes and all beyond ASCII.
func essence(b byte) byte {
	switch {
	case b <= ' ' || b > '~' || b == '"' || b == '\'' || b == '`' || b == '-' || b == '\\':
		return 0
	case b >= 'A' && b <= 'Z':
		return b + 'a' - 'A'
	}
	return b
}

// fingerprint hashes a line's essence. A line without one, such as a line of
// Japanese, is hashed as it is.
func fingerprint(line []byte) (hash uint64) {
	const prime = 1099511628211
	for _, b := range line {
		if b = essence(b); b != 0 {
			hash = (hash ^ uint64(b)) * prime
		}
	}
	if hash == 0 {
		for _, b := range bytes.TrimSpace(line) {
			hash = (hash ^ uint64(b)) * prime
		}
	}
	return hash
}

// bestAligned lets each line that is roughly a wanted one vote, by its length,
// for where the wanted lines start.
func bestAligned(body []byte, wanted []string) (at, weight int) {
	const repeats = 4
	indexes := map[uint64][]int{}
	for i, line := range wanted {
		if hash := fingerprint([]byte(line)); hash != 0 && len(indexes[hash]) < repeats {
			indexes[hash] = append(indexes[hash], i)
		}
	}
	// Only the starts of the last len(wanted) lines can still get votes.
	votes := make([]int, len(wanted))
	number := 0
	for line := range bytes.Lines(body) {
		votes[number%len(votes)] = 0
		for _, i := range indexes[fingerprint(line)] {
			slot := &votes[(number-i+len(votes))%len(votes)]
			if *slot += len(wanted[i]); *slot > weight {
				at, weight = max(number-i, 0), *slot
			}
		}
		number++
	}
	return at, weight
}

// mostAlike returns the line that shares the most three-byte runs with sought,
// if it has at least two in five of them.
func mostAlike(body []byte, sought string) (int, bool) {
	// seenAt is 0 for a run that is not sought, else the last line that had it, from 2.
	seenAt := make([]int32, 1<<16)
	count := func(line []byte, visit func(slot *int32) bool) (n int) {
		var run uint32
		for _, b := range line {
			if b > ' ' {
				if run = run<<8&0xffffff | uint32(b|0x20); run > 0xffff && visit(&seenAt[run*2654435761>>16]) {
					n++
				}
			}
		}
		return n
	}
	runs := count([]byte(text.Head(sought, 2*shownWidth)), func(slot *int32) bool {
		fresh := *slot == 0
		*slot = 1
		return fresh
	})
	best, bestShared, bestSize := 0, 0, 0
	stamp := int32(1)
	for line := range bytes.Lines(body) {
		stamp++
		shared := count(line, func(slot *int32) bool {
			if *slot == 0 || *slot == stamp {
				return false
			}
			*slot = stamp
			return true
		})
		if shared > bestShared || shared == bestShared && len(line) < bestSize {
			best, bestShared, bestSize = int(stamp-2), shared, len(line)
		}
	}
	return best, bestShared > 0 && bestShared*5 >= runs*2
}

// linesFrom returns up to count lines, from the one at index first, as read shows them.
func linesFrom(body []byte, first, count int) []string {
	var lines []string
	for line := range bytes.Lines(body) {
		if first--; first < 0 {
			if lines = append(lines, text.Valid(text.Content(string(line)))); len(lines) == count {
				break
			}
		}
	}
	return lines
}
