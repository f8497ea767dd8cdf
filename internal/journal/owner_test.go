//go:build linux

package journal_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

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
