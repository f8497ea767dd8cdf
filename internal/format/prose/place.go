package prose

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"tend/internal/base/text"
)

// share is what a splice of the shown text means for one paragraph.
type share struct {
	of *paragraph
	cut
	// at is a place of it in the shown text.
	at int
}

func (s share) isWhole() bool {
	return isBlank(string(s.of.text[:s.Start])) && isBlank(string(s.of.text[s.End:]))
}

// place turns a splice of the shown text into cuts of paragraphs. An insertion
// takes after the text before it, unless it opens the text that was matched.
func (d *Document) place(splice text.Splice, opens bool) error {
	shares, err := d.shares(splice, opens)
	for moved, ok := d.slid(splice); err != nil && ok; moved, ok = d.slid(moved) {
		if found, failure := d.shares(moved, false); failure == nil {
			shares, err = found, nil
		}
	}
	if err != nil {
		return err
	}
	for _, s := range shares {
		if last := len(s.of.cuts) - 1; last < 0 {
			d.edited = append(d.edited, s.of)
		} else if s.of.cuts[last].End > s.Start {
			return refusal("two changes overlap. Make them one at a time.")
		}
		s.of.cuts = append(s.of.cuts, s.cut)
	}
	return nil
}

// slid returns an insertion that has the same outcome a byte further left, as
// "\nb" before a line's end has for "b\n" after it.
func (d *Document) slid(s text.Splice) (text.Splice, bool) {
	last := len(s.Text) - 1
	if length(s.Span) > 0 || s.Start == 0 || last < 0 || s.Text[last] != d.Text[s.Start-1] || !strings.Contains("\n -#", s.Text[last:]) {
		return s, false
	}
	return text.Splice{Span: text.Span{Start: s.Start - 1, End: s.Start - 1}, Text: s.Text[last:] + s.Text[:last]}, true
}

func (d *Document) shares(splice text.Splice, opens bool) ([]share, error) {
	if length(splice.Span) == 0 {
		return d.insertion(splice, opens)
	}
	shares, err := d.covered(splice.Span)
	if err != nil {
		return nil, err
	}
	endsLine := strings.Contains(string(d.Text[splice.Start:splice.End]), "\n")
	staying := slices.DeleteFunc(slices.Clone(shares), share.isWhole)
	if len(staying) > 1 {
		return nil, wouldJoin()
	}
	taker := append(staying, shares[0])[0]
	for i := range shares {
		s := &shares[i]
		if s.of == taker.of {
			s.Text, err = d.newText(s.at, splice.Text)
		}
		if err = cmp.Or(err, d.check(s.of, s.cut)); err != nil {
			return nil, err
		}
		if endsLine && s.Text == "" && s.isWhole() {
			s.Span = text.Span{End: len(s.of.text)}
			s.of.removed = true
		}
	}
	return shares, nil
}

func (d *Document) insertion(splice text.Splice, opens bool) ([]share, error) {
	near := slices.Clone(d.within(splice.Span))
	if opens {
		slices.Reverse(near)
	}
	var first error
	for _, s := range near {
		at, ok := s.sourceOf(splice.Start)
		if !ok {
			continue
		}
		added, err := d.newText(s.shown.Start, splice.Text)
		c := cut{text.Splice{Span: text.Span{Start: at, End: at}, Text: added}, splice.Start == s.shown.Start}
		if err = cmp.Or(err, d.check(s.of, c)); err == nil {
			return []share{{s.of, c, s.shown.Start}}, nil
		}
		first = cmp.Or(first, err)
	}
	return nil, cmp.Or(first, refusal("the new text would not adjoin any of the document's own. Add it before or after a word."))
}

