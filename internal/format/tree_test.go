package format_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"tend/internal/base/fault"
	"tend/internal/files/change"
	"tend/internal/format"
	"tend/internal/format/archive"
	"tend/internal/testutil/doctest"
)

func TestADraftOfAnArchiveGivesItemsForItsEntries(t *testing.T) {
	file := doctest.File("a.zip", doctest.Zip(t, "dir/edited", "old", "deleted", "x", "read", "y"))
	draft := change.NewDraftOf(format.NewTree(t.Context(), archive.Format{}, file, "/a.zip"), strings.ToUpper)
	find := func(path, want string) *change.Node {
		t.Helper()
		node, err := draft.Find(path)
		if node == nil {
			t.Fatalf("%s was not found: %v", path, err)
		}
		got, err := draft.Content(node)
		if string(got) != want {
			t.Errorf("%s holds %q (%v), want %q", path, got, err, want)
		}
		return node
	}
	find("/a.zip:read", "y")
	find("/a.zip:dir/edited", "old").SetContent([]byte("new"), "")
	draft.Detach(find("/a.zip:deleted", "x"))
	if err := draft.Put("/a.zip:deep/er/made", change.NewFile([]byte("z"), "")); err != nil {
		t.Fatal(err)
	}
	if err := draft.Put("/a.zip:read", change.NewFile(nil, "")); !fault.Is(err, fault.Exists) {
		t.Errorf("a name that is taken gives %v", err)
	}

	items, err := draft.Items()
	var got []string
	for _, item := range items {
		got = append(got, fmt.Sprintf("%s>%s %v", item.From, item.To, item.Moved))
	}
	want := []string{">/a.zip:deep/er/made false", "/a.zip:deleted> false", "/a.zip:dir/edited>/a.zip:dir/edited false"}
	if !slices.Equal(got, want) {
		t.Errorf("the items are %q (%v), want %q", got, err, want)
	}
}
