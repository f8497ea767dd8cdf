package write

import (
	"slices"
	"strings"

	"tend/internal/base/text"
)

// applyAtOnce makes edits in one pass over the file, where one by one they would
// take a pass each. It reports false, and changes nothing, unless each is sure to
// match once at its turn, far from the others.
func applyAtOnce(file *textFile, edits []replacement) bool {
	if len(edits) < 2 || file.Form.CR || slices.ContainsFunc(edits, func(r replacement) bool { return r.All }) {
		return false
	}
	var olds []string
	var all strings.Builder
	reach := 0
	for _, r := range edits {
		olds = append(olds, r.Old)
		all.WriteString(r.Old + r.New)
		reach = max(reach, 2*len(r.Old)) // each LF may stand for a CRLF
	}
	body := file.Body
	spans, ok := text.FindEach(body, olds)
	if !ok || file.Admit(all.String()) != nil {
		return false
	}
	order := make([]int, len(edits))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return spans[a].Start - spans[b].Start })
	var splices []text.Splice
	done := 0
	for _, i := range order {
		span := spans[i]
		start := text.LineStart(body, max(0, span.Start-reach))
		if start < done || edits[i].refuseNumbered(body, span.Start) != nil {
			return false
		}
		done = text.LineEnd(body, min(len(body), span.End+reach))
		around := text.Replace(body[start:done], text.Splice{Span: text.Span{Start: span.Start - start, End: span.End - start}, Text: edits[i].New})
		if slices.ContainsFunc(olds[i+1:], func(later string) bool { return len(text.Find(around, later, 1)) > 0 }) {
			return false
		}
		splices = append(splices, text.Splice{Span: span, Text: edits[i].New})
	}
	file.Body = text.Replace(body, splices...)
	return true
}
