package text

import (
	"bytes"
	"strings"
)

// Span is the bytes from Start up to End.
type Span struct{ Start, End int }

// Splice puts Text in place of a span.
type Splice struct {
	Span
	Text string
}

// Find returns up to limit places where needle occurs in body, overlapping
// ones too. LF and CRLF match each other.
func Find(body []byte, needle string, limit int) []Span { return find(body, needle, limit, true) }

// FindAll is [Find] for every place that does not overlap an earlier one.
func FindAll(body []byte, needle string) []Span { return find(body, needle, len(body), false) }

func find(body []byte, needle string, limit int, overlapping bool) []Span {
	pattern := []byte(WithEnding(needle, LF))
	haystack := haystackFor(body, pattern)
	place := placer{body: body, same: len(haystack) == len(body)}
	var spans []Span
	for from := 0; len(spans) < limit && from < len(haystack); {
		i := bytes.Index(haystack[from:], pattern)
		if i < 0 {
			break
		}
		spans = append(spans, place.span(from+i, len(pattern)))
		if overlapping {
			from += i + 1
		} else {
			from += i + len(pattern)
		}
	}
	return spans
}

// haystackFor returns body with LF for each CRLF, if that matters to the pattern.
func haystackFor(body, pattern []byte) []byte {
	if bytes.Contains(pattern, []byte(LF)) && bytes.Contains(body, []byte(CRLF)) {
		return bytes.ReplaceAll(body, []byte(CRLF), []byte(LF))
	}
	return body
}

// placer finds a haystack's places in its body. They must come in order.
type placer struct {
	body []byte
	// same is set if the haystack is the body.
	same               bool
	inHaystack, inBody int
}

func (p *placer) span(start, length int) Span {
	if p.same {
		return Span{start, start + length}
	}
	p.inBody = skipCountingCRLFOnce(p.body, p.inBody, start-p.inHaystack)
	p.inHaystack = start
	return Span{p.inBody, skipCountingCRLFOnce(p.body, p.inBody, length)}
}

func skipCountingCRLFOnce(body []byte, offset, count int) int {
	for {
		i := bytes.Index(body[offset:min(len(body), offset+count+1)], []byte(CRLF))
		if i < 0 {
			return offset + count
		}
		offset, count = offset+i+len(CRLF), count-i-1
	}
}

// ReplaceAll is [Replace] for splices that may share lines.
func ReplaceAll(body []byte, splices []Splice) []byte {
	var joined []Splice
	for len(splices) > 0 {
		span := splices[0].Span
		added := []byte(splices[0].Text)
		for splices = splices[1:]; len(splices) > 0 && !bytes.Contains(body[span.End:splices[0].Start], []byte(LF)); splices = splices[1:] {
			added = append(append(added, body[span.End:splices[0].Start]...), splices[0].Text...)
			span.End = splices[0].End
		}
		joined = append(joined, Splice{span, string(added)})
	}
	return Replace(body, joined...)
}

// Replace applies splices, which are in order and share no line. The endings
// in their text do not count: a line that stays keeps its own, and a new line
// takes that of the line it replaces or follows.
func Replace(body []byte, splices ...Splice) []byte {
	size := len(body)
	for _, splice := range splices {
		size += 2 * len(splice.Text)
	}
	out, done := make([]byte, 0, size), 0
	for _, splice := range splices {
		if !strings.ContainsAny(splice.Text, CRLF) && !bytes.ContainsAny(body[splice.Start:splice.End], CRLF) {
			out = append(append(out, body[done:splice.Start]...), splice.Text...)
			done = splice.End
			continue
		}
		start, end := LineStart(body, splice.Start), splice.End
		if end != LineStart(body, end) {
			end = LineEnd(body, end)
		}
		before, after := string(body[start:splice.Start]), string(body[splice.End:end])
		fitted := keepEndings(string(body[start:end]), before+splice.Text+after, nearbyEnding(body, start))
		// The ending after the span is outside it, whichever line now leads up to it.
		if content, ending := CutEnding(after); ending != "" {
			fitted, after = Content(fitted), content
		}
		out = append(out, body[done:start]...)
		out = append(out, fitted[:max(0, len(fitted)-len(after))]...)
		done = splice.End
	}
	return append(out, body[done:]...)
}

// nearbyEnding returns the ending of the line before offset, else of the line at it.
func nearbyEnding(body []byte, lineStart int) string {
	end := lineStart
	if end == 0 {
		end = LineEnd(body, 0)
	}
	_, ending := CutEnding(string(body[max(0, end-len(CRLF)):end]))
	return ending
}

// keepEndings returns the lines of wanted with the endings of the lines of old.
func keepEndings(old, wanted, preceding string) string {
	oldLines, newLines := Lines(old), Lines(wanted)
	replaced := correspondence(oldLines, newLines)
	var out strings.Builder
	for i, line := range newLines {
		if j := replaced[i]; j >= 0 {
			if _, ending := CutEnding(oldLines[j]); ending != "" {
				preceding = ending
			}
		}
		content, ending := CutEnding(line)
		if ending != "" && preceding != "" {
			ending = preceding
		}
		out.WriteString(content)
		out.WriteString(ending)
	}
	return out.String()
}

// correspondence returns for each new line the old line that it is or
// replaces, or -1.
func correspondence(oldLines, newLines []string) []int {
	replaced := make([]int, 0, len(newLines))
	old := 0
	keepUpTo := func(end int) {
		for ; len(replaced) < end; old++ {
			replaced = append(replaced, old)
		}
	}
	for _, edit := range Diff(contents(oldLines), contents(newLines)) {
		keepUpTo(edit.New.Start)
		for ; len(replaced) < edit.New.End; old++ {
			if old < edit.Old.End {
				replaced = append(replaced, old)
			} else {
				replaced = append(replaced, -1)
			}
		}
		old = edit.Old.End
	}
	keepUpTo(len(newLines))
	return replaced
}

func contents(lines []string) []string {
	out := make([]string, len(lines))
	for i, line := range lines {
		out[i] = Content(line)
	}
	return out
}
