//go:build linux

package journal_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"tend/internal/journal"
	"tend/internal/testutil/needs"
)

// takesBack checks that a script is undone, redone and undone again.
func (s *site) takesBack(request journal.WatchRequest) {
	s.t.Helper()
	request.Turn = journal.NewID()
	old := timeless(s.tree())
	seen := s.run(request)
	changed := timeless(s.tree())
	if len(seen.Uncovered) > 0 {
		s.t.Fatalf("%s\nuncovered: %q", request.Script, seen.Uncovered)
	}
	if old.Diff(changed) == "" {
		return
	}
	for i, reverse := range []func() error{s.undo, s.redo, s.undo} {
		if err := reverse(); err != nil {
			s.t.Fatalf("%s\nreversal %d: %v", request.Script, i, err)
		}
		if difference := old.Diff(timeless(s.tree())); difference != "" {
			s.t.Fatalf("%s\nreversal %d:\n%s", request.Script, i, difference)
		}
		old, changed = changed, old
	}
}

// operations use the names X, Y and Z, and write N.
var operations = []string{
	"echo N > X", "echo N >> X", "rm -rf X", "rm X", "rmdir X", "mkdir -p X", "mv -T X Y", "mv -T X Y", "mv X Y", "cp -r X Y", "cp -p X Y",
	"ln X Y", "ln -sfn X Y", "chmod 750 X", "truncate -s 2 X", "sed -i s/^/N/ X", "touch -d 2001-01-01 X",
	"exec 3<> X; mv -T X Y; echo N >&3; exec 3>&-", "exec 4>> X; rm X; echo N >&4; exec 4>&-",
	"(cd X && echo N > f && rm -f ../b)", "echo N >> X & echo N > Y & mv -T Z Z2 & wait", "mv -T X Y; echo N > Y/f", "mv -T X t; mv -T Y X; mv -T t Y",
	`perl -e 'open F, "+<X" or die; my $a = syscall(9, 0, 1, 3, 1, fileno F, 0); -s F or die; open Z, "/dev/urandom"; syscall(0, fileno Z, $a, 1)'`,
}

func randomScript(random *rand.Rand) string {
	names := []string{"a", "b", "c", "d", "d/f", "d/e", "d/e/f", "g", "g/f", "data", "data/f", "n", "n/f", "n/e", "link", "link/f"}
	var lines []string
	for n := range 1 + random.IntN(7) {
		pick := func() string { return names[random.IntN(len(names))] }
		line := strings.NewReplacer("X", pick(), "Y", pick(), "Z", pick(), "N", fmt.Sprint(n)).Replace(operations[random.IntN(len(operations))])
		if strings.HasPrefix(line, "perl") {
			line = strings.Replace(operations[len(operations)-1], "+<X", "+<"+pick(), 1)
		}
		lines = append(lines, "( "+line+" ) 2>/dev/null || true")
	}
	return strings.Join(lines, "\n")
}

func TestRandomCommandsAreUndoneAndRedone(t *testing.T) {
	needs.Program(t, "perl")
	rounds := 150
	if given := os.Getenv("TEND_TEST_ROUNDS"); given != "" {
		must(fmt.Sscan(given, &rounds))
	}
	for seed := range rounds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s := newSite(t).watching()
			if seed%4 == 0 {
				s.options.Store = s.at("../store on another drive")
				check(t, os.Symlink(t.TempDir(), s.options.Store))
			}
			s.put(".gitignore", "data\n", "a", "one\n", "b", "two\n", "d/f", "three\n", "d/e/f", "four\n", "g/f", "five\n", "data/f", "six\n")
			check(t, os.Symlink("d", s.at("link")))
			s.takesBack(journal.WatchRequest{Script: randomScript(rand.New(rand.NewPCG(uint64(seed), 1)))})
		})
	}
}

func TestAccidentsAreTakenBack(t *testing.T) {
	for _, script := range []string{
		"git clean -fdx", "rm -rf .git", "rm -rf data f big", "git stash drop; git reflog expire --expire=now --all; git gc -q --prune=now",
		"echo > data/x", "printf x | dd of=big conv=notrunc", "rm -r ../outside", "mv data ../outside/; rm -r ../outside", "echo x 3< f > /dev/fd/3", "echo x < f > /dev/stdin",
	} {
		t.Run(script, func(t *testing.T) {
			s := newSite(t).watching().addRepository(t)
			s.put(".git/info/exclude", "data/", "data/x", "only", "../outside/thesis", "years")
			s.shell("truncate -s 70M big")
			const state = gitState + "; cat data/x ../outside/thesis; cksum big"
			before := s.output(state)
			s.command("t", script)
			changed := s.output(state)
			for i, reverse := range []func() error{s.undo, s.redo, s.undo} {
				check(t, reverse())
				if now := s.output(state); now != []string{before, changed}[i%2] && !strings.Contains(script, "gc") || i%2 == 0 && now != before {
					t.Fatalf("reversal %d:\n%s\nbefore:\n%s", i, now, before)
				}
			}
		})
	}
}

