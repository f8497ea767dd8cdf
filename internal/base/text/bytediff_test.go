package text_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tend/internal/base/text"
)

func TestDiffBytesAgreesWithDiff(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		body := rapid.StringMatching("[ab\n]{0,30}")
		old, updated := body.Draw(t, "old"), body.Draw(t, "new")
		offsets := func(body string, lines text.Span) text.Span {
			all := text.Lines(body)
			return text.Span{Start: len(strings.Join(all[:lines.Start], "")), End: len(strings.Join(all[:lines.End], ""))}
		}
		var want []text.Edit
		for _, edit := range text.Diff(text.Lines(old), text.Lines(updated)) {
			want = append(want, text.Edit{Old: offsets(old, edit.Old), New: offsets(updated, edit.New)})
		}
		if got := text.DiffBytes([]byte(old), []byte(updated)); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestMergeOfTextsLargerThanAWindow(t *testing.T) {
	filler := strings.Repeat("x", 100)
	for name, distinct := range map[string]int{"distinct lines": 1 << 30, "repeated lines": 7} {
		var lines strings.Builder
		for n := range 15_000 {
			fmt.Fprintln(&lines, n%distinct, filler)
		}
		half := lines.String()
		other := strings.ReplaceAll(half, "x", "y")
		build := func(top, middle, end string) []byte { return []byte(top + half + middle + other + end) }
		got, ok := text.Merge(build("a\n", "b\n", "c\n"), build("A\nA\n", "b\n", "C"), build("a\n", "B\n", "c\n"))
		if !ok || !bytes.Equal(got, build("A\nA\n", "B\n", "C")) {
			t.Errorf("%s: merged %v, to %d bytes", name, ok, len(got))
		}
	}
}
