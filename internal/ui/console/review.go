package console

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"tend/internal/app"
	"tend/internal/ui/console/look"
	"tend/internal/ui/console/show"
)

// verdict asks whether to keep a piece of a change, and is answered with one key.
type verdict struct {
	app.ReviewQuestion
	key       app.ReviewKey
	dismissed bool
}

// Judge implements [app.Reviewer].
func (c *Console) Judge(ctx context.Context, question app.ReviewQuestion) (app.ReviewKey, error) {
	v := &verdict{ReviewQuestion: question}
	detail := func(width int) []look.Line { return show.Preview(question.Preview, width) }
	if err := c.ask(ctx, &openDialog{dialog: v, detail: detail}); err != nil {
		return "", err
	}
	if v.dismissed {
		return "", app.ErrDismissed
	}
	if v.key != app.CommentOn {
		c.print([]look.Line{look.Faint.Of("  → " + v.key.Label())})
	}
	return v.key, nil
}

// Comment implements [app.Reviewer].
func (c *Console) Comment(ctx context.Context) (string, error) {
	comment, err := c.Input(ctx, "Your comment", "It goes to the model with your next message", false)
	if comment != "" {
		c.print(show.Said(comment, nil, c.columns()))
	}
	return comment, err
}

func (v *verdict) answered() bool { return v.key != "" || v.dismissed }

func (v *verdict) view(width, _ int) panel {
	const column = 34
	rows := title(look.Dotted(look.Bold.Of("Keep this change?"), look.Faint.Of(v.Place)), width, 2)
	perRow := 1
	if width >= 2*column+4 {
		perRow = 2
	}
	for keys := range slices.Chunk(v.Keys, perRow) {
		var row look.Line
		for _, key := range keys {
			row = look.Join(row.Padded(min(row.Width(), 1)*column), (look.Accent | look.Bold).Of("  "+string(key)+"  "), keyStyle(key).Of(key.Label()))
		}
		rows = append(rows, row.Clip(width))
	}
	rows = append(rows, look.Faint.Of("  files change when you finish · esc leaves all as it is").Clip(width))
	return panel{rows, tea.NewCursor(0, 0)}
}

func keyStyle(key app.ReviewKey) look.Style {
	switch key {
	case app.KeepPiece:
		return look.Good | look.Bold
	case app.RejectPiece:
		return look.Bad | look.Bold
	default:
		return look.Plain
	}
}

// press takes every letter, so that a slip does not start a message.
func (v *verdict) press(key tea.KeyPressMsg) bool {
	if slices.Contains(v.Keys, app.ReviewKey(key.Text)) {
		v.key = app.ReviewKey(key.Text)
	}
	v.dismissed = key.String() == "esc"
	return v.dismissed || key.Text != ""
}

func (v *verdict) paste(string) bool { return false }
