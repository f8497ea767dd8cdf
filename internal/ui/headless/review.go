package headless

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"tend/internal/app"
	"tend/internal/base/text"
)

// Judge implements [app.Reviewer]. The end of the input leaves the review.
func (p *Prompter) Judge(ctx context.Context, question app.ReviewQuestion) (app.ReviewKey, error) {
	p.Say("\n%sKeep this change? (%s)", text.Valid(question.Preview.String()), question.Place)
	keys := make([]string, len(question.Keys))
	for i, key := range question.Keys {
		keys[i] = string(key)
		p.Say("  %s  %s", key, key.Label())
	}
	for {
		typed, err := p.reviewLine(ctx, strings.Join(keys, "/"))
		if err != nil {
			return "", err
		}
		if key := strings.ToLower(typed); slices.Contains(keys, key) {
			return app.ReviewKey(key), nil
		}
		p.Say("Type one of the letters, then Enter. Ctrl+C leaves all as it is.")
	}
}

// Comment implements [app.Reviewer].
func (p *Prompter) Comment(ctx context.Context) (string, error) { return p.reviewLine(ctx, "comment") }

func (p *Prompter) reviewLine(ctx context.Context, prompt string) (string, error) {
	_, _ = io.WriteString(p.Err, prompt+"> ")
	typed, err := p.Message(ctx)
	if err != nil || !p.InTerminal {
		p.Say("")
	}
	if errors.Is(err, io.EOF) {
		return "", app.ErrDismissed
	}
	return strings.TrimSpace(typed), err
}
