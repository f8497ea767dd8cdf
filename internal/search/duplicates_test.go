package search

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func TestDuplicatesAreComparedToTheirEnds(t *testing.T) {
	dir := t.TempDir()
	start := strings.Repeat("x", 300_000)
	for name, content := range map[string]string{"a": start + "1", "b": start + "2", "c": start + "1", "d": "s", "e": "s", "f": "", "g": ""} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	found, err := Duplicates(t.Context(), Scope{Path: dir, Project: dir}, func(_, _ string) bool { return false })
	if err != nil {
		t.Fatal(err)
	}
	want := []Group{{Paths: []string{"a", "c"}, Size: 300_001}, {Paths: []string{"d", "e"}, Size: 1}}
	if !reflect.DeepEqual(found.Groups, want) || found.Empty != 2 {
		t.Errorf("got %v and %d empty files, want %v and 2", found.Groups, found.Empty, want)
	}
}
