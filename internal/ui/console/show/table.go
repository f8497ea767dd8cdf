package show

import (
	"cmp"
	"strings"

	"tend/internal/base/text"
	"tend/internal/executor/policy"
	"tend/internal/files/change"
	"tend/internal/ui/console/look"
)

// Condensed returns how to render a large batch by its destinations, or nil for any other effect.
func Condensed(effect policy.Effect) func(width int) []look.Line {
	files, _ := effect.(policy.FileChange)
	preview, condensed := files.Preview.Condensed()
	if !condensed {
		return nil
	}
	return func(width int) []look.Line {
		return append(Preview(preview, width), look.Faint.Of("  by destination · ctrl+o shows every file"))
	}
}

// table renders a batch, and its sum if it has many rows. No name is ever cut short.
func table(batch change.Table, width int) []look.Line {
	const leadWidth, arrowWidth, atAGlance = 9, 3, 8
	room := width - leadWidth
	fromWidth := 0
	pathsWidth := 0
	for _, row := range batch.Rows {
		if row.To != "" {
			fromWidth = max(fromWidth, min(look.Plain.Of(row.From).Width(), (room-arrowWidth)/2))
		}
	}
	paths := make([]look.Line, len(batch.Rows))
	for i, row := range batch.Rows {
		paths[i] = look.Plain.Of(row.From + row.To)
		if row.From != "" && row.To != "" {
			paths[i] = look.Join(look.Plain.Of(row.From).Padded(fromWidth), look.Faint.Of(" → "), look.Plain.Of(row.To))
		}
		pathsWidth = max(pathsWidth, min(paths[i].Width(), room*3/4))
	}
	var lines []look.Line
	for i, row := range batch.Rows {
		rows := []look.Line{look.Join(paths[i].Padded(pathsWidth+1), look.Spaces(1), rowDetail(row))}
		if rows[0].Width() > room {
			rows = stacked(row, room)
		}
		lines = append(lines, look.Hang(look.Join(look.Spaces(2), actionStyle(row.Action).Of(string(row.Action))).Padded(leadWidth), rows)...)
	}
	if len(batch.Rows) > atAGlance {
		lines = append(lines, look.Paragraph(look.Bold.Of("  in all "), width, look.Plain.Of(batch.Summary()))...)
	}
	return lines
}

// stacked puts a row's destination under its source.
func stacked(row change.Row, room int) []look.Line {
	if row.From == "" || row.To == "" {
		return look.Join(look.Plain.Of(row.From+row.To+"  "), rowDetail(row)).Wrap(room)
	}
	return append(look.Plain.Of(row.From).Fold(room), look.Paragraph(look.Faint.Of("→ "), room, look.Join(look.Plain.Of(row.To+"  "), rowDetail(row)))...)
}

func rowDetail(row change.Row) look.Line {
	amount := text.Size(row.Size)
	if isFolder := strings.HasSuffix(cmp.Or(row.To, row.From), "/"); isFolder && row.Files == 0 || row.Detail == change.OfDatabase {
		amount = ""
	} else if isFolder {
		amount = text.Count(row.Files, "file") + ", " + amount
	}
	return look.Dotted(look.Faint.Of(amount), look.Faint.Of(row.Detail), look.Caution.Of(strings.Join(row.Warnings, ", ")))
}

func actionStyle(action change.Action) look.Style {
	switch action {
	case change.Delete:
		return look.Bad
	case change.Create, change.MakeFolder, change.Copy:
		return look.Good
	default:
		return look.Accent
	}
}
