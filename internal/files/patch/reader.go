package patch

import (
	"fmt"
	"strconv"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
)

// reader walks the lines of a patch.
type reader struct {
	lines []string
	at    int
}

func newReader(source string) *reader {
	source = strings.TrimPrefix(source, "\uFEFF")
	// Where even the headers end in CRLF, the endings are the patch's own and not its files'.
	if strings.Count(source, text.CRLF) == strings.Count(source, text.LF) {
		source = strings.ReplaceAll(source, text.CRLF, text.LF)
	}
	if source != "" && !strings.HasSuffix(source, text.LF) {
		source += text.LF
	}
	return &reader{lines: text.Lines(source)}
}

func (r *reader) done() bool { return r.at >= len(r.lines) }

// line returns a line without its ending, or "" past the end.
func (r *reader) line(at int) string {
	if at >= len(r.lines) {
		return ""
	}
	return text.Content(r.lines[at])
}

// pastBlanks returns the first line from at that is not blank.
func (r *reader) pastBlanks(at int) int {
	for at < len(r.lines) && strings.TrimSpace(r.line(at)) == "" {
		at++
	}
	return at
}

func (r *reader) fail(at int, format string, args ...any) error {
	return fault.New(fault.Invalid, "line %d of the patch (%q) %s", at+1, text.Clip(r.line(at), 80), fmt.Sprintf(format, args...))
}

func (r *reader) unprefixed(at int) error {
	return r.fail(at, "starts with none of space, - and +. Start every line of a hunk with one of them.")
}

// isBody reports whether a line could be part of a hunk.
func isBody(line string) bool {
	return line == "" || line[0] == ' ' || line[0] == '-' || line[0] == '+' || strings.HasPrefix(line, `\ `)
}

func isFence(line string) bool { return hasAnyPrefix(line, "```", "~~~") }

func hasAnyPrefix(line string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(line, prefix) {
			return true
		}
	}
	return false
}

// take adds the lines up to end to the hunk. Empty lines at its end only
// separate it from what follows, unless the header counted them.
func (r *reader) take(hunk *Hunk, end int, counted bool) error {
	header, last := r.at-1, end
	for !counted && last > r.at && r.line(last-1) == "" {
		last--
	}
	for _, line := range r.lines[r.at:last] {
		hunk.add(line)
	}
	r.at = end
	if problem := hunk.check(); problem != "" {
		return r.fail(header, "starts a hunk that %s", problem)
	}
	return nil
}

// extent is one side of a hunk's header.
type extent struct{ first, count int }

// parseExtents reads "@@ -1,3 +1,4 @@".
func parseExtents(header string) (old, updated extent, ok bool) {
	fields := strings.Fields(strings.ReplaceAll(header, "@@", " "))
	if len(fields) < 2 {
		return old, updated, false
	}
	old, oldOK := parseExtent(fields[0], "-")
	updated, newOK := parseExtent(fields[1], "+")
	return old, updated, oldOK && newOK
}

func parseExtent(field, sign string) (extent, bool) {
	numbers, signed := strings.CutPrefix(field, sign)
	from, size, hasCount := strings.Cut(numbers, ",")
	if !hasCount {
		size = "1"
	}
	first, firstErr := strconv.ParseUint(from, 10, 30)
	count, countErr := strconv.ParseUint(size, 10, 30)
	return extent{int(first), int(count)}, signed && firstErr == nil && countErr == nil
}

// number gives a complete hunk its place. An empty old side is numbered by the
// line before it, so the header must agree that it is empty.
func (h *Hunk) number(old extent) {
	switch empty := len(h.side('+')) == 0; {
	case empty && (old.count == 0 || old.first == 0):
		h.Start = old.first
	case !empty:
		h.Start = max(old.first-1, 0)
	}
}
