package show

import (
	"strings"
	"unicode"

	"tend/internal/base/text"
	"tend/internal/files/change"
	"tend/internal/ui/console/look"
)

// markWords marks what differs between each run of removed lines and the added lines that follow it.
func markWords(hunk change.Hunk, code []look.Line) {
	runEnd := func(from int, op byte) int {
		for from < len(code) && hunk.Lines[from].Op == op {
			from++
		}
		return from
	}
	for start := 0; start < len(code); {
		middle := runEnd(start, '-')
		end := runEnd(middle, '+')
		if start < middle && middle < end && end-start <= mostColoured {
			markRun(code[start:middle], code[middle:end])
		}
		start = max(end, start+1)
	}
}

// markRun pairs each removed line with the next added line that resembles it.
func markRun(removed, added []look.Line) {
	const lookAhead = 6
	for i := range removed {
		for j := range added[:min(len(added), lookAhead)] {
			if markPair(&removed[i], &added[j]) {
				added = added[j+1:]
				break
			}
		}
	}
}

// markPair leaves alone lines that have too little in common for marks to help.
func markPair(old, updated *look.Line) bool {
	const longest = 4000
	oldText := old.String()
	newText := updated.String()
	if len(oldText)+len(newText) > longest {
		return false
	}
	oldWords, oldAt := words(oldText)
	newWords, newAt := words(newText)
	edits := text.Diff(oldWords, newWords)
	kept := len(strings.TrimSpace(oldText))
	for _, edit := range edits {
		kept -= oldAt[edit.Old.End] - oldAt[edit.Old.Start]
	}
	if 2*kept < min(len(strings.TrimSpace(oldText)), len(strings.TrimSpace(newText))) && strings.TrimSpace(oldText) != strings.TrimSpace(newText) {
		return false
	}
	for i, edit := range edits {
		// A lone blank between two changes is marked with them.
		if i > 0 && edit.Old.Start-edits[i-1].Old.End == 1 && oldWords[edit.Old.Start-1] == " " {
			edit.Old.Start = edit.Old.Start - 1
			edit.New.Start = edit.New.Start - 1
		}
		*old = old.Mark(oldAt[edit.Old.Start], oldAt[edit.Old.End], look.Changed)
		*updated = updated.Mark(newAt[edit.New.Start], newAt[edit.New.End], look.Changed)
	}
	return true
}

// words splits s into words and single other characters. at holds their offsets, and the end.
func words(s string) (parts []string, at []int) {
	inWord := false
	for offset, r := range s {
		isLetter := unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_'
		if offset > 0 && unicode.IsMark(r) {
			continue
		}
		if !isLetter || !inWord {
			at = append(at, offset)
		}
		inWord = isLetter
	}
	at = append(at, len(s))
	for i := range len(at) - 1 {
		parts = append(parts, s[at[i]:at[i+1]])
	}
	return parts, at
}
