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
)

// newUserSite runs a script as root, and the rest of the test as a user who owns the site.
func newUserSite(t *testing.T, script string) *site {
	if os.Geteuid() != 0 {
		t.Skip("only root can make files of several owners")
	}
	const user = 65534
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
