//go:build linux || windows

package journal_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"tend/internal/base/fault"
	"tend/internal/files/change"
	"tend/internal/journal"
	"tend/internal/testutil/treetest"
)

func wantCode(t *testing.T, err error, code fault.Code) {
	t.Helper()
	if !fault.Is(err, code) {
		t.Fatalf("got %v, want %s", err, code)
	}
}

func anyStep() *rapid.Generator[string] {
	path := rapid.SampledFrom([]string{"a", "b", capital, "d", "d/a", "d/e", "d/e/f", "n/x", "link", oddName, "drive/a", "drive/d", "drive/d/a"})
	return rapid.Custom(func(t *rapid.T) string {
		verb := rapid.SampledFrom([]string{"write", "write", "move", "move", "move2", "copy", "delete", "mkdir", "chmod"}).Draw(t, "verb")
		words := []string{strings.TrimSuffix(verb, "2"), path.Draw(t, "path")}
		for range map[string]int{"move": 1, "copy": 1, "move2": 3}[verb] {
			words = append(words, path.Draw(t, "path"))
		}
		if verb == "write" {
			words = append(words, rapid.StringMatching("[xy\n]{0,4}").Draw(t, "content"))
		}
		return strings.Join(words, " ")
	})
}

func TestAnyChangesAreUndoneAndRedoneExactly(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		s := newSite(t)
		s.put("a", "1\n", "b", "2\n", "d/a", "3\n", "d/e/f", "", oddName, "4", "drive/a", "5")
		s.link("d", "link")
		trees := []treetest.Tree{s.tree()}
		for _, steps := range rapid.SliceOfN(rapid.SliceOfN(anyStep(), 3, 12), 1, 4).Draw(r, "turns") {
			turn, changed := journal.NewID(), false
			for _, step := range steps {
				if items, err := s.tryPlan(step); err == nil && len(items) > 0 {
					check(r, s.commitTo(turn, items))
					changed = true
				}
			}
			if changed {
				trees = append(trees, s.tree())
			}
		}
		flipTo := func(reverse func() error, want treetest.Tree) {
			check(r, reverse())
			if difference := want.Diff(s.tree()); difference != "" {
				r.Fatal(difference)
			}
		}
		for range 2 {
			for i := len(trees) - 2; i >= 0; i-- {
				flipTo(s.undo, trees[i])
			}
			for _, tree := range trees[1:] {
				flipTo(s.redo, tree)
			}
		}
	})
}

func TestUndoNeverRemovesWhatTheUserAdded(t *testing.T) {
	s := newSite(t)
	s.put("d/f", "1")
	check(t, s.commit(s.plan("write new/made x", "move d e")))
	s.put("new/mine", "2", "e/also", "3", "e/f", "edited")
	check(t, s.undo())
	s.want("new/made", "absent", "new/mine", "2", "d/also", "3", "d/f", "edited")
}

func TestAConflictChangesNothingAndForceSavesWhatItReplaces(t *testing.T) {
	for name, later := range map[string]func(*site){
		"an edit of the same line":  func(s *site) { s.put("edited", "mine") },
		"an edit of a new file":     func(s *site) { s.put("made", "mine") },
		"a deleted name taken":      func(s *site) { s.put("d/gone", "mine") },
		"a moved name taken":        func(s *site) { s.put("from", "mine") },
		"an edited file deleted":    func(s *site) { check(t, os.Remove(s.at("edited"))) },
		"a folder turned into file": func(s *site) { check(t, os.Remove(s.at("d"))); s.put("d", "mine") },
		"a folder turned into link": func(s *site) { check(t, os.Remove(s.at("d"))); s.mustLink(s.drive, "d") },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.put("edited", "old", "d/gone", "1", "from", "2")
			old := s.tree()
			check(t, s.commit(s.plan("write edited new", "write made x", "delete d/gone", "move from to")))
			later(s)
			mine := s.tree()
			wantCode(t, s.undo(), fault.Conflict)
			s.wantTree(mine)
			check(t, s.reverse(journal.Reverse{Action: journal.Undo, Force: true}))
			s.wantTree(old)
			check(t, s.redo())
			s.wantTree(mine)
		})
	}
}

func TestAMissingOrDamagedBeforeImageIsAnError(t *testing.T) {
	for name, harm := range map[string]func(string) error{
		"missing": os.Remove,
		"emptied": func(path string) error { return os.Truncate(path, 0) },
		"garbled": func(path string) error { return os.WriteFile(path, []byte("garbled"), 0o600) },
	} {
		for _, step := range []string{"write plain new", "write linked new", "delete plain", "delete linked"} {
			t.Run(name+"/"+step, func(t *testing.T) {
				s := newSite(t)
				s.put("plain", "old", "linked", "old too")
				check(t, os.Link(s.at("linked"), s.at("twin")))
				check(t, s.commit(s.plan(step, "write made x")))
				if step == "delete linked" {
					check(t, os.Remove(s.at("twin")))
				}
				for _, path := range must(filepath.Glob(s.store + "/*/[bh]*/*")) {
					check(t, harm(path))
				}
				changed := s.tree()
				wantCode(t, s.reverse(journal.Reverse{Action: journal.Undo, Force: true}), fault.Failed)
				s.wantTree(changed)
			})
		}
	}
}

