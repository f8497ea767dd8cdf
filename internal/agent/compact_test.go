package agent_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"tend/internal/agent"
	"tend/internal/base/fault"
	"tend/internal/model"
)

func lines(n int) string { return strings.Repeat("some ordinary words on a line\n", n) }

func TestOldOutputGoesBeforeAnythingIsSummarised(t *testing.T) {
	f := newFixture(t, 16000)
	f.saveSample(lines(200))
	f.Pinned = "- [ ] the last todo"
	f.turn("Count the quinces.", append([]step{writing("new", "x")}, slices.Repeat([]step{reading}, 30)...)...)
	f.sent("Count the quinces.", "dropped to save room", "200|some", "- [ ] the last todo", "conversation:\nnew")
	if f.summaries+f.overflows > 0 || strings.Count(textOf(f.last), "the last todo") != 1 {
		t.Errorf("%d summaries and %d overflows, and then:\n%s", f.summaries, f.overflows, textOf(f.last))
	}
}

// Whatever a model does in a small window, the work goes on, what must stay
// stays, and a new process finds the same history.
func TestAnyConversationFitsASmallWindow(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 0))
			f := newFixture(t, 8000)
			if seed%3 == 0 {
				f.start(0) // only the server knows the window
			}
			f.saveSample(lines(150))
			f.Pinned = "- [ ] the last todo"
			kept := []string{"- [ ] the last todo", "Files changed in this conversation:\nfirst"}
			f.turn("Begin.", writing("first", "x"))
			for turn := range 8 {
				var script []step
				for i := range 3 + random.IntN(5) {
					script = append(script, []step{
						reading, calling(slices.Repeat([]string{"read", `{"path":"a"}`}, 1+random.IntN(40))...),
						calling("ls", fmt.Sprintf(`{"path":%q}`, lines(random.IntN(1200)))), writing(fmt.Sprint("made", turn, i), "x"),
					}[random.IntN(4)])
				}
				kept = append(kept, fmt.Sprintf("Task %d:  keep\nthis.", turn))
				f.turn(kept[len(kept)-1], append(script, saying(lines(random.IntN(200))))...)
				before := f.History()
				if f.restart(); !reflect.DeepEqual(before, f.History()) {
					t.Fatal("the resumed history differs")
				}
			}
			f.turn("End.")
			if f.sent(kept...); f.summaries == 0 || f.Info.Window > 0 && f.overflows > 0 {
				t.Errorf("%d summaries and %d overflows", f.summaries, f.overflows)
			}
		})
	}
}

func TestASmallerModelGetsTheSummaryInPieces(t *testing.T) {
	f := newFixture(t, 200_000)
	for i := range 10 {
		f.turn(fmt.Sprint("Task ", i), saying(lines(500)))
	}
	f.window = 8000
	f.SetModel(f, model.Info{Window: 8000})
	if outcome := f.turn("Next."); f.summaries < 9 || f.overflows > 0 || outcome.Usage.Output != f.summaries+1 {
		t.Errorf("%d summaries and %d overflows used %+v", f.summaries, f.overflows, outcome.Usage)
	}
	f.sent("Task 0", "Task 9", "The notes.", "Next.")
}

func TestAFailedSummaryLeavesTheHistory(t *testing.T) {
	for name, summarise := range map[string]step{
		"empty": saying(" "),
		"error": func(context.Context, func(model.Delta)) (model.Message, error) {
			return model.Message{}, errors.New("down")
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, 8000)
			f.summarise = summarise
			f.turn("Talk.", saying(lines(1500)))
			before := f.History()
			_, err := f.Compact(t.Context(), "")
			outcome := f.Turn(t.Context(), agent.Message{Text: "More."})
			if f.restart(); err == nil || outcome.Stop != agent.Failed || !reflect.DeepEqual(before, f.History()[:2]) {
				t.Errorf("compacting gave %v, and the turn %+v", err, outcome)
			}
			f.summarise = saying("The notes.")
			f.turn("Again.")
			f.sent("Talk.", "The notes.", "More.", "Again.")
		})
	}
}

func TestASummaryThatRunsOnIsCut(t *testing.T) {
	f := newFixture(t, 8000)
	f.summarise = func(ctx context.Context, onDelta func(model.Delta)) (model.Message, error) {
		for ctx.Err() == nil {
			onDelta(model.Delta{Text: "and so on "})
		}
		return model.Message{}, nil
	}
	f.turn("Talk.", saying(lines(500)))
	before := f.Agent.Context().Used
	_, err := f.Compact(t.Context(), "")
	if after := f.Agent.Context().Used; err != nil || after > 2500 || after >= before {
		t.Errorf("went from %d to %d tokens, with %v", before, after, err)
	}
}

func TestAMessageLargerThanTheWindowSpoilsOnlyItsTurn(t *testing.T) {
	f := newFixture(t, 8000)
	f.turn("First.")
	if outcome := f.Turn(t.Context(), agent.Message{Text: lines(2000)}); !fault.Is(outcome.Err, fault.TooLarge) {
		t.Errorf("got %+v", outcome)
	}
	f.turn("Shorter, then.")
	f.sent("First.", "1 more had no room", "Shorter, then.")
}

func TestOldMessagesGiveWayWhereThePromptFillsMostOfTheWindow(t *testing.T) {
	f := newFixture(t, 8000)
	f.Notes = func(int) (string, error) { return lines(680), nil }
	for turn := range 12 {
		f.turn(fmt.Sprint("Task ", turn, lines(40)))
	}
	if f.sent("Task 11"); f.summaries == 0 || f.overflows > 0 {
		t.Errorf("%d summaries and %d overflows", f.summaries, f.overflows)
	}
}