func TestAScanKeepsWhatAKnownDestroyerCouldDelete(t *testing.T) {
	s := newSite(t).addRepository(t)
	s.put(".git/info/exclude", "data/\nnode_modules/", "data/x", "only", "node_modules/m/i.js", "1")
	s.shell("truncate -s 33M big; echo old > data/y")
	seen := s.run(journal.WatchRequest{Author: journal.Author{Turn: "t"}, Script: "echo x > data/y; rm data/y", Cover: []string{s.at("data")}})
	wantText(t, strings.Join(seen.Uncovered, "\n"), "data/ (an ignored folder) was changed, and files in it were deleted")
	s.takesBack(journal.WatchRequest{Script: "git clean -fdxq", Cover: []string{s.root}})
	s.takesBack(journal.WatchRequest{Script: "rm -rf .git big", Cover: []string{s.at(".git"), s.at("big")}})
}

func TestACommandIsHeldBeforeALoss(t *testing.T) {
	for _, answer := range []error{errors.New("no"), nil} {
		s := newSite(t).watching()
		s.options.MaxSize = 1 << 20
		s.put("take", strings.Repeat("x", 2<<20))
		seen := s.run(journal.WatchRequest{Author: journal.Author{Turn: "t"}, Script: "echo > take || true", AcceptLoss: func(what string) error {
			wantText(t, what, "overwrite take (2.0 MiB)")
			return answer
		}})
		if size := must(os.Stat(s.at("take"))).Size(); (size == 1) != (answer == nil) || (len(seen.Uncovered) == 1) != (answer == nil) {
			t.Errorf("after %v: %d bytes, uncovered %q", answer, size, seen.Uncovered)
		}
	}
}

func TestClearingOldTemporaryFilesIsNoLoss(t *testing.T) {
	s := newSite(t).watching()
	s.put("../runs/1/log", "old")
	s.age()
	s.options.Scope = func() journal.Scope { return journal.Scope{Temporary: []string{s.at("..")}} }
	s.takesBack(journal.WatchRequest{Script: "echo x > report; rm -r ../runs", TurnBegan: time.Now()})
}

func TestNoCommandChangesTheStore(t *testing.T) {
	s := newSite(t).watching()
	s.put("a", "1")
	s.command("t", "rm a; ! rm -r ../store; ! mv ../store ../x; ! mv ../../$(basename $(dirname $PWD)) ../../tend-test-moved; ! touch ../store/new")
	check(t, s.undo())
	s.want("a", "1", "../store/new", "absent")
}

func TestSkippedPathsAndCachesAreNoChange(t *testing.T) {
	s := newSite(t).watching()
	s.options.Scope = func() journal.Scope { return journal.Scope{Skip: []string{s.at("renders"), s.at("**/*.iso")}} }
	s.put(".gitignore", "__pycache__/", "a", "1", "renders/x", "2", "d/x.iso", "3")
	s.command("first", "echo 2 > a; mkdir d/__pycache__; touch d/__pycache__/m")
	if seen := s.command("second", "rm renders/x d/x.iso; mkdir __pycache__; touch __pycache__/m"); len(seen.Items)+len(seen.Summary) > 0 {
		t.Errorf("%+v", seen)
	}
	wantText(t, s.undoNotes(), "passed over the later turn second")
	s.want("a", "1", "d/__pycache__/m", "absent", "renders/x", "absent")
}

func TestWhatMayBeLeftOfASkippedPathStays(t *testing.T) {
	for _, script := range []string{"cp -r data backup && rm -r data", "mkdir backup; cat data/x > backup/all; rm -r data"} {
		s := newSite(t).watching()
		s.options.Scope = func() journal.Scope { return journal.Scope{Skip: []string{s.at("data"), s.at("target")}} }
		s.put("data/x", "only", "target/old", "built")
		s.age()
		seen := s.run(journal.WatchRequest{Author: journal.Author{Turn: "t"}, Script: script + " target", TurnBegan: time.Now()})
		if got := strings.Join(seen.Uncovered, "\n"); got != "what went from the paths in undo.skip: data/x" {
			t.Errorf("uncovered: %q", got)
		}
		wantText(t, fmt.Sprint(s.undo()), "may be all that is left of data/x")
	}
}

func TestADeletionPastTheLimitSaysThatItsUndoIsShortLived(t *testing.T) {
	bothWays(t, "rm", func(t *testing.T, s *site) {
		s.options.MaxSize = 1 << 20
		s.put("big", strings.Repeat("x", 2<<20))
		seen := s.run(journal.WatchRequest{Author: journal.Author{Turn: "t"}, Script: "rm big", Cover: []string{s.at("big")}})
		wantText(t, strings.Join(seen.Warnings, "\n"), "only until a later session")
		check(t, s.undo())
	})
}

func TestTheRealDiskSyncsManyFilesAtOnce(t *testing.T) {
	s := newSite(t).watching()
	s.options.FS = journal.Disk{}
	s.shell("for n in $(seq 100); do echo $n > $n; done")
	s.takesBack(journal.WatchRequest{Script: "for n in *; do echo more >> $n; done"})
}
