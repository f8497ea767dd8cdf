package console

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"

	"tend/internal/app"
	"tend/internal/tool"
	"tend/internal/ui/console/editor"
	"tend/internal/ui/console/look"
	"tend/internal/ui/console/show"
)

// form is answered with Enter: by an entry of its list, or by what was typed.
type form struct {
	ask               look.Line
	placeholder, keys string
	choices           []app.Choice
	// narrows is set if typing narrows the list. open is set if what is typed may itself be the answer.
	narrows, open, secret bool

	line editor.Editor
	menu
	// offered holds the index in choices of each of the menu's entries.
	offered          []int
	ended, dismissed bool
}

// Choose returns the index of the person's choice.
func (c *Console) Choose(ctx context.Context, question string, choices []app.Choice) (int, error) {
	choices = slices.Clone(choices)
	for i := range choices {
		choices[i].Label = c.brief(choices[i].Label)
	}
	f := &form{ask: look.Bold.Of(question), choices: choices, narrows: true, placeholder: "Type to narrow the list", keys: "enter chooses · esc closes"}
	if err := c.fill(ctx, f); err != nil {
		return 0, err
	}
	return f.offered[f.selected], nil
}

// Suggest returns the label of the person's choice or, if none fits, what they typed.
func (c *Console) Suggest(ctx context.Context, question string, choices []app.Choice) (string, error) {
	f := &form{
		ask: look.Bold.Of(question), choices: choices, narrows: true, open: true,
		placeholder: "Type to narrow the list, or any other name", keys: "enter chooses · esc closes",
	}
	if err := c.fill(ctx, f); err != nil {
		return "", err
	}
	return f.text(), nil
}

// Input returns what the person types. A secret is not shown.
func (c *Console) Input(ctx context.Context, question, hint string, secret bool) (string, error) {
	f := &form{ask: look.Bold.Of(question), open: true, secret: secret, placeholder: hint, keys: "enter goes on · esc closes"}
	if err := c.fill(ctx, f); err != nil {
		return "", err
	}
	return f.text(), nil
}

func (c *Console) fill(ctx context.Context, f *form) error {
	f.narrow()
	if err := c.ask(ctx, &openDialog{dialog: f}); err != nil || !f.dismissed {
		return err
	}
	return app.ErrDismissed
}

// Inquire implements [tool.Inquirer].
func (c *Console) Inquire(ctx context.Context, inquiry tool.Inquiry) (string, error) {
	f := &form{ask: look.Bold.Of("Your answer"), open: true, placeholder: "In your own words", keys: "enter answers · esc gives no answer"}
	for i, choice := range inquiry.Choices {
		f.choices = append(f.choices, app.Choice{Label: inquiry.Key(i) + "  " + choice})
		f.placeholder = "Pick one, or answer in your own words"
	}
	f.narrow()
	detail := func(width int) []look.Line { return show.Inquiry(inquiry, width) }
	if err := c.ask(ctx, &openDialog{dialog: f, detail: detail, unbidden: true}); err != nil || f.dismissed {
		return "", err
	}
	typed := f.line.Text()
	if f.selected >= 0 {
		typed = inquiry.Choices[f.selected]
	}
	if answer, _ := inquiry.Choose(typed); answer != "" {
		c.print(show.Said(answer, nil, c.columns()))
	}
	return typed, nil
}

func (f *form) answered() bool { return f.ended }

func (f *form) text() string {
	if f.selected >= 0 && f.selected < len(f.offered) && f.offered[f.selected] < len(f.choices) {
		return f.choices[f.offered[f.selected]].Label
	}
	return strings.TrimSpace(f.line.Text())
}

func (f *form) narrow() {
	typed := strings.TrimSpace(f.line.Text())
	f.options = nil
	f.offered = nil
	f.selected = 0
	for i, choice := range f.choices {
		if !f.narrows || strings.Contains(strings.ToLower(choice.Label+" "+choice.About), strings.ToLower(typed)) {
			if choice.Label == typed {
				f.selected = len(f.options)
			}
			f.options, f.offered = append(f.options, option{look.Plain.Of(choice.Label), look.Faint.Of(choice.About)}), append(f.offered, i)
		}
	}
	switch {
	case !f.narrows:
		f.selected = -1 // an Enter that was meant for something else picks nothing
	case f.open && typed != "" && !slices.ContainsFunc(f.choices, func(choice app.Choice) bool { return choice.Label == typed }):
		f.options, f.offered = append(f.options, option{look.Plain.Of(typed), look.Faint.Of("as typed")}), append(f.offered, len(f.choices))
	}
}

func (f *form) view(width, height int) panel {
	line := &f.line
	if f.secret {
		line = &editor.Editor{}
		line.Type(strings.Repeat("•", min(utf8.RuneCountInString(f.line.Text()), width-4)))
	}
	typed := field(line, f.placeholder, width, max(height/3, 1)).under(title(f.ask, width, 3)...)
	return typed.above(f.rows(width, min(height-len(typed.rows)-2, 12))...).above(look.Faint.Of("  " + f.keys))
}

func (f *form) press(key tea.KeyPressMsg) bool {
	switch name, before := key.String(), f.line.Text(); {
	case name == "esc":
		f.ended, f.dismissed = true, true
	case name == "enter":
		f.ended = f.open || len(f.offered) > 0
	case name == "down" && f.selected < 0 && len(f.options) > 0:
		f.selected = 0
	case len(f.options) > 0 && f.menu.press(name):
	default:
		typeInto(&f.line, key)
		if f.line.Text() != before {
			f.narrow()
		}
	}
	return true
}

func (f *form) paste(pasted string) bool {
	f.line.Paste(pasted)
	f.narrow()
	return true
}
