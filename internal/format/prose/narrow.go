package prose

import (
	"strings"
	"unicode"

	"tend/internal/base/text"
)

// narrowed returns the words of a splice that really change. The others keep
// their formatting, and may be Markdown that is only there as context.
func narrowed(shown []byte, splice text.Splice) []text.Splice {
	old, oldStarts := tokens(string(shown[splice.Start:splice.End]))
	updated, newStarts := tokens(splice.Text)
	var edits []text.Edit
	for _, edit := range text.Diff(old, updated) {
		last := len(edits) - 1
		if last < 0 || strings.Trim(strings.Join(old[edits[last].Old.End:edit.Old.Start], ""), " ") != "" {
			edits = append(edits, edit)
			continue
		}
		edits[last].Old.End = edit.Old.End // a shared space is chance
		edits[last].New.End = edit.New.End
	}
	splices := make([]text.Splice, len(edits))
	for i, edit := range edits {
		splices[i] = text.Splice{
			Span: text.Span{Start: splice.Start + oldStarts[edit.Old.Start], End: splice.Start + oldStarts[edit.Old.End]},
			Text: splice.Text[newStarts[edit.New.Start]:newStarts[edit.New.End]],
		}
	}
	return splices
}

// tokens splits text into words and single signs. starts ends with the text's length.
func tokens(s string) (all []string, starts []int) {
	joined, inWord := 0, false
	for i, r := range s {
		isLetter := unicode.In(r, unicode.L, unicode.Nd, unicode.M) && !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
		if i >= joined && (!isLetter || !inWord) {
			starts = append(starts, i)
		}
		inWord = isLetter
		for _, sign := range []string{"<br>", `\|`, "\n\n"} {
			if i >= joined && strings.HasPrefix(s[i:], sign) {
				joined = i + len(sign)
			}
		}
	}
	starts = append(starts, len(s))
	for i := range len(starts) - 1 {
		all = append(all, s[starts[i]:starts[i+1]])
	}
	return all, starts
}
