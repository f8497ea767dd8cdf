package share

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"tend/internal/agent"
	"tend/internal/app"
	"tend/internal/executor/event"
	"tend/internal/executor/policy"
	"tend/internal/tool"
)

// Sharing implements [app.Sharing] for one front end. It does nothing until /share is typed.
type Sharing struct {
	project *app.Project
	deliver func(guest, message string)

	// changing keeps one /share from another, as the console runs them beside a turn.
	changing sync.Mutex
	host     atomic.Pointer[Host]
}

// Attach hands a project to a front end, with the sharing in the way of its
// events and questions. deliver gets the guests' messages. The caller must Close it.
func Attach(project *app.Project, front app.FrontEnd, deliver func(guest, message string)) *Sharing {
	s := &Sharing{project: project, deliver: deliver}
	shared := front
	shared.Sharing = s
	shared.Emit = func(e event.Event) {
		s.tell(func(h *Host) { h.Emit(e) }) // first, as a front end may be held while a question is open
		front.Emit(e)
	}
	if front.Approver != nil {
		shared.Approver = func(ctx context.Context, question policy.Question) (policy.Answer, error) {
			s.tell(func(h *Host) {
				h.Asked(project.Secrets.Text(event.Labelled(question.Agent, question.Effect.Summary()) + "\n" + question.Effect.Detail()))
			})
			return front.Approver(ctx, question)
		}
	}
	if front.Inquirer != nil {
		shared.Inquirer = func(ctx context.Context, inquiry tool.Inquiry) (string, error) {
			s.tell(func(h *Host) { h.Asked(event.Labelled(inquiry.Agent, inquiry.Question)) })
			return front.Inquirer(ctx, inquiry)
		}
	}
	project.Attach(shared)
	return s
}

func (s *Sharing) tell(publish func(*Host)) {
	if host := s.host.Load(); host != nil {
		publish(host)
	}
}

// TurnBegan shows guests the message that opens a turn.
func (s *Sharing) TurnBegan(message agent.Message) {
	s.tell(func(h *Host) { h.Emit(event.UserMessage{Text: message.Text, Guest: message.Guest}) })
}

// TurnEnded tells guests that the model has stopped.
func (s *Sharing) TurnEnded(outcome agent.Outcome) {
	s.tell(func(h *Host) { h.TurnEnded(outcome.Err) })
}

// Close ends the sharing, if it has begun.
func (s *Sharing) Close() {
	host := s.host.Swap(nil)
	if host != nil {
		host.Close()
	}
}

// Share carries out /share.
func (s *Sharing) Share(ctx context.Context, c *app.Conversation, access app.Access) (string, error) {
	s.changing.Lock()
	defer s.changing.Unlock()
	if access == app.Off {
		s.Close()
		return "This conversation is not shared now.", nil
	}
	if s.host.Load() == nil {
		if err := s.open(ctx, c); err != nil {
			return "", err
		}
	}
	host := s.host.Load()
	if access != app.AsBefore {
		host.AllowSending(access == app.Send)
	}
	rights := "Guests can only watch; /share send lets them send messages."
	if host.MaySend() {
		rights = "Guests may send messages, and what you approve without a question holds for those too; /share watch ends that."
	}
	if guests := host.Guests(); len(guests) > 0 {
		rights += "\nHere now: " + strings.Join(guests, ", ")
	}
	return fmt.Sprintf("Shared from its start, until /share off. In another terminal: tend join %s\n%s\nThe socket is %s", host.ID, rights, host.Path()), nil
}

func (s *Sharing) open(ctx context.Context, c *app.Conversation) error {
	host, err := Start(ctx, Options{
		Folder: app.ShareFolder(), Project: s.project.Workspace.Root, Model: c.Info.Model, Deliver: s.deliver, Notify: s.project.Notify,
	})
	if err != nil {
		return err
	}
	// The log, unlike the history, may be read during a turn. Before the first message there is none.
	info, err := c.Store.Find(c.Session)
	if err == nil {
		transcript, _ := info.Transcript() // guests get what can be read
		host.Recall(transcript, c.Executor.Toolset)
	}
	s.host.Store(host)
	return nil
}
