package console

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"tend/internal/agent"
	"tend/internal/app"
	"tend/internal/base/text"
	"tend/internal/executor/event"
	"tend/internal/model"
	"tend/internal/ui/console/editor"
	"tend/internal/ui/console/look"
	"tend/internal/ui/console/show"
)

// job is the one piece of work that has the agent: a turn, the start, or a command.
type job struct {
	label           string
	isTurn, stopped bool
	began           time.Time
	cancel          context.CancelFunc
}

// outgoing is a message or a command on its way.
type outgoing struct {
	draft  editor.Draft
	images []attachment
	guest  string
	// isCommand is set only for what the person typed.
	isCommand bool
}

type attachment struct {
	name  string
	image model.Image
}

// literal returns a draft in which an @ means nothing.
func literal(message string) editor.Draft {
	return editor.Draft{Text: message, Pasted: []text.Span{{End: len(message)}}}
}

func (o outgoing) message() agent.Message {
	message := agent.Message{Text: o.draft.Text, Literal: o.draft.Pasted, Guest: o.guest}
	for _, attached := range o.images {
		message.Images = append(message.Images, attached.image)
	}
	return message
}

func names(images []attachment) []string {
	var names []string
	for _, attached := range images {
		names = append(names, attached.name)
	}
	return names
}

// launch runs work beside the screen, and then what it returns on the screen.
func (s *screen) launch(label string, work func(context.Context) func()) {
	ctx, cancel := context.WithCancel(s.ctx)
	s.job = &job{label: label, began: time.Now(), cancel: cancel}
	s.beside(func() {
		defer cancel()
		finish := work(ctx)
		facts := factsOf(s.conversation())
		s.post(func(s *screen) {
			stopped := s.job.stopped
			s.job = nil
			s.status.facts = facts
			s.activity.progress = event.Progress{}
			finish()
			s.sendWaiting(stopped)
		})
	})
}

func (s *screen) stop() {
	if s.job != nil {
		s.job.cancel()
		s.job.stopped = true
		s.job.label = "Stopping"
	}
}

// sendWaiting goes on with what was typed meanwhile. After a stop, that returns to the draft.
func (s *screen) sendWaiting(stopped bool) {
	waiting := s.waiting
	s.waiting = nil
	if s.leaving {
		return
	}
	if !stopped {
		for _, next := range waiting {
			if !s.leaving {
				s.send(next)
			}
		}
		return
	}
	for _, unsent := range slices.Backward(waiting) {
		if unsent.guest != "" {
			s.out.add(block, show.Notice("A message from "+unsent.guest+" was not sent, as you stopped the turn: "+unsent.draft.Text, s.width))
			continue
		}
		s.input.Set(unsent.draft.Then(s.input.Draft()))
		s.input.images = slices.Concat(unsent.images, s.input.images)
	}
}

func (s *screen) begin(start func(context.Context) (*app.Conversation, error)) {
	s.out.pending = show.Banner(s.Version, s.root, s.Home, s.width)
	first := outgoing{draft: editor.Draft{Text: s.First.Text}}
	for _, image := range s.First.Images {
		first.images = append(first.images, attachment{strings.TrimPrefix(image.MediaType, "image/") + ", " + text.Size(int64(len(image.Data))), image})
	}
	if strings.TrimSpace(first.draft.Text) == "" {
		s.input.images = first.images
	} else {
		s.waiting = slices.Insert(s.waiting, 0, first)
	}
	s.launch("Starting", func(ctx context.Context) func() {
		started, err := start(ctx)
		if err != nil || started == nil {
			return func() {
				s.failure = err
				s.leave()
			}
		}
		s.started.Store(true)
		s.replay(started)
		return func() { s.status.mayApproveAll = s.status.approvesAll() }
	})
}

// send acts on a message or command now, or as soon as it can.
func (s *screen) send(o outgoing) {
	switch {
	case o.isCommand:
		s.runCommand(o)
	case s.job == nil:
		s.startTurn(o)
	case s.job.isTurn && !s.job.stopped:
		s.conversation().Steer(o.message())
		s.steered = append(s.steered, o)
	default:
		s.waiting = append(s.waiting, o)
	}
}

func (s *screen) echo(o outgoing) {
	s.out.add(block, show.Said(event.Labelled(o.guest, o.draft.Text), names(o.images), s.width))
}

func (s *screen) startTurn(o outgoing) {
	s.echo(o)
	s.status.talked = true
	s.activity.changed = show.Tally{}
	s.activity.step = ""
	s.launch("Working", func(ctx context.Context) func() {
		began := time.Now()
		outcome := s.conversation().Turn(ctx, o.message())
		took := time.Since(began)
		return func() { s.turnEnded(outcome, took) }
	})
	s.job.isTurn = true
}

func (s *screen) turnEnded(outcome agent.Outcome, took time.Duration) {
	s.endAnswer()
	s.conversation().TakeUndelivered() // steered has the same ones
	s.waiting = append(s.steered, s.waiting...)
	s.steered = nil
	s.activity.running = nil
	s.status.settle(outcome.Usage)
	s.report(outcome.Err)
	s.out.add(block, show.Receipt(s.activity.changed, took, outcome.Usage, s.width))
	s.attention.finished = took > longWait
	s.offerPlan(outcome)
}

func (s *screen) report(err error) {
	if errors.Is(err, context.Canceled) {
		s.out.add(block, []look.Line{look.Caution.Of("■ Stopped.")})
	} else if err != nil && !errors.Is(err, app.ErrDismissed) {
		s.out.add(block, show.Failure(err, s.width))
	}
}
