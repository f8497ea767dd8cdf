package text

import (
	"slices"
	"strings"
)

// Merge combines two independent changes of base, line by line. It reports
// false if they overlap, or if the order of their lines would be a guess.
func Merge(base, ours, theirs string) (string, bool) {
	baseLines := Lines(base)
	edits := append(replacements(baseLines, ours), replacements(baseLines, theirs)...)
	slices.SortStableFunc(edits, func(a, b Splice) int {
		if a.Start != b.Start {
			return a.Start - b.Start
		}
		return a.End - b.End
	})
	var out strings.Builder
	done := 0
	for i, edit := range edits {
		if i > 0 && edits[i-1] == edit {
			continue
		}
		if i > 0 && collide(edits[i-1], edit) {
			return "", false
		}
		out.WriteString(strings.Join(baseLines[done:edit.Start], ""))
		out.WriteString(edit.Text)
		done = edit.End
	}
	out.WriteString(strings.Join(baseLines[done:], ""))
	return out.String(), true
}

// replacements returns splices whose spans count lines of base.
func replacements(baseLines []string, changed string) []Splice {
	lines := Lines(changed)
	var splices []Splice
	for _, edit := range Diff(baseLines, lines) {
		splices = append(splices, Splice{edit.Old, strings.Join(lines[edit.New.Start:edit.New.End], "")})
	}
	return splices
}

func collide(first, second Splice) bool {
	if second.Start != first.End {
		return second.Start < first.End
	}
	bothInsert := first.Start == second.End
	joinsLines := first.Text != "" && !strings.HasSuffix(first.Text, LF)
	return bothInsert || joinsLines
}
