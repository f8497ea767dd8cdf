//go:build linux

package journal_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"tend/internal/base/fault"
	"tend/internal/base/volume"
	"tend/internal/files/change"
	"tend/internal/journal"
	"tend/internal/process/proc"
	"tend/internal/process/watch"
	"tend/internal/testutil/needs"
)

func (s *site) shell(script string) {
	s.t.Helper()
	command := exec.CommandContext(s.t.Context(), "sh", "-ec", script)
	command.Dir = s.root
	if output, err := command.CombinedOutput(); err != nil {
		s.t.Fatalf("%s: %v\n%s", script, err, output)
	}
}

// watching makes the site's commands run under the watcher.
func (s *site) watching() *site {
	s.options.Watcher = &watch.Watcher{Owns: func(int) bool { return true }}
	s.options.Scope = func() journal.Scope { return journal.Scope{Roots: []string{filepath.Dir(s.root), s.drive}} }
	if why := watch.Unsupported(); why != "" {
		needs.Missing(s.t, "the watcher ("+why+")")
	}
	return s
}

// bothWays runs a test with scanned commands and with watched ones.
func bothWays(t *testing.T, name string, test func(t *testing.T, s *site)) {
	t.Run("scanned "+name, func(t *testing.T) { test(t, newSite(t)) })
	t.Run("watched "+name, func(t *testing.T) { test(t, newSite(t).watching()) })
}

// command runs a script as part of a turn.
func (s *site) command(turn, script string) journal.Observed {
	s.t.Helper()
	return s.run(journal.WatchRequest{Author: journal.Author{Turn: turn, By: "test"}, Script: script})
}

func (s *site) run(request journal.WatchRequest) (seen journal.Observed) {
	s.t.Helper()
	check(s.t, s.session(func(j *journal.Journal) error {
		w, err := j.Watch(s.t.Context(), request)
		if err != nil {
			return err
		}
		runner := proc.NewRunner(proc.Options{Dir: s.root, Env: os.Environ()})
		defer runner.Close()
		var output strings.Builder
		status, err := runner.Run(s.t.Context(), proc.Spec{Argv: []string{"bash", "-ec", request.Script}, Watch: w.Tree}, &output)
		if err != nil || status != 0 {
			s.t.Fatalf("%s: exit %d, %v\n%s", request.Script, status, err, &output)
		}
		seen, err = w.Finish(s.t.Context())
		return err
	}))
	return seen
}

func (s *site) undoNotes() (notes string) {
	check(s.t, s.session(func(j *journal.Journal) error {
		done, err := j.Reverse(s.t.Context(), journal.Reverse{Action: journal.Undo})
		notes = strings.Join(done.Notes, "\n")
		return err
	}))
	return notes
}

// age lets the drive's clock pass the making of all files so far.
func (s *site) age() {
	var x unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, s.root, 0, unix.STATX_BTIME, &x) != nil || x.Mask&unix.STATX_BTIME == 0 {
		s.t.Skip("this drive does not say when a file was made")
	}
	time.Sleep(50 * time.Millisecond)
}

func TestCommandsAreUndoneAndRedoneExactly(t *testing.T) {
	for _, script := range []string{
		"ln -f b a", "echo more >> a; ln a c", "rm a; echo new > c; ln c a",
		"mv repo other", "mv big.mov b.mov; chmod 600 b.mov",
	} {
		bothWays(t, script, func(t *testing.T, s *site) {
			s.put("a", "1", "b", "2", "repo/f", "3", "repo/.git/HEAD", "4")
			s.shell("truncate -s 33M big.mov")
			s.age()
			old := timeless(s.tree())
			s.command("t", script)
			changed := timeless(s.tree())
			for _, reverse := range []func() error{s.undo, s.redo, s.undo} {
				check(t, reverse())
				if difference := old.Diff(timeless(s.tree())); difference != "" {
					t.Fatal(difference)
				}
				old, changed = changed, old
			}
		})
	}
}

func TestWhatBecomesIgnoredIsNotTakenForDeleted(t *testing.T) {
	s := newSite(t)
	s.shell("mkdir -p node_modules/e; cd node_modules/e; touch $(seq 30)")
	s.age()
	seen := s.command("t", "echo node_modules/ > .gitignore")
	if len(seen.Items) != 1 || len(seen.Uncovered) != 0 {
		t.Errorf("%d items, uncovered: %q", len(seen.Items), seen.Uncovered)
	}
}

