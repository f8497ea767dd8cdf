package read

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"tend/internal/fault"
	"tend/internal/text"
)

// toEnd is the end of a range that is left open.
const toEnd = math.MaxInt

// extent is a range with both ends included.
type extent struct{ first, last int }

// selector is the part of a file that a read asks for.
type selector struct {
	// lines are in order and apart. None means all.
	lines     []extent
	bytes     *extent
	raw       bool
	conflicts bool
	// limit caps the lines of one page. Zero means the usual cap.
	limit int
}

// parseSelector reads what follows a file's name, such as "10-20,90-" or "raw:5-9".
func parseSelector(typed string) (selector, error) {
	var s selector
	for part := range strings.SplitSeq(typed, ":") {
		byteRange, isBytes := strings.CutPrefix(part, "bytes=")
		ok := s.lines == nil && s.bytes == nil && !s.conflicts
		switch {
		case part == "raw":
			ok, s.raw = !s.raw && !s.conflicts, true
		case part == "conflicts":
			ok, s.conflicts = ok && !s.raw, true
		case isBytes:
			e, valid := parseExtent(byteRange, 0)
			ok, s.bytes = ok && valid, &e
		default:
			s.lines = parseLines(part)
			ok = ok && s.lines != nil
		}
		if !ok {
			return selector{}, fault.New(fault.Invalid, "%q is not a selector. Use lines from 1 (:80-140, :10-20,90-110, :2001-), :raw, :conflicts or :bytes=0-4095.", text.Clip(typed, 80))
		}
	}
	return s, nil
}

func parseLines(typed string) []extent {
	var extents []extent
	for part := range strings.SplitSeq(typed, ",") {
		e, ok := parseExtent(strings.TrimSpace(part), 1)
		if !ok {
			return nil
		}
		extents = append(extents, e)
	}
	slices.SortFunc(extents, func(a, b extent) int { return a.first - b.first })
	merged := extents[:1]
	for _, e := range extents[1:] {
		if last := &merged[len(merged)-1]; e.first-1 <= last.last {
			last.last = max(last.last, e.last)
		} else {
			merged = append(merged, e)
		}
	}
	return merged
}

func parseExtent(typed string, least int) (extent, bool) {
	from, to, isRange := strings.Cut(typed, "-")
	first, ok := parseCount(from)
	if !isRange {
		return extent{first, first}, ok && first >= least
	}
	last, lastOK := parseCount(to)
	if to == "" {
		last, lastOK = toEnd, true
	}
	return extent{first, last}, ok && lastOK && first >= least && last >= first
}

func parseCount(digits string) (int, bool) {
	n, err := strconv.ParseUint(digits, 10, strconv.IntSize-2)
	return int(n), err == nil
}

func (e extent) String() string {
	if e.last == toEnd {
		return strconv.Itoa(e.first) + "-"
	}
	return strconv.Itoa(e.first) + "-" + strconv.Itoa(e.last)
}

// String returns the selector as it follows a file's name.
func (s selector) String() string {
	var out strings.Builder
	if s.raw {
		out.WriteString(":raw")
	}
	if s.conflicts {
		out.WriteString(":conflicts")
	}
	if s.bytes != nil {
		out.WriteString(":bytes=" + s.bytes.String())
	}
	separator := ":"
	for _, e := range s.lines {
		out.WriteString(separator + e.String())
		separator = ","
	}
	return out.String()
}
