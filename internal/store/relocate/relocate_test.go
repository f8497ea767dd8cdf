package relocate_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"tend/internal/files/change"
	"tend/internal/files/workspace"
	"tend/internal/store/relocate"
)

// failing is a store that stops after each step once its allowance is spent.
type failing struct {
	relocate.Store
	steps *int
}

func (f failing) spend(err error) error {
	if *f.steps--; *f.steps == 0 {
		return errors.New("cut short")
	}
	return err
}

func (f failing) Take(ctx context.Context, root, transit string, wanted func(string) bool) error {
	return f.spend(f.Store.Take(ctx, root, transit, wanted))
}

func (f failing) Put(ctx context.Context, transit, from, to string) error {
	return f.spend(f.Store.Put(ctx, transit, from, to))
}

func TestASwapThatIsCutShortIsFinishedFromEitherSide(t *testing.T) {
	const allSteps = 8
	for round := range 2 * allSteps {
		top := workspace.Physical(t.TempDir())
		in := func(parts ...string) string { return filepath.Join(append([]string{top}, parts...)...) }
		check := func(errs ...error) {
			t.Helper()
			if err := errors.Join(errs...); err != nil {
				t.Fatal(err)
			}
		}
		steps := round/2 + 1
		tracker := relocate.Tracker{Dir: in("projects"), Notify: func(string) {}, Stores: map[string]relocate.Store{
			"notes":    failing{relocate.Folders{Dir: in("notes")}, &steps},
			"messages": failing{relocate.Logs{Dir: in("messages")}, &steps},
		}}
		files := func(name string) []string {
			return []string{in("notes", change.Key(in(name)), "note"), in("messages", change.Key(in(name))+".jsonl")}
		}
		names := []string{"a", "b"}
		for _, name := range names {
			check(os.Mkdir(in(name), 0o700), tracker.Follow(t.Context(), in(name), true))
			for _, file := range files(name) {
				check(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(name), 0o600))
			}
		}
		check(os.Rename(in("a"), in("c")), os.Rename(in("b"), in("a")), os.Rename(in("c"), in("b")))
		if tracker.Follow(t.Context(), in("a"), true) == nil {
			t.Fatalf("round %d was not cut short", round)
		}
		check(tracker.Follow(t.Context(), in(names[round%2]), true))
		for _, file := range files(names[round%2]) {
			if got, _ := os.ReadFile(file); string(got) != names[1-round%2] {
				t.Errorf("round %d: %s holds %q", round, file, got)
			}
		}
	}
}
