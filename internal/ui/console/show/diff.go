// Package show renders effects, results and listings as lines. It knows kinds
// of effect and of result, never a tool's name, and it holds no state of the console.
package show

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"tend/internal/files/change"
	"tend/internal/ui/console/look"
)

// mostColoured bounds the lines of one preview whose code is coloured and whose words are compared.
const mostColoured = 1000

// Preview renders all of a file change.
func Preview(preview change.Preview, width int) []look.Line {
	var lines []look.Line
	for _, diff := range preview.Diffs {
		lines = append(gap(lines), look.Paragraph(look.Spaces(2), width, diffTitle(diff))...)
		lines = append(lines, diffBody(diff, width, mostColoured-len(lines))...)
	}
	if len(preview.Table.Rows) > 0 {
		lines = append(gap(lines), table(preview.Table, width)...)
	}
	return append(lines, remarks(preview.Warnings, preview.Notes, width)...)
}

// gap ends lines with a blank one, if there are any.
func gap(lines []look.Line) []look.Line {
	if len(lines) == 0 {
		return nil
	}
	return append(lines, nil)
}

func remarks(warnings, notes []string, width int) []look.Line {
	var lines []look.Line
	for _, warning := range warnings {
		lines = append(lines, look.Paragraph((look.Caution|look.Bold).Of("  ! "), width, look.Caution.Of(warning))...)
	}
	for _, note := range notes {
		lines = append(lines, look.Paragraph(look.Spaces(2), width, look.Faint.Of(note))...)
	}
	return lines
}

func diffTitle(diff change.FileDiff) look.Line {
	name := cmp.Or(diff.To, diff.From)
	fate := look.Line(nil)
	switch {
	case diff.From == "":
		fate = look.Good.Of("new")
	case diff.To == "":
		fate = look.Bad.Of("deleted")
	case diff.From != diff.To:
		name = diff.From + " → " + diff.To
	}
	return look.Dotted(look.Bold.Of(name), fate, counts(diff.Added, diff.Removed))
}

func counts(added, removed int) look.Line {
	plus := look.Good.Of("+" + strconv.Itoa(added))
	minus := look.Bad.Of("-" + strconv.Itoa(removed))
	switch {
	case added > 0 && removed > 0:
		return look.Join(plus, look.Spaces(1), minus)
	case added > 0:
		return plus
	case removed > 0:
		return minus
	default:
		return nil
	}
}

// diffBody renders the hunks, and colours about budget lines of them.
func diffBody(diff change.FileDiff, width, budget int) []look.Line {
	lines := remarks(nil, diff.Notes, width)
	if len(diff.Hunks) == 0 {
		return lines
	}
	var language look.Language
	if budget > 0 {
		language = look.LanguageOf(cmp.Or(diff.To, diff.From))
	}
	last := diff.Hunks[len(diff.Hunks)-1]
	digits := len(strconv.Itoa(max(last.OldStart, last.NewStart) + len(last.Lines)))
	for i, hunk := range diff.Hunks {
		if i > 0 {
			lines = append(lines, look.Faint.Of(strings.Repeat(" ", digits+3)+"⋮"))
		}
		if len(lines) > budget {
			language = look.Language{}
		}
		code := hunkCode(hunk, language)
		if len(lines) <= budget {
			markWords(hunk, code)
		}
		lines = append(lines, hunkRows(hunk, code, digits, width)...)
	}
	return lines
}

// hunkCode colours each side of the hunk as the text that it is.
func hunkCode(hunk change.Hunk, language look.Language) []look.Line {
	code := make([]look.Line, len(hunk.Lines))
	for _, otherSide := range []byte{'+', '-'} {
		var source []string
		var places []int
		for i, line := range hunk.Lines {
			if line.Op != otherSide {
				source, places = append(source, line.Text), append(places, i)
			}
		}
		for i, line := range language.Highlight(source) {
			code[places[i]] = line
		}
	}
	return code
}

// hunkRows numbers a removed line as it was, and the others as they will be.
func hunkRows(hunk change.Hunk, code []look.Line, digits, width int) []look.Line {
	room := width - digits - 7
	widest := 0
	for _, line := range code {
		widest = max(widest, min(line.Width()+1, room))
	}
	var rows []look.Line
	old := hunk.OldStart
	updated := hunk.NewStart
	for i, line := range hunk.Lines {
		number := updated
		tint := look.Plain
		ink := look.Plain
		switch line.Op {
		case '-':
			number = old
			tint = look.Removed
			ink = look.Bad
			old = old + 1
		case '+':
			tint = look.Added
			ink = look.Good
			updated = updated + 1
		default:
			old = old + 1
			updated = updated + 1
		}
		label := strconv.Itoa(number)
		sign := string(line.Op)
		for _, part := range code[i].FoldWords(room) {
			if tint != look.Plain {
				part = part.Padded(widest)
			}
			rows = append(rows, look.Join(look.Faint.Of(fmt.Sprintf("    %*s ", digits, label)), look.Join(ink.Of(sign+" "), part).With(tint)))
			label = ""
		}
		if line.NoNewline && line.Op != ' ' {
			rows = append(rows, look.Join(look.Spaces(digits+7), look.Faint.Of("no line break at the end")))
		}
	}
	return rows
}
