package agent

import (
	"context"
	"slices"
	"strings"
	"sync"

	"tend/internal/base/text"
	"tend/internal/executor/event"
	"tend/internal/model"
	"tend/internal/store/session"
)

// inbox holds the messages that were sent during a turn.
type inbox struct {
	mu       sync.Mutex
	messages []Message
}

func (in *inbox) put(message Message) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.messages = append(in.messages, message)
}

func (in *inbox) waiting() bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	return len(in.messages) > 0
}

func (in *inbox) take() []Message {
	in.mu.Lock()
	defer in.mu.Unlock()
	messages := in.messages
	in.messages = nil
	return messages
}

// Steer sends a message into the running turn. The model gets it with its next
// request, and [event.UserMessage] says when.
//
// The grant for the turn's remaining changes ends at once. A denial is lifted
// only on delivery: calls that are already on their way know nothing of the message.
func (a *Agent) Steer(message Message) {
	a.Executor.Policy.TurnEnded()
	a.inbox.put(message)
}

// TakeUndelivered withdraws the steering messages that the model has not got.
// Call it after each turn, as one may have come too late.
func (a *Agent) TakeUndelivered() []Message { return a.inbox.take() }

func (a *Agent) deliver(ctx context.Context) {
	if ctx.Err() != nil {
		return
	}
	messages := a.inbox.take()
	if slices.ContainsFunc(messages, func(m Message) bool { return m.Guest == "" }) || a.answered {
		a.answered = false
		a.Executor.Policy.UserSpoke()
	}
	for _, message := range messages {
		a.Executor.Emit(event.UserMessage{Text: message.Text, Guest: message.Guest})
		if err := a.admit(ctx, message); err != nil {
			a.notify("Note that %v", err)
			a.addAside("[A message to you was withheld by a hook.]")
			continue
		}
		a.addUserMessage(ctx, message, false)
	}
}

// signed returns a guest's message as the model and the log get it, and any other as it is.
func (m Message) signed() Message {
	if m.Guest != "" {
		m.Text = "[from the guest " + m.Guest + "] " + m.Text
		m.Literal = []text.Span{{End: len(m.Text)}}
	}
	return m
}

// notOwn returns the parts of the text that the user did not type, if an @ in them could matter.
func (m Message) notOwn() []text.Span {
	switch {
	case !strings.Contains(m.Text, "@"):
		return nil
	case m.FromStdin:
		return []text.Span{{End: len(m.Text)}}
	default:
		return m.Literal
	}
}

func (a *Agent) addUserMessage(ctx context.Context, message Message, opensTurn bool) {
	message = message.signed()
	a.trail = nil
	rights := describeRights(a.Executor.Mode())
	a.preparePrefix(ctx, rights)
	if a.told != "" && rights != a.told {
		a.news = append(a.news, rights+a.newlyLoadable())
	}
	words, content, images := a.expand(ctx, message)
	images = slices.Concat(message.Images, images)
	if len(images) > 0 && a.Info.Blind {
		a.notify("%s cannot see images, so none was sent.", a.Info.Model)
		images, a.news = nil, append(a.news, "The user's images were left out, as you cannot see them.")
	}
	var out strings.Builder
	out.WriteString(words + content + message.Attached)
	for _, news := range a.news {
		out.WriteString("\n\n[" + news + "]")
	}
	a.told = rights
	a.news = nil
	a.add(session.Message{Message: model.Message{Role: model.User, Text: out.String(), Images: images, Tools: a.untoldTools()}, Typed: message.Text, Literal: message.notOwn(), Opens: opensTurn})
}
