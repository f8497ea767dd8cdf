package show

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"tend/internal/agent"
	"tend/internal/app"
	"tend/internal/files/change"
	"tend/internal/journal"
	"tend/internal/tool"
	"tend/internal/ui/console/look"
)

// Pair is a term and what is said about it.
type Pair struct{ Term, About look.Line }

// Pairs renders two aligned columns.
func Pairs(pairs []Pair, width int) []look.Line {
	column := 0
	for _, pair := range pairs {
		column = max(column, min(pair.Term.Width(), width/2))
	}
	var lines []look.Line
	for _, pair := range pairs {
		lines = append(lines, look.Paragraph(look.Join(look.Spaces(2), pair.Term.Padded(column), look.Spaces(2)), width, pair.About)...)
	}
	return lines
}

// Tools lists the tools by family, and then why any of them cannot run or is impaired.
func Tools(descriptors []tool.Descriptor, width int) []look.Line {
	var families, troubles []Pair
	for _, d := range descriptors {
		style := look.Plain
		trouble := ""
		switch {
		case !d.Health.Usable():
			style = look.Bad
			trouble = string(d.Health.State) + ": " + d.Health.Detail
		case d.UI.Closed != "":
			reason, _, _ := strings.Cut(strings.ReplaceAll(d.UI.Closed, d.Name, "it"), ". Describe")
			style = look.Faint | look.Struck
			trouble = "closed: " + reason
		case d.Health.State == tool.Degraded:
			style = look.Caution
			trouble = "degraded: " + d.Health.Detail
		}
		families = group(families, look.Bold.Of(d.Family), style.Of(d.Name))
		if trouble != "" {
			troubles = group(troubles, look.Faint.Of(trouble), (style &^ (look.Faint | look.Struck)).Of(d.Name))
		}
	}
	lines := Pairs(families, width)
	for _, trouble := range troubles {
		lines = append(gap(lines), look.Paragraph(look.Spaces(2), width, trouble.About, trouble.Term)...)
	}
	return lines
}

// group adds an item to the list of its term.
func group(pairs []Pair, term, item look.Line) []Pair {
	at := slices.IndexFunc(pairs, func(pair Pair) bool { return pair.Term.String() == term.String() })
	if at < 0 {
		return append(pairs, Pair{term, item})
	}
	pairs[at].About = look.Join(pairs[at].About, look.Faint.Of(", "), item)
	return pairs
}

// Turn renders one turn of the project's history.
func Turn(turn *journal.Turn, width int) []look.Line {
	const rows = 6
	entries, err := turn.Entries()
	if err != nil || len(entries) == 0 {
		return Notice("turn "+turn.ID+" cannot be read. `tend history` says why.", width)
	}
	var state look.Line
	if turn.Undone() {
		state = look.Caution.Of("undone")
	} else if turn.PartlyUndone() {
		state = look.Caution.Of("partly undone")
	}
	first := entries[0]
	title, _, _ := strings.Cut(first.Title, "\n")
	lines := look.Paragraph(look.Spaces(2), width, look.Bold.Of(title).Clip(width-2),
		look.Dotted(look.Accent.Of(turn.ID), look.Faint.Of(first.Time.Local().Format(time.DateTime)), look.Faint.Of(first.By), state))
	var changes change.Table
	var notes []string
	for _, entry := range entries {
		_, said := entry.Command.Explain()
		notes = append(notes, said...)
		changes.Rows = append(changes.Rows, turn.Journal.Describe(entry.Items(), nil).Table.Rows...)
		changes.Rows = append(changes.Rows, change.RowTable(entry.Rows, turn.Journal.Name).Rows...)
	}
	listed := append(table(changes, width), remarks(nil, notes, width)...)
	if len(listed) > rows+1 {
		listed = append(listed[:rows], look.Faint.Of("  … `tend history "+turn.ID+"` shows all"))
	}
	return append(lines, listed...)
}

// Reversed renders what an undo or a redo did.
func Reversed(reversed journal.Reversed, history *journal.Journal, width int) []look.Line {
	own, observed := reversed.Apart()
	done := history.Describe(own, nil).Table
	done.Rows = append(done.Rows, change.RowTable(reversed.Rows, history.Name).Rows...)
	lines := append(Remark(reversed.Headline(), width), table(done, width)...)
	if len(observed) > 0 {
		lines = append(lines, remarks(nil, []string{"Changed while a command ran, by it or by anyone who saved then:"}, width)...)
	}
	return slices.Concat(lines, table(history.Describe(observed, nil).Table, width), remarks(nil, slices.Concat(reversed.Summarised, reversed.Notes), width))
}

// Context renders where the tokens of the next request go.
func Context(report agent.Context, width int) []look.Line {
	const cells = 24
	var pairs []Pair
	for _, part := range report.Parts {
		if part.Tokens > 0 {
			bar := strings.Repeat("━", max(cells*part.Tokens/report.Used, 1))
			pairs = append(pairs, Pair{look.Plain.Of(part.Name), look.Join(look.Plain.Of(fmt.Sprintf("%6s ", app.Number(part.Tokens))), look.Accent.Of(bar))})
		}
	}
	share := "--context-window sets the window, which is not known"
	if report.Window > 0 {
		share = fmt.Sprintf("%d%% of the window of %s", 100*report.Used/report.Window, app.Number(report.Window))
	}
	total := look.Join(look.Bold.Of(fmt.Sprintf("%6s ", app.Number(report.Used))), look.Faint.Of(share))
	pairs = append(pairs, Pair{look.Bold.Of("tokens, about"), total})
	if cached := report.CacheShare(); cached != "" {
		pairs = append(pairs, Pair{look.Plain.Of("cache"), look.Faint.Of(cached)})
	}
	return Pairs(pairs, width)
}
