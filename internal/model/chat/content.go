package chat

import (
	"slices"
	"strings"

	"tend/internal/model"
)

const (
	thinkOpen  = "<think>"
	thinkClose = "</think>"
	blanks     = " \t\r\n"
)

// contentReader parts a response's content from the reasoning that a local
// model starts it with, and keeps back what may turn out to be a call.
type contentReader struct {
	onDelta func(model.Delta)
	mayCall bool

	all strings.Builder
	// shown is how much of all has been reported, or skipped as a tag.
	shown int
	stage stage
	// thought is the reasoning, and answerAt is where the rest begins.
	thought  strings.Builder
	answerAt int
}

type stage int

const (
	undecided stage = iota
	thinking
	afterThinking
	answering
)

func (c *contentReader) add(piece string) {
	c.all.WriteString(piece)
	if c.stage == undecided {
		start := strings.TrimLeft(c.all.String(), blanks)
		switch {
		case strings.HasPrefix(start, thinkOpen):
			c.stage = thinking
			c.shown = c.all.Len() - len(start) + len(thinkOpen)
		case strings.HasPrefix(start, thinkClose): // the chat template opened it, and there was nothing to think
			c.stage = thinking
			c.shown = c.all.Len() - len(start)
		case strings.HasPrefix(thinkOpen, start), strings.HasPrefix(thinkClose, start):
			return
		}
	}
	if c.stage == thinking && !c.think() {
		return
	}
	rest := c.all.String()[c.shown:]
	if c.stage != answering {
		start := strings.TrimLeft(rest, blanks)
		if start == "" || c.mayCall && mayStartCall(start) {
			return
		}
		if c.stage == afterThinking {
			rest = start
		}
		c.stage = answering
	}
	c.shown = c.all.Len()
	c.onDelta(model.Delta{Text: rest})
}

// think reports more reasoning, and whether that has ended.
func (c *contentReader) think() bool {
	more, _, closed := strings.Cut(c.all.String()[c.shown:], thinkClose)
	if at := strings.LastIndex(more, "<"); !closed && at >= 0 && strings.HasPrefix(thinkClose, more[at:]) {
		more = more[:at]
	}
	c.shown += len(more)
	if more != "" {
		c.thought.WriteString(more)
		c.onDelta(model.Delta{Reasoning: more})
	}
	if closed {
		c.shown += len(thinkClose)
		c.answerAt = c.shown
		c.stage = afterThinking
	}
	return closed
}

func mayStartCall(text string) bool {
	return slices.ContainsFunc([]string{callOpen, functionOpen, mistralCalls, llamaCall, "{", "[{"}, func(mark string) bool {
		return strings.HasPrefix(text, mark) || strings.HasPrefix(mark, text)
	})
}

func (c *contentReader) finish() (thought, text string) {
	all := c.all.String()
	if c.stage == thinking {
		return c.thought.String(), ""
	}
	if c.answerAt > 0 {
		return c.thought.String(), strings.TrimLeft(all[c.answerAt:], blanks)
	}
	// Some chat templates write the opening tag themselves.
	before, after, closed := strings.Cut(all+"\n", "\n"+thinkClose+"\n")
	if closed && !strings.Contains(before, thinkOpen) && !inCodeBlock(before) {
		return before, strings.TrimLeft(strings.TrimSuffix(after, "\n"), blanks)
	}
	return "", all
}

// showRest reports the text if it was kept back.
func (c *contentReader) showRest(text string) {
	if c.stage != answering && text != "" {
		c.onDelta(model.Delta{Text: text})
	}
}

// inCodeBlock reports whether the end of the text is inside a fence.
func inCodeBlock(text string) bool { return strings.Count(text, "```")%2 == 1 }
