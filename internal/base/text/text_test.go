package text_test

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tend/internal/base/fault"
	"tend/internal/base/text"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

func TestReplaceKeepsEndings(t *testing.T) {
	for _, c := range []struct{ body, old, replacement, want string }{
		{"p\r\nq\r\n", "p\nq", "p\nx\nq", "p\r\nx\r\nq\r\n"},
		{"p\r\nq\nr\r\n", "p\nq\nr", "p\nQ\nr", "p\r\nQ\nr\r\n"},
		{"p\r\nq\nr\r\n", "p\nq\nr", "p\nr", "p\r\nr\r\n"},
		{"p\nq\n", "p\r\nq", "a\r\nb", "a\nb\n"},
		{"p\r\nq", "q", "q\nr", "p\r\nq\r\nr"},
		{"p\r\nq\r\n", "p", "top\np", "top\r\np\r\nq\r\n"},
		{"p\r\nq\r\n", "\nq", "", "p\r\n"},
		{"p\r\nq\r\n", "p\n", "p ", "p q\r\n"},
		{"a\rb\r", "b", "c", "a\rc\r"},
		{"one", "one", "1\r\n2", "1\r\n2"},
	} {
		spans := text.Find([]byte(c.body), c.old, 2)
		if len(spans) != 1 {
			t.Fatalf("%q in %q: %v", c.old, c.body, spans)
		}
		if got := text.Replace([]byte(c.body), text.Splice{Span: spans[0], Text: c.replacement}); string(got) != c.want {
			t.Errorf("%q with %q for %q = %q, want %q", c.body, c.replacement, c.old, got, c.want)
		}
	}
}

func pieces(of ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(of), 0, 12), func(s []string) string { return strings.Join(s, "") })
}

func TestAnEditLeavesEveryByteOutsideItsMatchAlone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			around := pieces("a", "b", "\n", "\r\n", "\xe9", " ")
			before, after := around.Draw(t, "before"), around.Draw(t, "after")
			old := "<" + pieces("a", "\n", "\r\n").Draw(t, "old") + ">"
			replacement := pieces("a", "c", "\n", "\r\n").Draw(t, "new")
			body := []byte(before + old + after)
			spans := text.Find(body, text.WithEnding(old, text.LF), 2)
			got := string(text.Replace(body, text.Splice{Span: spans[0], Text: replacement}))
			if !strings.HasPrefix(got, before) || !strings.HasSuffix(got, after) || len(got) < len(before)+len(after) {
				t.Fatalf("%q became %q", body, got)
			}
			if middle := got[len(before) : len(got)-len(after)]; text.WithEnding(middle, text.LF) != text.WithEnding(replacement, text.LF) {
				t.Fatalf("the match became %q, want %q", middle, replacement)
			}
		}
	})
}

func TestDiffRebuildsTheNewText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOfN(rapid.StringMatching("[a-f]{1,2}"), 0, 300)
		old, updated := lines.Draw(t, "old"), lines.Draw(t, "new")
		var got []string
		done := 0
		for _, edit := range text.Diff(old, updated) {
			got = append(append(got, old[done:edit.Old.Start]...), updated[edit.New.Start:edit.New.End]...)
			done = edit.Old.End
		}
		if got = append(got, old[done:]...); !slices.Equal(got, updated) {
			t.Fatalf("rebuilt %q", got)
		}
	})
}

func TestManyScatteredEditsStayPrecise(t *testing.T) {
	var old, updated []string
	for n := range 5000 {
		old, updated = append(old, fmt.Sprint(n)), append(updated, fmt.Sprint(n))
		if n%10 == 5 {
			updated[n] += " changed"
		}
	}
	if edits := text.Diff(old, updated); len(edits) != 500 {
		t.Fatalf("%d edits, want 500", len(edits))
	}
}

func TestMerge(t *testing.T) {
	for _, c := range []struct{ base, ours, theirs, want string }{
		{"a\nb\nc\n", "A\nb\nc\n", "a\nb\nC\n", "A\nb\nC\n"},
		{"a\nb\n", "A\nb\n", "a\nB\n", "A\nB\n"},
		{"a\nb\n", "A\nb\n", "A\nb\nc\n", "A\nb\nc\n"},
		{"a\n", "b\n", "c\n", "conflict"},
		{"a\n", "a\nb\n", "a\nc\n", "conflict"},
		{"a\n", "b", "a\nc\n", "conflict"},
		{"a\nb\nc\n", "a\n", "a\nb\nnew\nc\n", "conflict"},
	} {
		merged, ok := text.Merge([]byte(c.base), []byte(c.ours), []byte(c.theirs))
		got := string(merged)
		if !ok {
			got = "conflict"
		}
		if got != c.want {
			t.Errorf("Merge(%q, %q, %q) = %q, want %q", c.base, c.ours, c.theirs, got, c.want)
		}
	}
}

func TestDecodeRoundTripsOrRefuses(t *testing.T) {
	for _, c := range []struct{ raw, encoding, body string }{
		{"\xef\xbb\xbfa\n", "", "a\n"},
		{"\xff\xfea\x00\xe9\x00", "", "aé"},
		{"\xfe\xff\x00a", "windows-1252", "a"},
		{"a\x00b\x00", "UTF-16LE", "ab"},
		{"caf\xe9\x81", "latin-1", "café\u0081"},
		{"\x80", "cp1252", "€"},
		{"caf\xe9", "", "caf\xe9"},
	} {
		doc, err := text.Decode([]byte(c.raw), c.encoding)
		if err != nil || string(doc.Body) != c.body {
			t.Fatalf("Decode(%q) = %q, %v", c.raw, doc.Body, err)
		}
		if again, err := doc.Form.Encode(doc.Body); err != nil || !bytes.Equal(again, []byte(c.raw)) {
			t.Errorf("%q encodes back to %q, %v", c.raw, again, err)
		}
	}
	for _, raw := range []string{"\xff\xfe\x00\xd8a\x00", "\xff\xfea", "a\x00b"} {
		if _, err := text.Decode([]byte(raw), ""); !fault.Is(err, fault.Unsupported) {
			t.Errorf("Decode(%q) = %v, want unsupported", raw, err)
		}
	}
}

func TestVisible(t *testing.T) {
	got := text.Visible("é\t\n\r\x1b[2K\u202e\u009b\xff")
	if want := "é\t\n" + `\r\x1b[2K\u202e\u009b\xff`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func BenchmarkDiffOfUnrelatedFiles(b *testing.B) {
	var old, updated []string
	for n := range 500_000 {
		old, updated = append(old, fmt.Sprint("old ", n)), append(updated, fmt.Sprint("new ", n))
	}
	for b.Loop() {
		text.Diff(old, updated)
	}
}

func TestLongListsAreCounted(t *testing.T) {
	list := []string{"a", "b", "c", "d"}
	if got := text.SomeOf(list, 2); got != "a, b and 2 more" {
		t.Errorf("two of four: %q", got)
	}
	if got := text.SomeOf(list, 4); got != "a, b, c, d" {
		t.Errorf("all four: %q", got)
	}
	if got := text.Shortened(list, 2); !slices.Equal(got, []string{"a", "b", "and 2 more"}) || list[2] != "c" {
		t.Errorf("shortened to %q, leaving %q", got, list)
	}
}