func TestWhatChangedAfterPlanningStopsTheCommit(t *testing.T) {
	for step, meanwhile := range map[string]func(*site){
		"write d/f new":  func(s *site) { s.put("d/f", "2") },
		"write d/made x": func(s *site) { s.put("d/made", "mine") },
		"move d/f to":    func(s *site) { s.put("to", "mine") },
		"delete d":       func(s *site) { s.put("d/added", "mine") },
		"delete d/f":     func(s *site) { s.put("d/f", "mine") },
		"copy d/f to":    func(s *site) { s.put("d/f", "mine") },
		"write d/led x":  func(s *site) { check(t, os.Rename(s.at("d"), s.at("e"))); s.mustLink(s.drive, "d") },
	} {
		t.Run(step, func(t *testing.T) {
			s := newSite(t)
			s.put("d/f", "1", "other", "old")
			items := s.plan(step, "write other new")
			meanwhile(s)
			mine := s.tree()
			if err := s.commit(items); err == nil {
				t.Fatal("it was committed")
			}
			s.wantTree(mine)
		})
	}
}

func TestWhatTheStoreCannotKeepIsForeseenAndNeedsConsent(t *testing.T) {
	s := newSite(t)
	s.options.MaxSize = 100
	s.put("drive/big", strings.Repeat("x", 200), "big", strings.Repeat("y", 200))
	check(t, makeUncopyable(s.at("pipe")))
	foresee := func(step string) journal.Forecast {
		items := s.plan(step)
		return journal.Open(s.root, s.options).Forecast(items, change.NewLayout(items))
	}
	if near, far := foresee("delete big"), foresee("delete drive/big"); near.Irreversible || len(near.Warnings) != 1 || !far.Irreversible {
		t.Fatalf("on the store's drive: %+v; on another: %+v", near, far)
	}
	old := s.tree()
	wantCode(t, s.commit(s.plan("delete drive/big")), fault.TooLarge)
	check(t, s.commit(s.plan("delete big", "delete pipe")))
	check(t, s.undo())
	s.wantTree(old)

	// A copy that is too large to keep can still be undone and redone, from its original.
	check(t, s.commit(s.plan("copy big drive/copy")))
	copied := s.tree()
	check(t, s.undo())
	s.wantTree(old)
	check(t, s.redo())
	s.wantTree(copied)
}

func (s *site) turns() []*journal.Turn { return must(journal.Open(s.root, s.options).Turns()) }

func TestTheStoreKeepsToItsLimitsAndSparesRunningSessions(t *testing.T) {
	s := newSite(t)
	s.options.MaxSize = 50_000
	write := func(j *journal.Journal) error {
		var noise strings.Builder
		for range 1000 {
			noise.WriteString(journal.NewID())
		}
		return j.Commit(t.Context(), journal.Request{Author: journal.Author{Turn: journal.NewID()}, Items: s.plan("write f " + noise.String())})
	}
	running := journal.Open(s.root, s.options)
	for range 20 {
		check(t, write(running))
	}
	if check(t, s.session(write)); len(s.turns()) != 21 {
		t.Fatalf("%d turns are left while their session runs", len(s.turns()))
	}
	check(t, running.Close())
	check(t, s.session(write))
	kept := len(s.turns())
	if blobs := must(filepath.Glob(s.store + "/*/blobs/*")); kept < 2 || kept > 6 || len(blobs) != kept+1 {
		t.Fatalf("%d turns and %d blobs are left", kept, len(blobs))
	}
	for range kept - 1 {
		check(t, s.undo())
	}

	// Age applies to projects that are no longer used, too.
	longAgo := time.Now().Add(-2 * s.options.MaxAge)
	for _, entry := range must(filepath.Glob(s.store + "/*/entries/*")) {
		check(t, os.Chtimes(entry, longAgo, longAgo))
	}
	check(t, write(journal.Open(s.drive, s.options)))
	if len(s.turns()) != 0 {
		t.Fatalf("%d expired turns are left", len(s.turns()))
	}
}

func TestNetChangeAddsUpAConversation(t *testing.T) {
	s := newSite(t)
	s.put("d/f", "1\n", "back", "same\n", "undone", "x\n")
	for _, step := range []string{"move d e", "write e/f 2\n", "write e/f 3\n", "write back other", "write back same\n", "write brief x", "delete brief", "write undone y"} {
		check(t, s.commit(s.plan(step)))
	}
	check(t, s.undo())
	j := journal.Open(s.root, s.options)
	got := must(j.NetChange(func(session string, _ time.Time) bool { return session == "talk" }, func(string) bool { return true })).String()
	if want := "--- a/d/f\n+++ b/e/f\n@@ -1,1 +1,1 @@\n-1\n+3\nrename d/ -> e/ (1 file, 2 B)\n"; got != want {
		t.Fatalf("got:\n%swant:\n%s", got, want)
	}
}
