package read

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
)

// toEnd is the end of a range that is left open.
const toEnd = math.MaxInt

// extent is a range with both ends included.
type extent struct{ first, last int }

// selector is the part of a file that a read asks for.
type selector struct {
	// lines are in order and apart. None means all.
	lines []extent
	// bytes, beside lines or conflicts, is where a line that was cut goes on.
	bytes     *extent
	raw       bool
	conflicts bool
	outline   bool
	// symbols names declarations, as typed.
	symbols string
	// limit caps the lines of one page. Zero means the usual cap.
	limit int
}

// parseSelector reads what follows a file's name, such as "10-20,90-" or "raw:5-9".
func parseSelector(typed string) (selector, error) {
	var s selector
	if before, names, found := strings.Cut(typed, "symbol="); found && (before == "" || before == "raw:") {
		s.symbols, s.raw = strings.CutSuffix(names, ":raw") // a name may have colons
		s.raw = s.raw || before != ""
		if strings.Trim(s.symbols, ", ") == "" {
			return selector{}, fault.New(fault.Invalid, ":symbol= needs a name. Read :outline for the names.")
		}
		return s, nil
	}
	for part := range strings.SplitSeq(typed, ":") {
		byteRange, isBytes := strings.CutPrefix(part, "bytes=")
		var ok bool
		switch {
		case part == "raw":
			ok, s.raw = !s.raw, true
		case part == "conflicts":
			ok, s.conflicts = !s.conflicts, true
		case part == "outline":
			ok, s.outline = !s.outline, true
		case isBytes:
			e, valid := parseExtent(byteRange, 0)
			ok, s.bytes = s.bytes == nil && valid, &e
		default:
			lines := parseLines(part)
			ok, s.lines = s.lines == nil && lines != nil, lines
		}
		if !ok || s.contradicts() {
			return selector{}, fault.New(fault.Invalid, "%q is not a selector. Use lines from 1 (:80-140, :10-20,90-110, :2001-), :outline, :symbol=Name, :raw, :conflicts or :bytes=0-4095.", text.Clip(typed, 80))
		}
	}
	return s, nil
}

func (s selector) contradicts() bool {
	return s.raw && s.conflicts || s.outline && (s.conflicts || s.bytes != nil) || s.bytes != nil && s.bytes.last != toEnd && s.byLines()
}

func (s selector) byLines() bool { return s.lines != nil || s.conflicts }

// from returns the selector for what is left from a line on, or nil if nothing is.
func (s selector) from(line int) *selector {
	rest := s.among([]extent{{line, toEnd}})
	if len(rest) == 0 {
		return nil
	}
	return &selector{lines: rest, raw: s.raw, conflicts: s.conflicts, outline: s.outline}
}

// among returns the selected lines that lie in the extents, which are in order and apart.
func (s selector) among(extents []extent) []extent {
	if s.lines == nil {
		return extents
	}
	var common []extent
	for _, a := range s.lines {
		for _, b := range extents {
			if both := (extent{max(a.first, b.first), min(a.last, b.last)}); both.first <= both.last {
				common = append(common, both)
			}
		}
	}
	return common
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
	return merged(extents)
}

// merged puts one or more extents in order, and joins those that touch.
func merged(extents []extent) []extent {
	slices.SortFunc(extents, func(a, b extent) int { return a.first - b.first })
	apart := extents[:1]
	for _, e := range extents[1:] {
		if last := &apart[len(apart)-1]; e.first-1 <= last.last {
			last.last = max(last.last, e.last)
		} else {
			apart = append(apart, e)
		}
	}
	return apart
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
	if s.outline {
		out.WriteString(":outline")
	}
	if s.symbols != "" {
		out.WriteString(":symbol=" + s.symbols)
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