func TestADeletedProjectComesBack(t *testing.T) {
	s := newSite(t)
	s.put("d/a", "1")
	s.command("t", `rm -r "$PWD"`)
	check(t, s.undo())
	s.want("d/a", "1")
}

func TestUndoRestoresAttributesThatACommandDropped(t *testing.T) {
	s := newSite(t)
	s.root = s.drive
	s.put("a", "old", "d/b", "")
	for _, name := range []string{"a", "d"} {
		if unix.Setxattr(s.at(name), "user.tag", []byte("red"), 0) != nil {
			t.Skip("this drive has no attributes")
		}
	}
	s.command("t", "echo new > t; mv t a; rm -r d")
	check(t, s.undo())
	for _, name := range []string{"a", "d"} {
		if !change.HasAttribute(volume.Attributes(s.at(name)), "user.tag") {
			t.Errorf("%s lost its attribute", name)
		}
	}
}

func TestAnEditThatACommandLinkedIsUndone(t *testing.T) {
	s := newSite(t)
	s.put("a", "old")
	s.options.Store = s.drive // where the link cannot be held, only copied
	check(t, s.commitTo("t", s.plan("write a new")))
	s.command("t", "ln a b")
	check(t, s.undo())
	s.want("a", "old", "b", "absent")
	check(t, s.redo())
	s.want("a", "new", "b", "new")
}

func TestUndoSaysWhatItPassesOver(t *testing.T) {
	s := newSite(t)
	check(t, s.commitTo("first", s.plan("write a x")))
	s.shell("mv a b; truncate -s 33M big")
	s.command("second", "rm big")
	want := "passed over the later turn second, as undo covers nothing of `rm big`. `tend history second` says what it did\n" +
		"not removed, having been moved or deleted since: a"
	if notes := s.undoNotes(); notes != want {
		t.Error(notes)
	}
}

func TestUndoSaysWhenItRemovesTheLastCopy(t *testing.T) {
	s := newSite(t)
	s.put("a", "1", "b", "2")
	check(t, s.commit(s.plan("copy a a2", "copy b b2")))
	s.shell("rm a")
	if notes := s.undoNotes(); !strings.HasSuffix(notes, "brings the copies back: a2") {
		t.Error(notes)
	}
	check(t, s.redo())
	s.want("a2", "1")
}

func TestADamagedStoreIsMendedForTheNextCommand(t *testing.T) {
	s := newSite(t)
	s.put("a", "1", "b", "2")
	s.age()
	s.command("first", "rm a")
	s.shell(`for blob in ../store/*/blobs/[0-9a-f]*; do : > "$blob"; done`)
	wantCode(t, s.undo(), fault.Failed)
	s.command("second", "rm b")
	check(t, s.undo())
	s.want("b", "2")
}

// plainFS keeps no modes and only whole seconds under one folder, as exFAT does.
type plainFS struct {
	journal.Disk
	under string
}

func (p plainFS) Chmod(path string, mode fs.FileMode) error {
	if strings.HasPrefix(path, p.under) {
		mode = fs.ModePerm
	}
	return p.Disk.Chmod(path, mode)
}

func (p plainFS) SetModified(path string, unixNano int64) error {
	if strings.HasPrefix(path, p.under) {
		unixNano -= unixNano % 1e9
	}
	return p.Disk.SetModified(path, unixNano)
}

func TestUndoRestoresWhatAnotherDriveCouldNotStore(t *testing.T) {
	s := newSite(t)
	s.options.FS = plainFS{under: s.drive}
	s.put("d/e/take", "1", "single", "2")
	old := s.tree()
	check(t, s.commit(s.plan("move d drive/d single drive/single")))
	for _, reverse := range []func() error{s.undo, s.redo, s.undo} {
		check(t, reverse())
	}
	s.wantTree(old)
}

// stuckFS cannot remove what was set aside.
type stuckFS struct{ journal.Disk }

func (f stuckFS) Remove(path string) error {
	if strings.Contains(path, ".old") {
		return &fs.PathError{Op: "remove", Path: path, Err: os.ErrPermission}
	}
	return f.Disk.Remove(path)
}

func TestLeftoversDoNotBlockLaterChanges(t *testing.T) {
	s := newSite(t)
	s.options.FS = stuckFS{}
	s.put("a", "1")
	check(t, s.commit(s.plan("delete a")))
	check(t, s.undo())
	s.want("a", "1")
}
