package console

import (
	"context"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"tend/internal/executor/policy"
	"tend/internal/ui/console/editor"
	"tend/internal/ui/console/look"
	"tend/internal/ui/console/show"
)

// question is answered with one key.
type question struct {
	ask     look.Line
	why     string
	choices []policy.Choice
	// takesReason is set if a no can have one. reason is set while it is being typed.
	takesReason bool
	reason      *editor.Editor
	answer      policy.Answer
}

// Approve implements [policy.Approver].
func (c *Console) Approve(ctx context.Context, asked policy.Question) (policy.Answer, error) {
	ask := show.Ask(asked.Effect)
	if command, ok := asked.Effect.(policy.Command); ok && command.About != "" {
		ask = look.Bold.Of("Let this command go on?")
	}
	q := &question{ask: look.Join(show.Agent(asked.Agent), ask), why: asked.Why, choices: asked.Choices, takesReason: true}
	detail := func(width int) []look.Line { return show.Effect(asked.Effect, width) }
	if err := c.ask(ctx, &openDialog{dialog: q, detail: detail, brief: show.Condensed(asked.Effect), unbidden: true}); err != nil {
		return policy.Answer{}, err
	}
	if q.answer.Reason != "" {
		c.print(show.Said("No: "+q.answer.Reason, nil, c.columns()))
	}
	return q.answer, nil
}

// Confirm asks for a yes or a no. All but the last line of the question is printed before it.
func (c *Console) Confirm(ctx context.Context, asked string) bool {
	asked = strings.TrimSpace(asked)
	last := strings.LastIndexByte(asked, '\n') + 1
	q := &question{ask: look.Bold.Of(asked[last:]), choices: []policy.Choice{{Key: policy.Once, Label: "yes"}, {Key: policy.No, Label: "no"}}}
	detail := func(width int) []look.Line { return show.Remark(strings.TrimSpace(asked[:last]), width) }
	return c.ask(ctx, &openDialog{dialog: q, detail: detail, unbidden: true}) == nil && q.answer.Key == policy.Once
}

func (q *question) answered() bool { return q.answer.Key != "" }

func (q *question) view(width, height int) panel {
	rows := title(q.ask, width, max(height-len(q.choices)-4, 1))
	if q.reason != nil {
		return field(q.reason, "Why not, or what to do instead", width, max(height/2, 1)).under(rows...).above(look.Faint.Of("  enter says no · esc goes back"))
	}
	if q.why != "" {
		rows = append(rows, look.Paragraph(look.Spaces(2), width, look.Caution.Of(q.why))...)
	}
	for _, choice := range q.choices {
		label := look.Plain.Of(choice.Label)
		if choice.Key == policy.No && q.takesReason {
			label = look.Dotted(label, look.Faint.Of("tab to give a reason"))
		}
		rows = append(rows, look.Paragraph((look.Accent|look.Bold).Of("  "+string(choice.Key)+"  "), width, label)...)
	}
	// A window that is narrowed wraps the rows above the cursor beyond recall, so the cursor waits on the first.
	return panel{rows, tea.NewCursor(0, 0)}
}

func (q *question) press(key tea.KeyPressMsg) bool {
	name := key.String()
	switch {
	case q.reason != nil && name == "enter":
		q.answer = policy.Answer{Key: policy.No, Reason: strings.TrimSpace(q.reason.Text())}
	case q.reason != nil && name == "esc":
		q.reason = nil
	case q.reason != nil:
		typeInto(q.reason, key)
	case name == "tab" && q.takesReason:
		q.reason = &editor.Editor{}
	case name == "esc":
		q.answer.Key = policy.No
	case q.offers(key):
		q.answer.Key = policy.Key(key.Text)
	default:
		return false
	}
	return true
}

// offers is false of a capital, which more likely starts a sentence.
func (q *question) offers(key tea.KeyPressMsg) bool {
	return slices.ContainsFunc(q.choices, func(choice policy.Choice) bool { return string(choice.Key) == key.Text })
}

// grants reports whether a key would allow more than what is shown.
func (q *question) grants(key tea.KeyPressMsg) bool {
	return q.reason == nil && q.offers(key) && key.Text != string(policy.Once) && key.Text != string(policy.No)
}

func (q *question) paste(pasted string) bool {
	if q.reason != nil {
		q.reason.Paste(pasted)
	}
	return q.reason != nil
}

func typeInto(e *editor.Editor, key tea.KeyPressMsg) {
	if key.Text != "" {
		e.Type(key.Text)
	} else {
		e.Press(key.String())
	}
}
