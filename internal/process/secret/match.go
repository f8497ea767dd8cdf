package secret

import (
	"cmp"
	"slices"
	"strings"
)

// ellipsis is where a tool cut a line short.
const ellipsis = "…"

type entry struct{ value, name string }

// matcher finds values in one pass, however many there are. It never changes.
type matcher struct {
	// entries has the longest values first. None has a line feed.
	entries []entry
	// byStart groups them by their first minLength bytes, and filter spares most lookups there.
	byStart map[uint64][]entry
	filter  [1 << 14]bool
}

func slot(start uint64) uint64 { return start * 0x9e3779b97f4a7c15 >> 50 }

func newMatcher(names map[string]string) *matcher {
	m := &matcher{byStart: map[uint64][]entry{}}
	for value, name := range names {
		m.entries = append(m.entries, entry{value, name})
	}
	slices.SortFunc(m.entries, func(a, b entry) int { return cmp.Or(len(b.value)-len(a.value), cmp.Compare(a.value, b.value)) })
	for _, e := range m.entries {
		var start uint64
		for i := range minLength {
			start = start<<8 | uint64(e.value[i])
		}
		m.byStart[start] = append(m.byStart[start], e)
		m.filter[slot(start)] = true
	}
	return m
}

type span struct {
	start, end int
	name       string
}

// find returns where the values are in s, in order.
func (m *matcher) find(s string) []span {
	if len(m.entries) == 0 {
		return nil
	}
	var spans []span
	var window uint64
	for i := range len(s) {
		window = window<<8 | uint64(s[i])
		start := i + 1 - minLength
		if !m.filter[slot(window)] || start < 0 {
			continue
		}
		for _, e := range m.byStart[window] {
			if strings.HasPrefix(s[start:], e.value) {
				spans = append(spans, span{start, start + len(e.value), e.name})
				break
			}
		}
	}
	return spans
}

// findWrapped is find for values that a terminal may have broken into lines.
func (m *matcher) findWrapped(s string) []span {
	spans := m.find(strings.ReplaceAll(s, "\n", ""))
	at, passed := 0, 0
	for i, found := range spans {
		for ; passed < found.start || s[at] == '\n'; at++ {
			if s[at] != '\n' {
				passed++
			}
		}
		end := at
		for left := found.end - found.start; left > 0; end++ {
			if s[end] != '\n' {
				left--
			}
		}
		spans[i] = span{at, end, found.name}
	}
	return spans
}

// findCut returns the parts of values that were left on either side of an ellipsis.
func (m *matcher) findCut(s string) []span {
	var spans []span
	for at := 0; ; {
		next := strings.Index(s[at:], ellipsis)
		if next < 0 {
			return spans
		}
		cut := at + next
		at = cut + len(ellipsis)
		for _, e := range m.entries {
			if size := overlap(s[:cut], e.value, minLength); size > 0 {
				spans = append(spans, span{cut - size, cut, e.name})
			}
			if size := overlap(e.value, s[at:], minLength); size > 0 {
				spans = append(spans, span{at, at + size, e.name})
			}
		}
	}
}

// overlap returns the length of the longest end of a that b starts with, or 0 if that is below least.
func overlap(a, b string, least int) int {
	for end := a[len(a)-min(len(a), len(b)):]; len(end) >= least; end = end[1:] {
		next := strings.Index(end, b[:least])
		if next < 0 {
			break
		}
		end = end[next:]
		if strings.HasPrefix(b, end) {
			return len(end)
		}
	}
	return 0
}

// redact replaces the values in a whole text.
func (m *matcher) redact(s string) string {
	if len(s) < minLength || len(m.entries) == 0 {
		return s
	}
	spans := append(m.findWrapped(s), m.findCut(s)...)
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	return replace(s, spans)
}

// replace puts markers in place of spans, which may overlap, and keeps the number of lines.
func replace(s string, spans []span) string {
	if len(spans) == 0 {
		return s
	}
	var out strings.Builder
	at := 0
	for _, found := range spans {
		if found.end <= at {
			continue
		}
		start := max(at, found.start)
		out.WriteString(s[at:start] + marker(found.name) + strings.Repeat("\n", strings.Count(s[start:found.end], "\n")))
		at = found.end
	}
	out.WriteString(s[at:])
	return out.String()
}

// undecided returns how many bytes at the end of s cannot be judged before more has come.
func (m *matcher) undecided(s string) int {
	line := s[strings.LastIndexByte(s, '\n')+1:]
	held := 0
	for _, e := range m.entries {
		held = max(held, overlap(line, e.value[:len(e.value)-1], 1))
	}
	if held == 0 {
		return 0
	}
	// A whole value that reaches into the held part has to stay in one piece.
	from := len(line) - held
	for _, found := range slices.Backward(m.find(line)) {
		if found.start < from && found.end > from {
			from = found.start
		}
	}
	return len(line) - from
}
