//go:build unix

package search

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"golang.org/x/sys/unix"

	"tend/internal/base/fault"
)

func TestFIFOsAndLinksAreNotOpened(t *testing.T) {
	root, elsewhere := writeTree(t, map[string]string{"d/f": "kiwi"}), writeTree(t, map[string]string{"g": "kiwi"})
	pipe := filepath.Join(root, "pipe")
	err := errors.Join(unix.Mkfifo(pipe, 0o600), unix.Mkfifo(filepath.Join(root, ".gitignore"), 0o600),
		os.Symlink(elsewhere, filepath.Join(root, "dir")), os.Symlink(filepath.Join(elsewhere, "g"), filepath.Join(root, "file")))
	if err != nil {
		t.Fatal(err)
	}
	if got := everySize(t, Scope{Path: root}, Query{Pattern: "kiwi"}, Page{Limit: 9}); got.Total != 1 || !reflect.DeepEqual(got.Skipped, Skipped{Links: []string{"dir/", "file"}}) {
		t.Errorf("got %+v", got)
	}
	if _, err := Grep(t.Context(), Scope{Path: pipe}, Query{Pattern: "kiwi"}, Page{Limit: 9}); !fault.Is(err, fault.Unsupported) {
		t.Errorf("got %v for a FIFO", err)
	}
}

func TestUnreadableEntriesAreCounted(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root can read everything")
	}
	root := writeTree(t, map[string]string{"open": "kiwi", "shut": "kiwi"})
	if err := errors.Join(os.Chmod(filepath.Join(root, "shut"), 0), os.Mkdir(filepath.Join(root, "dir"), 0)); err != nil {
		t.Fatal(err)
	}
	if got := everySize(t, Scope{Path: root}, Query{Pattern: "kiwi"}, Page{Limit: 9}); got.Total != 1 || len(got.Skipped.Unreadable) != 2 {
		t.Errorf("got %+v", got)
	}
	if _, err := Grep(t.Context(), Scope{Path: filepath.Join(root, "shut")}, Query{Pattern: "kiwi"}, Page{}); !errors.Is(err, os.ErrPermission) {
		t.Errorf("got %v for the file alone", err)
	}
}
