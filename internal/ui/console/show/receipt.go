package show

import (
	"fmt"
	"time"

	"tend/internal/app"
	"tend/internal/files/change"
	"tend/internal/model"
	"tend/internal/ui/console/look"
)

// Tally adds up a turn's file changes.
type Tally struct {
	change.Tally
	// Lasting is set if undo would not bring all of them back.
	Lasting bool
}

// Receipt ends a turn: what it changed, what it took, and how to take it back.
func Receipt(changed Tally, took time.Duration, usage model.Usage, width int) []look.Line {
	var files, tokens, undo look.Line
	if !changed.Empty() {
		files = look.Dotted(look.Plain.Of(changed.Amount()+" changed"), counts(changed.Added, changed.Removed))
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
