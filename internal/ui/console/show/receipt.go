package show

import (
	"cmp"
	"fmt"
	"time"

	"tend/internal/app"
	"tend/internal/base/text"
	"tend/internal/files/change"
	"tend/internal/model"
	"tend/internal/ui/console/look"
)

// Tally adds up file changes. A file that changes twice counts once.
type Tally struct {
	// files holds how many files each name stands for, which is not 1 for a folder.
	files          map[string]int
	added, removed int
	// Lasting is set if undo would not bring all of them back.
	Lasting bool
}

// Add counts a change.
func (t *Tally) Add(preview change.Preview) {
	if t.files == nil {
		t.files = map[string]int{}
	}
	arriving := map[string]int{}
	for _, diff := range preview.Diffs {
		delete(t.files, diff.From)
		arriving[cmp.Or(diff.To, diff.From)] = 1
		t.added = t.added + diff.Added
		t.removed = t.removed + diff.Removed
	}
	for _, row := range preview.Table.Rows {
		if row.Action != change.Copy {
			delete(t.files, row.From)
		}
		arriving[cmp.Or(row.To, row.From)] = row.Files
	}
	for name, files := range arriving {
		t.files[name] = files
	}
}

func (t *Tally) amount() string {
	total := 0
	for _, files := range t.files {
		total += files
	}
	if total == 0 && len(t.files) > 0 {
		return text.Count(len(t.files), "folder")
	}
	return text.Count(total, "file")
}

// Receipt ends a turn: what it changed, what it took, and how to take it back.
func Receipt(changed Tally, took time.Duration, usage model.Usage, width int) []look.Line {
	var files, tokens, undo look.Line
	if len(changed.files) > 0 {
		files = look.Dotted(look.Plain.Of(changed.amount()+" changed"), counts(changed.added, changed.removed))
		undo = look.Join(look.Accent.Of("/undo"), look.Faint.Of(" takes it back"))
		if changed.Lasting {
			undo = look.Caution.Of("/undo cannot take all of it back")
		}
	}
	if usage.Input+usage.Output > 0 {
		tokens = look.Faint.Of(app.Number(usage.Input+usage.Output) + " tokens")
	}
	line := look.Dotted(files, look.Faint.Of(Duration(took)), tokens)
	if look.Dotted(line, undo).Width()+2 > width && len(undo) > 0 {
		return look.Paragraph(look.Faint.Of("└ "), width, line, undo)
	}
	return look.Paragraph(look.Faint.Of("└ "), width, look.Dotted(line, undo))
}

// Duration is as exact as a person cares for.
func Duration(d time.Duration) string {
	if d < 10*time.Second {
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return d.Round(time.Second).String()
}

// Dollars never rounds a cost down to nothing.
func Dollars(amount float64) string {
	if amount > 0 && amount < 0.005 {
		return "<$0.01"
	}
	return fmt.Sprintf("$%.2f", amount)
}
