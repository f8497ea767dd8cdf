//go:build linux || windows

package journal_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"tend/internal/journal"
	"tend/internal/testutil/treetest"
)

// A trial is an act that is interrupted at each of its operations in turn.
type trial struct {
	name string
	// prepare fills the site and returns the act.
	prepare func(*site) func() error
	// held is set where files are renamed between the project and the store,
	// which a disk keeps or loses on both sides together.
	held bool
}

// everyKindOfStep edits by replacement and in place, swaps, nests, replaces,
// copies, deletes and crosses drives, in one change.
func everyKindOfStep(s *site) func() error {
	s.put("edited", "old\n", "linked", "old and long\n", "a", "1", "b", "2", "tree/sub/f", "3", "tree/sub/out", "4",
		"gone/deep/f", "5", "replaced", "6", "far/f", "7", "script", "8")
	check(s.t, os.Link(s.at("linked"), s.at("twin")))
	s.link("nowhere", "gone/link")
	items := s.plan("write edited new\n", "write linked new\n", "chmod script", "write made/here fresh", "delete gone", "delete replaced", "copy a replaced",
		"move a b b a tree/sub/out out tree moved/tree far drive/far")
	return func() error { return s.commit(items) }
}

func deletionIntoTheStore(s *site) func() error {
	s.put("d/linked", "1", "d/plain", "2", "edited", "old")
	check(s.t, os.Link(s.at("d/linked"), s.at("twin")))
	items := s.plan("delete d", "write edited new")
	return func() error { return s.commit(items) }
}

func undoing(prepare func(*site) func() error) func(*site) func() error {
	return func(s *site) func() error {
		check(s.t, prepare(s)())
		return s.undo
	}
}

var trials = []trial{
	{"change", everyKindOfStep, false},
	{"undo", undoing(everyKindOfStep), false},
	{"deletion", deletionIntoTheStore, true},
	{"undo of a deletion", undoing(deletionIntoTheStore), true},
}

// rehearse returns the tree that the act leaves, and its number of operations.
func (tr trial) rehearse(t *testing.T) (treetest.Tree, int) {
	s := newSite(t)
	act, counter := tr.prepare(s), &faultFS{}
	s.options.FS = counter
	check(t, act())
	return timeless(s.tree()), counter.count
}

// strike makes the nth operation of act fail, and with a luck, cuts the power there.
func strike(t *testing.T, s *site, n int, lucky luck, act func() error) (err error, struck bool) {
	disk := &faultFS{t: t, failAt: n, dies: lucky != nil}
	if s.options.FS = disk; lucky != nil {
		disk.persistAll(s.tops(), everything)
	}
	if err = act(); lucky != nil {
		disk.cutPower(s.tops(), lucky)
	}
	s.options.FS = &faultFS{}
	return err, disk.struck()
}

// wantWhole recovers, and reports whether the tree is the new one. It must be
// that or the old one, with nothing left over.
func wantWhole(t *testing.T, s *site, old, updated treetest.Tree) bool {
	check(t, s.recover())
	isNew := updated.Diff(timeless(s.tree())) == ""
	if difference := old.Diff(s.tree()); !isNew && difference != "" {
		t.Fatalf("the tree is neither old nor new; against the old:\n%s%q", difference, s.notices)
	}
	if notices := strings.Join(s.notices, "\n"); strings.Contains(notices, "Not rolled back") {
		t.Fatalf("nobody else touched the tree, yet: %s", notices)
	}
	return isNew
}

// wantHistoryAgrees reverses the finished act back, or carries out the undo that failed.
func wantHistoryAgrees(t *testing.T, s *site, tr trial, isNew bool, old, updated treetest.Tree) {
	switch isUndo := strings.HasPrefix(tr.name, "undo"); {
	case isUndo && isNew:
		check(t, s.redo())
	case isUndo:
		check(t, s.undo())
		if difference := updated.Diff(timeless(s.tree())); difference != "" {
			t.Fatal(difference)
		}
		return
	case isNew:
		check(t, s.undo())
	case s.undo() == nil:
		t.Fatal("a change that was rolled back is in the history")
	}
	s.wantTree(old)
}

func TestEachOperationFailsInTurn(t *testing.T) {
	for _, tr := range trials {
		updated, operations := tr.rehearse(t)
		for n := 1; n <= operations; n++ {
			t.Run(fmt.Sprint(tr.name, "/", n), func(t *testing.T) {
				t.Parallel()
				s := newSite(t)
				act := tr.prepare(s)
				old := s.tree()
				err, _ := strike(t, s, n, nil, act)
				if err != nil {
					s.wantTree(old) // at once, with no recovery
				}
				if isNew := wantWhole(t, s, old, updated); isNew != (err == nil) {
					t.Fatalf("the tree is new: %v, but the error is %v", isNew, err)
				}
				wantHistoryAgrees(t, s, tr, err == nil, old, updated)
			})
		}
	}
}

