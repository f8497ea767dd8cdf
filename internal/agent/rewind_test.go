package agent_test

import (
	"os"
	"strings"
	"testing"

	"tend/internal/agent"
	"tend/internal/base/fault"
	"tend/internal/executor/policy"
)

// threeTurns ends with a compacted conversation in a new process.
func threeTurns(t *testing.T) *fixture {
	f := newFixture(t, 0)
	f.Pinned = "early todo"
	f.turn("One.", writing("a", "1"))
	f.turn("Two.", writing("a", "2"), f.steering("Aside.", saying(lines(100))))
	f.Pinned = "late todo"
	f.turn("Three.", writing("b", "3"))
	_, err := f.Compact(t.Context(), "")
	f.must(err)
	f.restart()
	return f
}

func (f *fixture) rewindTo(index int, files bool) (agent.Rewound, error) {
	prompts, err := f.Prompts()
	f.must(err)
	return f.Rewind(f.TB.Context(), prompts[index].ID, files)
}

func TestRewindingWithFilesRestoresAllThatTheConversationKnew(t *testing.T) {
	f := threeTurns(t)
	ours := f.Session
	f.Close()
	f.start(0)
	f.turn("Elsewhere.", writing("other", "x"))
	f.Close()
	f.start(0)
	_, err := f.Resume(ours[:6])
	f.must(err)

	rewound, err := f.rewindTo(1, true)
	f.must(err)
	f.holds("a", "1")
	f.lacks("b")
	f.holds("other", "x")
	if f.restart(); rewound.Message.Text != "Two." || len(rewound.Reversed) != 2 || f.Pinned != "early todo" {
		t.Errorf("got %+v, with %q pinned", rewound, f.Pinned)
	}
	f.turn("Anew.", writing("a", "4"))
	f.sent("One.", "!Two.", "!Aside.", "!The notes.", "Anew.")
	f.holds("a", "4")
}

func TestRewindingWithoutFilesLeavesThemGuarded(t *testing.T) {
	f := threeTurns(t)
	_, err := f.rewindTo(1, false)
	f.must(err)
	f.turn("Anew.", writing("a", "4"))
	f.sent("kept the file changes", "error[stale]")
	f.holds("a", "2")
	f.holds("b", "3")
}

func TestARewindThatCannotUndoEverythingChangesNothing(t *testing.T) {
	f := threeTurns(t)
	f.saveSample("the person's own")
	if _, err := f.rewindTo(0, true); !fault.Is(err, fault.Conflict) {
		t.Errorf("got %v", err)
	}
	f.Executor.Policy.SetMode(policy.Mode{Plan: true})
	if _, err := f.rewindTo(2, true); !fault.Is(err, fault.NotAllowed) {
		t.Errorf("in plan mode, got %v", err)
	}
	f.holds("a", "the person's own")
	f.holds("b", "3")
	f.turn("Well?")
	f.sent("Three.")
}

func TestACopyRewindsWhatItSharesAndNothingLater(t *testing.T) {
	f := threeTurns(t)
	original := f.Agent
	f.start(0)
	_, err := f.Resume(original.Session)
	f.must(err)
	f.script = []step{writing("later", "x")}
	f.must(original.Turn(t.Context(), agent.Message{Text: "Four."}).Err)
	net, err := f.Executor.Journal.NetChange(f.Owns, func(string) bool { return true })
	if f.must(err); !strings.Contains(net.String(), "+++ b/a\n") || strings.Contains(net.String(), "later") {
		t.Errorf("the copy's changes add up to:\n%s", net)
	}
	_, err = f.rewindTo(0, true)
	f.must(err)
	f.lacks("a")
	f.holds("later", "x")
}

func TestALogCatchesUpOnceItCanBeWritten(t *testing.T) {
	f := newFixture(t, 0)
	f.must(os.WriteFile(f.Store.Dir, nil, 0o600))
	f.turn("One.", writing("a", "1"))
	f.must(os.Remove(f.Store.Dir))
	f.turn("Two.")
	f.restart()
	f.turn("Three.", writing("a", "2"))
	f.sent("One.", "Two.")
	f.holds("a", "2")
}

func TestAnAgentWithoutAStoreKeepsNoLog(t *testing.T) {
	f := newFixture(t, 0)
	store := f.Store
	f.Store = nil
	f.turn("One.", writing("a", "1"))
	_, err := f.Compact(t.Context(), "")
	f.must(err)
	f.turn("Two.")
	f.sent("One.", "conversation:\na")
	if infos, err := store.List(); err != nil || len(infos) > 0 {
		t.Errorf("the store has %v (%v)", infos, err)
	}
}
