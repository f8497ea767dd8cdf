package change_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"tend/internal/files/change"
)

func TestAMovedFolderIsMeasuredToAnyDepth(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	from := filepath.Join(root, "from")
	err = errors.Join(
		os.MkdirAll(filepath.Join(from, "deep", "empty"), 0o700),
		os.WriteFile(filepath.Join(from, "a"), []byte("12"), 0o600),
		os.WriteFile(filepath.Join(from, "deep", "b"), []byte("345"), 0o600),
	)
	if err != nil {
		t.Fatal(err)
	}
	draft := change.NewDraft(filepath.Base)
	node, err := draft.Find(from)
	if node == nil {
		t.Fatal(err)
	}
	draft.Detach(node)
	if err := draft.Put(filepath.Join(root, "to"), node); err != nil {
		t.Fatal(err)
	}
	items, err := draft.Items()
	if len(items) != 1 {
		t.Fatalf("the items are %+v (%v)", items, err)
	}
	if moved := items[0].Before; moved.Files != 2 || moved.Size != 5 {
		t.Errorf("%d files of %d bytes move, want 2 of 5", moved.Files, moved.Size)
	}
}

func TestTheDiskSplitsPathsUpToItsTop(t *testing.T) {
	for path, want := range map[string][2]string{"/a/b": {"/a", "b"}, "/a/b/": {"/a", "b"}, "/a": {"/", "a"}, "/": {"/", ""}} {
		folder, name := change.Disk{}.Split(filepath.FromSlash(path))
		if [2]string{filepath.ToSlash(folder), name} != want {
			t.Errorf("%s is split into %q and %q", path, folder, name)
		}
	}
}