func TestThePowerGoesAtEachOperation(t *testing.T) {
	for _, tr := range trials {
		updated, operations := tr.rehearse(t)
		for name, lucky := range lucks {
			if tr.held && (name == "store kept" || name == "project kept") {
				continue
			}
			for n := 1; n <= operations+1; n++ {
				t.Run(fmt.Sprint(tr.name, "/", name, "/", n), func(t *testing.T) {
					t.Parallel()
					s := newSite(t)
					act := tr.prepare(s)
					old := s.tree()
					err, _ := strike(t, s, n, lucky, act)
					isNew := wantWhole(t, s, old, updated)
					if err == nil && !isNew {
						t.Fatal("a change that was reported as done is lost")
					}
					if name == "nothing kept" {
						wantHistoryAgrees(t, s, tr, isNew, old, updated)
					}
				})
			}
		}
	}
}

// lastChance returns the last operation at which a kill still leads to a rollback.
func (tr trial) lastChance(t *testing.T, updated treetest.Tree, operations int) int {
	for n := operations; ; n-- {
		s := newSite(t)
		act := tr.prepare(s)
		old := s.tree()
		if _, _ = strike(t, s, n, everything, act); !wantWhole(t, s, old, updated) {
			return n
		}
	}
}

func TestRecoveryIsInterruptedAtEachOperation(t *testing.T) {
	for _, tr := range trials {
		updated, operations := tr.rehearse(t)
		last := tr.lastChance(t, updated, operations)
		for _, crash := range []int{last, last + 1} { // with the most to roll back, and to clean up
			for _, name := range []string{"an error", "killed", "nothing kept", "names kept"} {
				t.Run(fmt.Sprint(tr.name, "/", crash, "/", name), func(t *testing.T) {
					t.Parallel()
					for n, struck := 1, true; struck && !t.Failed(); n++ {
						t.Run(fmt.Sprint(n), func(t *testing.T) {
							s := newSite(t)
							act := tr.prepare(s)
							old := s.tree()
							_, _ = strike(t, s, crash, everything, act)
							_, struck = strike(t, s, n, lucks[name], s.recover)
							if isNew := wantWhole(t, s, old, updated); isNew != (crash > last) {
								t.Fatalf("the tree is new: %v", isNew)
							}
						})
					}
				})
			}
		}
	}
}

// crashBeforeCommit leaves the change of everyKindOfStep in place and uncommitted.
func crashBeforeCommit(t *testing.T) (*site, treetest.Tree) {
	updated, operations := trials[0].rehearse(t)
	s := newSite(t)
	act := everyKindOfStep(s)
	old := s.tree()
	_, _ = strike(t, s, trials[0].lastChance(t, updated, operations), everything, act)
	return s, old
}

func TestRecoveryKeepsWorkDoneSinceTheCrash(t *testing.T) {
	s, _ := crashBeforeCommit(t)
	s.put("edited", "mine", "made/here", "mine too", "a", "and this")
	check(t, s.recover())
	s.want("edited", "mine", "made/here", "mine too", "a", "and this", "linked", "old and long\n", "gone/deep/f", "5")
	for _, said := range []string{"edited was edited since", "made/here was changed since", "a cannot get its name back, and is now recovered-"} {
		if !strings.Contains(strings.Join(s.notices, "\n"), said) {
			t.Errorf("no %q in %q", said, s.notices)
		}
	}
	for name := range s.tree() {
		if strings.Contains(name, ".tend-") {
			t.Errorf("%s is left over", name)
		} else if strings.HasPrefix(name, "recovered-") {
			s.want(name, "1")
		}
	}
}

func TestRecoveryWaitsForADriveAndOnlyReportsInPlanMode(t *testing.T) {
	s, old := crashBeforeCommit(t)
	crashed := s.tree()
	check(t, s.session(func(j *journal.Journal) error { return j.Recover(t.Context(), true) }))
	check(t, os.Rename(s.drive, s.drive+"-unplugged"))
	check(t, s.recover())
	check(t, os.Rename(s.drive+"-unplugged", s.drive))
	s.wantTree(crashed)
	if len(s.notices) != 2 || !strings.Contains(s.notices[0], "cut short") || !strings.Contains(s.notices[1], "waits for "+s.drive) {
		t.Fatalf("notices: %q", s.notices)
	}
	check(t, s.recover())
	s.wantTree(old)
}
