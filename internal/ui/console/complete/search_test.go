package complete

import (
	"fmt"
	"testing"
)

func TestMentionAt(t *testing.T) {
	for before, want := range map[string]string{
		"see @src/pa": "src/pa", "(@a": "a", `@"my fi`: "my fi", "@node_modules/@types/n": "node_modules/@types/n",
		"mail a@b": "none", "@done ": "none", "`@Override": "none", `@"a b"`: "none",
	} {
		mention, ok := MentionAt(before)
		if !ok {
			mention.Query = "none"
		}
		if mention.Query != want {
			t.Errorf("%q gives %q, want %q", before, mention.Query, want)
		}
	}
}

func TestBestMatchComesFirst(t *testing.T) {
	index := Index{Root: t.TempDir(), found: []string{"docs/", "docs/sparse.md", "src/", "src/parser/", "src/parser/x.rs", "src/main.rs", "cafe\u0301.txt"}}
	for query, want := range map[string]string{"pars": "src/parser/", "smr": "src/main.rs", "src/": "src/main.rs", "MAIN": "src/main.rs", "café": "cafe\u0301.txt", "": "cafe\u0301.txt"} {
		if matches, _ := index.Search(t.Context(), query, 3); len(matches) == 0 || matches[0].Path != want {
			t.Errorf("%q finds %v, want %s first", query, matches, want)
		}
	}
}

// BenchmarkSearch is the time until the popup narrows. Typing does not wait for it.
func BenchmarkSearch(b *testing.B) {
	var index Index
	for n := range 500_000 {
		index.found = append(index.found, fmt.Sprintf("projects/app%d/src/module%d/file%d.go", n/5000, n/50, n))
	}
	for b.Loop() {
		index.Search(b.Context(), "file4999", 50)
	}
}