// covered returns the spans of paragraphs that a span of the shown text stands for.
func (d *Document) covered(span text.Span) ([]share, error) {
	var shares []share
	done := span.Start
	for _, s := range d.overlapping(span) {
		start, startsWell := s.sourceOf(span.Start)
		end, endsWell := s.sourceOf(span.End)
		if !startsWell || !endsWell {
			return nil, refusal("%q changes only as a whole. Include all of it.", d.Text[s.shown.Start:s.shown.End])
		}
		last := len(shares) - 1
		continues := last >= 0 && shares[last].of == s.of
		if gap := d.Text[done:max(done, s.shown.Start)]; len(gap) > 0 && (continues || !d.isBetweenParagraphs(done, s.shown.Start, span)) {
			return nil, notOwn(gap)
		}
		done = s.shown.End
		switch {
		case !continues:
			shares = append(shares, share{of: s.of, cut: cut{Splice: text.Splice{Span: text.Span{Start: start, End: end}}}, at: s.shown.Start})
		case !isBlank(string(s.of.text[shares[last].End:start])):
			return nil, cutThrough("hidden text")
		default:
			shares[last].End = end
		}
	}
	if len(shares) == 0 || done < span.End && !d.isBetweenParagraphs(done, span.End, span) {
		return nil, notOwn(d.Text[done:span.End])
	}
	if done < span.End && !shares[len(shares)-1].isWhole() || shares[0].at > span.Start && !shares[0].isWhole() {
		return nil, wouldJoin()
	}
	return shares, nil
}

func wouldJoin() error {
	return refusal("the change would join two paragraphs. Add the text to one, and delete the other whole.")
}

func notOwn(markup []byte) error {
	if isBlank(string(markup)) && slices.Contains(markup, '\n') {
		return wouldJoin()
	}
	if strings.Contains(string(markup), "](") || string(markup) == "[" {
		return cutThrough("a link")
	}
	if strings.Contains(string(markup), "[tracked ") {
		return cutThrough("a tracked change")
	}
	return refusal("the change takes in %q, which read adds for a table, a list, a link, a note or the like. Keep that as it is, and change the words around it.", text.Clip(string(markup), 40))
}

// lead matches what opens a line of a heading or a list.
var lead = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(#+) )?(?: *(-|\(?(?:\d+(?:\.\d+)*|[a-zA-Z]|[ivxlIVXL]+)[.)]|\d+(?:\.\d+)+) )?`)
})

// isBetweenParagraphs reports whether a gap in a span that has a line's end holds only such ends and leads.
func (d *Document) isBetweenParagraphs(start, end int, span text.Span) bool {
	if !slices.Contains(d.Text[span.Start:span.End], '\n') {
		return false
	}
	for line := range strings.SplitSeq(string(d.Text[start:end]), "\n") {
		if !isBlank(line[len(lead().FindString(line)):]) && strings.Trim(line, "#-.) 0123456789") != "" {
			return false
		}
	}
	return true
}

// newText turns text as read would show it, on the line of an offset, into that of a paragraph.
func (d *Document) newText(at int, shown string) (string, error) {
	if !strings.ContainsAny(shown, "\n|<") {
		return shown, nil
	}
	start := text.LineStart(d.Text, at)
	opening := string(d.Text[start:d.within(text.Span{Start: start, End: at})[0].shown.Start])
	lines := strings.Split(shown, "\n")
	inTable := strings.HasPrefix(opening, "|")
	switch {
	case inTable && (len(lines) > 1 || strings.Contains(strings.ReplaceAll(shown, `\|`, ""), "|")):
		return "", refusal(`rows and cells cannot be added to a table. Within a cell, write <br> for a line break and \| for a bar.`)
	case inTable:
		return strings.NewReplacer("<br>", "\n", `\|`, "|").Replace(shown), nil
	}
	own := lead().FindStringSubmatch(opening)
	isItem := own[1] == "" && own[2] != ""
	out, breaks := lines[0], 0
	for i, line := range lines[1:] {
		breaks++
		if line == "" && i < len(lines)-2 {
			continue
		}
		found := lead().FindStringSubmatch(line)
		if own[2] == "" && found[2] != "-" { // a number that is typed
			found[0] = line[:min(len(found[0]), 2*len(found[1]), len(found[1])+1)]
			found[2] = ""
		}
		switch {
		case breaks == 1 && isItem && found[0] == "":
			out += "\n" + strings.TrimLeft(line, " ")
		case breaks == 1 && own[0] == "":
			out += "\n" + line
		case found[1] != own[1] || (found[2] == "") != (own[2] == "") || strings.HasPrefix(line, "| "):
			return "", refusal("a new paragraph takes the style of the one that it is added to, and %q is of another kind. Add it to a paragraph of its own kind.", text.Clip(line, 40))
		default:
			out += paragraphBreak + line[len(found[0]):]
		}
		breaks = 0
	}
	return out, nil
}
