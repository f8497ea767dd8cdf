package headless

import (
	"context"

	"tend/internal/app"
	"tend/internal/store/trust"
)

// Terminal is the front end of plain lines.
type Terminal struct {
	printer  *Printer
	prompter *Prompter
}

// NewTerminal returns a front end that shows calls unless it is quiet.
func NewTerminal(streams Streams, quiet bool) *Terminal {
	printer := &Printer{Streams: streams, Quiet: quiet}
	return &Terminal{printer: printer, prompter: NewPrompter(streams, printer)}
}

// FrontEnd describes the terminal to a project. It asks only if a person types the input.
func (t *Terminal) FrontEnd(name string) app.FrontEnd {
	front := app.FrontEnd{Name: name, Progress: t.printer.Err, Redraws: t.printer.ErrTerminal}
	front.Emit = t.printer.Emit
	front.Reviewer = t.prompter
	if t.printer.InTerminal {
		front.Approver = t.prompter.Approve
		front.Inquirer = t.prompter.Inquire
		front.Confirm = t.prompter.Confirm
	}
	return front
}

// AskTrust shows what a project's own configuration would do, and asks whether to trust it.
func (t *Terminal) AskTrust(ctx context.Context, review trust.Review) (bool, error) {
	t.printer.Say("%s", DescribeTrust(review))
	return t.prompter.confirmTrust(ctx)
}
