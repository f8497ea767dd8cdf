//go:build linux

package journal_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"tend/internal/base/volume"
	"tend/internal/files/change"
	"tend/internal/journal"
)

const user = 65534

// newUserSite runs a script as root, and the rest of the test as a user who owns the site.
func newUserSite(t *testing.T, script string) *site {
	if os.Geteuid() != 0 {
		t.Skip("only root can make files of several owners")
	}
	s := newSite(t)
	s.shell("chmod 755 .. " + filepath.Dir(s.drive) + " " + filepath.Dir(filepath.Dir(s.drive)))
	for _, folder := range s.tops() {
		check(t, os.Chown(folder, user, 0))
	}
	s.shell(script)
	check(t, syscall.Setresuid(user, user, 0))
	t.Cleanup(func() { check(t, syscall.Setresuid(0, 0, 0)) })
	return s
}

func TestWhatThisUserCannotTakeAwayIsRefusedBeforehand(t *testing.T) {
	s := newUserSite(t, "mkdir -p d/theirs shared locked; touch d/theirs/f shared/f secret; chown 65534 d locked; chmod 1777 shared; chmod 555 locked; chmod 600 secret")
	for step, want := range map[string]string{
		"delete d":                 "d/theirs belongs to another user",
		"move d drive/d":           "d/theirs belongs to another user",
		"move shared/f f":          "only its owner may move or delete it",
		"move locked new/locked":   "locked is read-only to you",
		"move secret drive/secret": "secret cannot be read",
		"move d e":                 "",
		"delete locked":            "",
	} {
		err := change.NewLayout(s.plan(step)).Check(func(abs string) string { return abs })
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", step, err, want)
		}
	}
}

func TestACommandThatLocksAFolderIsUndone(t *testing.T) {
	s := newUserSite(t, "true")
	s.put("d/e/f", "1", "g/h", "2")
	old := s.tree()
	if seen := s.command("t", "chmod 0 d; chmod 644 g"); len(seen.Items) != 2 || len(seen.Uncovered) > 0 {
		t.Errorf("%d items, uncovered: %q", len(seen.Items), seen.Uncovered)
	}
	check(t, s.undo())
	s.wantTree(old)
}

func TestReadOnlyFoldersDoNotStopUndo(t *testing.T) {
	for _, script := range []string{
		"rm e/f; chmod a-w e",
		"mkdir -p m/a/b; echo 1 > m/a/b/f; chmod -R a-w m",
		"mkdir r; mv e/f r; chmod a-w r",
		"echo 2 >> e/f; touch e/g; chmod -R a-w .",
		"mkdir n; mv e n; rm n/e/f; chmod -R a-w n",
		"chmod u+w locked; rm locked/f; touch locked/g; chmod a-w locked",
		"chmod u+w locked; mv locked e; touch e/locked/g",
		"chmod u+w locked; rm -r locked",
	} {
		for _, how := range []string{"scanned", "watched"} {
			t.Run(how+" "+script, func(t *testing.T) {
				s := newUserSite(t, "true")
				if how == "watched" {
					s.watching()
				}
				s.put("e/f", "1", "locked/f", "2")
				s.shell("chmod a-w locked")
				s.takesBack(journal.WatchRequest{Script: script})
				if len(s.notices) > 0 {
					t.Errorf("%q", s.notices)
				}
			})
		}
	}
}

// The folders are read-only before the undo, afterwards, or both, and one of them goes.
func TestAnUndoInReadOnlyFoldersIsCutShortAtEachOperation(t *testing.T) {
	for _, name := range []string{"an error", "nothing kept", "names kept"} {
		for n, struck := 1, true; struck && !t.Failed(); n++ {
			struck = false
			t.Run(fmt.Sprint(name, "/", n), func(t *testing.T) {
				s := newUserSite(t, "true")
				s.put("e/f", "1", "e/edited", "2", "was/f", "3", "stays/f", "4")
				s.shell("chmod a-w was stays")
				undone := timeless(s.tree())
				s.command("t", "chmod u+w was stays; touch was/new; rm stays/f; mkdir r; mv e/f r; echo 5 > e/edited; chmod -R a-w e r stays")
				old := s.tree()
				_, struck = strike(t, s, n, lucks[name], func() error {
					err := s.undo()
					check(t, syscall.Setresuid(0, 0, 0)) // to rebuild the disk
					return err
				})
				s.shell(fmt.Sprint("chown -R ", user, " ", strings.Join(s.tops(), " ")))
				check(t, syscall.Setresuid(user, user, 0))
				if !wantWhole(t, s, old, undone) {
					check(t, s.undo())
				}
				if difference := undone.Diff(timeless(s.tree())); difference != "" {
					t.Fatal(difference)
				}
			})
		}
	}
}

func TestWhatGoesFromAFolderThatIsThenClosedIsNamed(t *testing.T) {
	s := newUserSite(t, "true").watching()
	s.put("e/f", "1")
	seen := s.command("t", "cp e/f copy; rm e/f; chmod 0 e")
	wantText(t, strings.Join(seen.Uncovered, "\n"), "e/f (its folder cannot be opened)")
	check(t, s.undo())
	s.want("copy", "1")
}

func TestOwnerAttributesAndLinksSurvive(t *testing.T) {
	s := newSite(t)
	s.root, s.drive = s.drive, s.root // older kernels keep no user attributes in memory
	s.put("f", "old", "d/one", "1")
	check(t, os.Link(s.at("d/one"), s.at("d/two")))
	check(t, unix.Setxattr(s.at("f"), "user.tag", []byte("red"), 0))
	if os.Geteuid() == 0 {
		check(t, os.Chown(s.at("f"), 1234, 5678))
	}
	check(t, os.Chmod(s.at("f"), 0o751|os.ModeSetgid))
	facts := func() string {
		state := must(change.Stat(s.at("f")))
		return fmt.Sprint(state.Mode, *state.Owner, volume.Attributes(s.at("f")))
	}
	want := facts()
	for _, act := range []func() error{
		func() error { return s.commit(s.plan("write f new")) }, s.undo,
		func() error { return errors.Join(s.commit(s.plan("delete f")), s.undo()) },
	} {
		if check(t, act()); facts() != want {
			t.Fatalf("got %s, want %s", facts(), want)
		}
	}
	check(t, s.commit(s.plan("move d drive/d")))
	if !os.SameFile(must(os.Stat(s.at("drive/d/one"))), must(os.Stat(s.at("drive/d/two")))) {
		t.Fatal("the move to another drive split a hard link")
	}
}
