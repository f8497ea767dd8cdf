package headless

import (
	"context"
	"errors"
	"io"
	"strings"

	"tend/internal/executor/event"
	"tend/internal/tool"
)

// Inquire implements [tool.Inquirer].
func (p *Prompter) Inquire(ctx context.Context, inquiry tool.Inquiry) (string, error) {
	p.hold.Lock()
	defer p.hold.Unlock()
	// Any line would do as an answer, so none that was typed earlier may be taken for one.
	p.setAsideEarlyLines(ctx)
	// The bar keeps the model's words from passing for tend's own question about a change.
	p.Say("\n%s\n  | %s", event.Labelled(inquiry.Agent, "The agent asks:"), strings.ReplaceAll(inquiry.Question, "\n", "\n  | "))
	for i, choice := range inquiry.Choices {
		p.Say("  %s  %s", inquiry.Key(i), choice)
	}
	if len(inquiry.Choices) > 0 {
		p.Say("Pick one, or answer in your own words. Enter alone gives no answer.")
	} else {
		p.Say("Enter alone gives no answer.")
	}
	_, _ = io.WriteString(p.Err, "answer> ")
	typed, err := p.read(ctx)
	if err != nil {
		p.Say("")
	}
	if errors.Is(err, io.EOF) {
		return "", nil
	}
	return typed, err
}
