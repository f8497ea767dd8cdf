package agent_test

import (
	"context"
	"slices"
	"testing"

	"tend/internal/agent"
	"tend/internal/executor/event"
	"tend/internal/executor/policy"
	"tend/internal/model"
)

// steering sends a message while the model is at work on a step.
func (f *fixture) steering(text string, next step) step {
	return func(ctx context.Context, onDelta func(model.Delta)) (model.Message, error) {
		f.Steer(agent.Message{Text: text})
		return next(ctx, onDelta)
	}
}

func TestASteeringMessageArrivesAtTheNextStep(t *testing.T) {
	f := newFixture(t, 0)
	f.saveSample("alpha")
	outcome := f.turn("Go.", f.steering("Also @a", calling("ls", "{}")), f.steering("One more.", saying("Early.")), saying("Late."))
	f.sent("a\n\nAlso a\n\n<attached>", "alpha", "Early.\nOne more.\n")
	if outcome.Text != "Late." || !slices.Contains(f.events, event.Event(event.UserMessage{Text: "Also @a"})) || len(f.TakeUndelivered()) > 0 {
		t.Errorf("the outcome is %+v", outcome)
	}
}

func TestSteeringEndsAGrantAtOnceAndLiftsADenialOnDelivery(t *testing.T) {
	f := newFixture(t, 0)
	f.Executor.Policy.SetMode(policy.Mode{AllowWrite: true, Approve: policy.Ask})
	answers := []policy.Key{policy.Remaining, policy.No, policy.Once}
	f.Executor.Approver = func(context.Context, policy.Question) (policy.Answer, error) {
		key := answers[0]
		if answers = answers[1:]; key == policy.No {
			f.Steer(agent.Message{Text: "Well, all right."})
		}
		return policy.Answer{Key: key}, nil
	}
	twice := calling("write", `{"path":"b","content":"1"}`, "write", `{"path":"b","content":"2"}`)
	f.turn("Go.", writing("a", "0"), f.steering("Careful.", twice), writing("b", "3"))
	f.sent("already said no")
	f.holds("b", "3")
}

func TestAnInterruptKeepsWhatWasStreamedAndReturnsWhatWasNotDelivered(t *testing.T) {
	f := newFixture(t, 0)
	ctx, interrupt := context.WithCancel(t.Context())
	f.script = []step{f.steering("Unsent.", func(_ context.Context, onDelta func(model.Delta)) (model.Message, error) {
		for _, delta := range []model.Delta{{Text: "Void."}, {Retry: &model.Retry{}}, {Text: "Half a"}} {
			onDelta(delta)
		}
		interrupt()
		return model.Message{}, nil
	})}
	if outcome, left := f.Turn(ctx, agent.Message{Text: "Go."}), f.TakeUndelivered(); outcome.Stop != agent.Interrupted || len(left) != 1 {
		t.Errorf("stopped with %s, and %v is left", outcome.Stop, left)
	}
	f.restart()
	f.turn("Well?")
	f.sent("Half a\n\n[interrupted by the user]", "!Void.", "!Unsent.")
}

func TestABlindModelGetsANoteInPlaceOfAnImage(t *testing.T) {
	f := newFixture(t, 0)
	f.SetModel(f, model.Info{Model: "blind", Blind: true, Window: 9000})
	f.must(f.Turn(t.Context(), agent.Message{Text: "See?", Images: []model.Image{{MediaType: "image/png"}}}).Err)
	if f.sent("images were left out"); len(f.last.Messages[0].Images) > 0 || f.Agent.Context().Window != 9000 {
		t.Errorf("sent %+v", f.last.Messages)
	}
}

func TestContextFollowsTheServersCount(t *testing.T) {
	f := newFixture(t, 0)
	f.saveSample(lines(800))
	first := f.turn("Go.", reading).Usage.Input
	counted, report := f.turn("Again.").Usage.Input, f.Agent.Context()
	if off := report.Used - counted; off < -10 || off > 20 || first <= counted {
		t.Errorf("the server counted %d, and the report is %+v", counted, report)
	}
	if largest := slices.MaxFunc(report.Parts, func(a, b agent.ContextPart) int { return a.Tokens - b.Tokens }); largest.Name != "tool output" {
		t.Errorf("the report is %+v", report)
	}
}
