package write

import (
	"bytes"
	"slices"
	"strings"

	"tend/internal/base/text"
)

// nearest returns the line, from 0, at which the wanted lines fit the body best.
// It takes at most two passes over the body, however much is wanted.
func nearest(body []byte, wanted []string) (int, bool) {
	longest, total := 0, 0
	for i, line := range wanted {
		total += len(line)
		if len(line) > len(wanted[longest]) {
			longest = i
		}
	}
	at, weight := 0, 0
	// For one line of ordinary length, the second pass alone finds the same.
	if len(wanted) > 1 || len(strings.TrimSpace(wanted[0])) < 16 || total > shownWidth {
		at, weight = bestAligned(body, wanted)
		if weight*3 > total {
			return at, true
		}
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
		b = essence(b)
		if b != 0 {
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
			*slot += len(wanted[i])
			if *slot > weight {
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
	var wanted, used [1 << 16]uint8
	runs := appendRuns(nil, []byte(text.Head(sought, shownWidth)), nil)
	for _, run := range runs {
		wanted[run]++
	}
	var found []uint16
	number := 0
	best := 0
	bestShared := 0
	bestSize := 0
	for line := range bytes.Lines(body) {
		found = appendRuns(found[:0], line, &wanted)
		if len(found) >= bestShared {
			shared := 0
			for _, run := range found {
				if used[run] < wanted[run] {
					used[run]++
					shared++
				}
			}
			for _, run := range found {
				used[run] = 0
			}
			if shared == len(runs) && shared > 0 && holdsInARow(found, runs) {
				return number, true
			}
			if shared > bestShared || shared == bestShared && len(line) < bestSize {
				best = number
				bestShared = shared
				bestSize = len(line)
			}
		}
		number++
	}
	return best, bestShared > 0 && bestShared*5 >= len(runs)*2
}

func holdsInARow(all, part []uint16) bool {
	for ; len(all) >= len(part); all = all[1:] {
		if slices.Equal(all[:len(part)], part) {
			return true
		}
	}
	return false
}

// appendRuns appends a hash of each three bytes in a row, apart from spaces and
// quotes. If only is given, it appends just the hashes that are counted there.
func appendRuns(runs []uint16, line []byte, only *[1 << 16]uint8) []uint16 {
	const spread = 2654435761
	var last uint32
	for _, b := range line {
		if b <= ' ' || b == '"' || b == '\'' {
			continue
		}
		last = last<<8&0xffffff | uint32(b|0x20)
		if hash := uint16(last * spread >> 16); last > 0xffff && (only == nil || only[hash] > 0) {
			runs = append(runs, hash)
		}
	}
	return runs
}

// linesFrom returns up to count lines, from the one at index first, as read shows them.
func linesFrom(body []byte, first, count int) []string {
	var lines []string
	for line := range bytes.Lines(body) {
		first--
		if first < 0 {
			lines = append(lines, text.Valid(text.Content(string(line))))
			if len(lines) == count {
				break
			}
		}
	}
	return lines
}
