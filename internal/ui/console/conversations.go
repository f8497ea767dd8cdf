package console

import (
	"slices"

	"tend/internal/app"
	"tend/internal/base/text"
	"tend/internal/executor/event"
	"tend/internal/model"
	"tend/internal/ui/console/look"
	"tend/internal/ui/console/markdown"
	"tend/internal/ui/console/show"
)

// forget drops what the screen knows of a conversation that has been left.
func (s *screen) forget() {
	s.activity = activity{}
	s.status.spent = model.Usage{}
	s.status.dollars = 0
	s.status.talked = false
}

// brief returns the start of a message, to stand for it in a list.
func (c *Console) brief(message string) string {
	return look.Plain.Of(text.OneLine(text.Head(message, 1000))).Clip(max(c.columns()-24, 12)).String()
}

// replay prints the end of a conversation that is taken up again.
func (c *Console) replay(resumed *app.Conversation) {
	const most = 30
	history := resumed.History()
	width := c.columns()
	if len(history) == 0 {
		return
	}
	heading := "Going on with conversation " + resumed.Session + "."
	if len(history) > most {
		history = history[len(history)-most:]
		heading += " This is its end; `tend sessions show` prints all."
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
				past := event.Announce(resumed.Executor.Toolset, call)
				out.add(row, []look.Line{show.Call(look.Faint.Of("•"), past, nil, width)})
			}
		}
	}
	c.print(out.pending[1:])
	c.post(func(s *screen) { s.status.talked = true })
}
