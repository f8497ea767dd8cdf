package console

import (
	"context"
	"slices"
	"time"

	"tend/internal/agent"
	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/executor/event"
	"tend/internal/model"
	"tend/internal/store/session"
	"tend/internal/ui/console/editor"
	"tend/internal/ui/console/look"
	"tend/internal/ui/console/markdown"
	"tend/internal/ui/console/show"
)

func (c *Console) renew(context.Context) (Reply, error) {
	c.Agent().Reset()
	c.post((*screen).forget)
	return Reply{Text: "This is a new conversation."}, nil
}

// forget drops what the screen knows of a conversation that has been left.
func (s *screen) forget() {
	s.activity = activity{}
	s.status.spent = model.Usage{}
	s.status.dollars = 0
	s.status.talked = false
}

func (c *Console) resume(ctx context.Context, prefix string) (Reply, error) {
	a := c.Agent()
	if prefix == "" {
		infos, err := a.Store.List()
		infos = slices.DeleteFunc(infos, func(info session.Info) bool { return info.ID == a.Session })
		if err != nil {
			return Reply{}, err
		} else if len(infos) == 0 {
			return Reply{Text: "This project has no other conversation."}, nil
		}
		choices := make([]Choice, len(infos))
		for i, info := range infos {
			choices[i] = Choice{c.brief(info.Title), info.Updated.Local().Format(time.DateTime)}
		}
		chosen, err := c.Choose(ctx, "Which conversation?", choices)
		if err != nil {
			return Reply{}, err
		}
		prefix = infos[chosen].ID
	}
	if _, err := a.Resume(prefix); err != nil {
		return Reply{}, err
	}
	c.post((*screen).forget)
	c.replay(a)
	return Reply{}, nil
}

// brief returns the start of a message, to stand for it in a list.
func (c *Console) brief(message string) string {
	return look.Plain.Of(text.OneLine(text.Head(message, 1000))).Clip(max(c.columns()-24, 12)).String()
}

// replay prints the end of a conversation that is taken up again.
func (c *Console) replay(a *agent.Agent) {
	const most = 30
	history, width := a.History(), c.columns()
	if len(history) == 0 {
		return
	}
	heading := "Going on with conversation " + a.Session + "."
	if len(history) > most {
		history, heading = history[len(history)-most:], heading+" This is its end; `tend sessions show` prints all."
	}
	var out transcript
	out.add(block, look.Paragraph(nil, width, look.Faint.Of(heading)))
	for _, message := range history {
		switch {
		case message.Digest != nil:
			out.add(block, look.Paragraph(nil, width, look.Faint.Of("What came before was summarised.")))
		case message.Role == model.User && !message.Aside:
			out.add(block, show.Said(message.Typed, nil, width))
		case message.Role == model.Assistant:
			var answer markdown.Stream
			out.add(block, slices.Concat(answer.Write(message.Text, min(width, widestProse)), answer.Close(min(width, widestProse))))
			for _, call := range message.Calls {
				past := event.Announce(a.Executor.Toolset, call)
				out.add(row, []look.Line{show.Call(look.Faint.Of("•"), past, nil, width)})
			}
		}
	}
	c.print(out.pending[1:])
	c.post(func(s *screen) { s.status.talked = true })
}

func (c *Console) rewind(ctx context.Context) (Reply, error) {
	a := c.Agent()
	prompts, err := a.Prompts()
	if err != nil {
		return Reply{}, err
	} else if len(prompts) == 0 {
		return Reply{}, fault.New(fault.NotFound, "there is no message to go back to. Send one first.")
	}
	slices.Reverse(prompts)
	choices := make([]Choice, len(prompts))
	for i, prompt := range prompts {
		choices[i] = Choice{c.brief(prompt.Message.Typed), prompt.Time.Local().Format(time.TimeOnly)}
	}
	chosen, err := c.Choose(ctx, "Go back to before which message?", choices)
	if err != nil {
		return Reply{}, err
	}
	scope, err := c.Choose(ctx, "What goes back?", []Choice{{"the conversation", "files stay as they are"}, {"the conversation and its files", "undoes the changes since"}})
	if err != nil {
		return Reply{}, err
	}
	rewound, err := a.Rewind(ctx, prompts[chosen].ID, scope == 1)
	if err != nil {
		return Reply{}, err
	}
	for _, reversed := range rewound.Reversed {
		c.print(show.Reversed(reversed, a.Executor.Journal, c.columns()))
	}
	draft := editor.Draft{Text: rewound.Message.Text, Pasted: rewound.Message.Literal}
	c.post(func(s *screen) { s.input.Set(draft.Then(s.input.Draft())) })
	return Reply{Text: "Went back. The message is in the draft again."}, nil
}
