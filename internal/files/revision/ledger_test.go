package revision

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/change"
	"tend/internal/files/workspace"
)

// tracked is a ledger and one real file.
type tracked struct {
	*testing.T
	*Ledger
	files *workspace.Workspace
	abs   string
}

const allowed = fault.Code("")

func track(t *testing.T, content string) tracked {
	files, err := workspace.Open(workspace.Options{Root: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	f := tracked{t, NewLedger(func(string) []byte { return nil }), files, filepath.Join(files.Root, "f")}
	f.save(content)
	return f
}

func digest(content string) string { return change.Digest([]byte(content)) }

func (f tracked) save(content string) {
	if err := os.WriteFile(f.abs, []byte(content), 0o600); err != nil {
		f.Fatal(err)
	}
}

func (f tracked) saw(content string, start, end int) {
	f.Saw(f.abs, Reading{Digest: digest(content), Whole: text.Span{End: len(content)}, Shown: []text.Span{{Start: start, End: end}}, Data: []byte(content)})
}

func (f tracked) check(named string, need Need) error {
	return f.Check(change.NewDraft(f.files.Name), Claim{Path: workspace.Path{Abs: f.abs, Name: "f"}, Named: named, Need: need})
}

// rules checks the outcome for an edit, a patch and a write.
func (f tracked) rules(named string, want ...fault.Code) {
	f.Helper()
	for i, need := range []Need{IfKnown, Exact, Whole} {
		if err := f.check(named, need); (err == nil) != (want[i] == allowed) || err != nil && !fault.Is(err, want[i]) {
			f.Errorf("need %d, named %q: got %v, want %q", need, named, err, want[i])
		}
	}
}

func TestANamedStateMustBeCurrent(t *testing.T) {
	f := track(t, "one\n")
	f.rules("", allowed, fault.RevisionRequired, fault.RevisionRequired)
	for _, named := range []string{digest("one\n"), digest("one\n")[:8], " #" + strings.ToUpper(digest("one\n")[:8])} {
		f.rules(named, allowed, allowed, allowed)
	}
	f.rules(digest("two\n"), fault.Stale, fault.Stale, fault.Stale)
	f.rules(digest("one\n")[:7], fault.Invalid, fault.Invalid, fault.Invalid)
}

func TestPagesOfOneRevisionAddUp(t *testing.T) {
	f := track(t, "a\nb\nc\n")
	f.saw("a\nB\nc\n", 2, 4)
	f.saw("a\nb\nc\n", 0, 2)
	f.saw("a\nb\nc\n", 4, 6)
	f.Restore(f.Since(nil)) // as when a conversation is resumed
	f.rules("", allowed, allowed, fault.RevisionRequired)
	f.saw("a\nb\nc\n", 2, 4)
	f.rules("", allowed, allowed, allowed)
}

func TestSomeoneElsesSaveIsStaleAndShown(t *testing.T) {
	f := track(t, "one\n")
	f.saw("one\n", 0, 4)
	f.save("two\n")
	f.rules("", fault.Stale, fault.Stale, fault.Stale)
	if err := f.check("", Whole); !strings.Contains(err.Error(), "-one\n+two\n") {
		t.Errorf("the error lacks the difference: %v", err)
	}
	f.save("one\n")
	f.rules("", allowed, allowed, allowed)
}

func TestOnlyAnEditLandsOnTheConversationsOwnCommand(t *testing.T) {
	f := track(t, "one\n")
	f.saw("one\n", 0, 4)
	f.During(func() { f.save("formatted\n") })
	f.rules("", allowed, fault.Stale, fault.Stale)
	f.rules(digest("one\n"), allowed, fault.Stale, fault.Stale)
}

func TestACommandDoesNotHideAnEarlierSave(t *testing.T) {
	f := track(t, "one\n")
	f.saw("one\n", 0, 4)
	f.save("theirs\n")
	f.During(func() { f.save("formatted\n") })
	f.rules("", fault.Stale, fault.Stale, fault.Stale)
}

func TestADeletedFileIsStaleOnce(t *testing.T) {
	f := track(t, "one\n")
	f.saw("one\n", 0, 4)
	if err := os.Remove(f.abs); err != nil {
		t.Fatal(err)
	}
	if err := f.check("", Whole); !fault.Is(err, fault.Stale) {
		t.Errorf("got %v, want stale", err)
	}
	f.rules("", allowed, allowed, allowed)
}

func TestKeptContentIsBounded(t *testing.T) {
	f := track(t, "")
	data := make([]byte, MaxKept)
	for i := range 3 * keptBudget / MaxKept {
		f.Saw(f.abs, Reading{Digest: digest(strings.Repeat("x", i)), Data: data})
	}
	if f.keptSize > keptBudget || f.content(digest("")) != nil {
		t.Errorf("%d bytes are kept, and the oldest content should be gone", f.keptSize)
	}
}
