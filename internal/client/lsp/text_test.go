package lsp

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"tend/internal/base/text"
)

func mustDecode(t *testing.T, raw string) *Text {
	t.Helper()
	content, err := decode([]byte(raw))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// An edit at the place where a server sees a word changes that word and no other byte.
func TestEditsLandWhereAServerCounted(t *testing.T) {
	pieces := []string{"a", " ", "\t", "é", "e\u0301", "漢", "😀", "\u2028", "\r ", "\n", "\r\n", "\xe9 "}
	random := rand.New(rand.NewPCG(1, 2))
	noise := func() (s string) {
		for range random.IntN(12) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	for range 2000 {
		raw := []string{"", "\ufeff"}[random.IntN(2)] + noise() + "OLD" + noise() + "OLD" + noise()
		content := mustDecode(t, raw)
		var edits []textEdit
		for number, line := range strings.Split(content.sent(), "\n") {
			units := utf16.Encode([]rune(line))
			for i, unit := range units {
				if unit == 'O' {
					edits = append(edits, textEdit{Range{Position{number, i}, Position{number, i + 3}}, "NEWER"})
				}
			}
		}
		if first := content.position(strings.Index(string(content.Body), "OLD")); first != edits[0].Range.Start {
			t.Fatalf("%q: the word is at %v, want %v", raw, first, edits[0].Range.Start)
		}
		slices.Reverse(edits)
		if got, err := content.edited(edits); err != nil || string(got) != strings.ReplaceAll(raw, "OLD", "NEWER") {
			t.Fatalf("%q became %q: %v", raw, got, err)
		}
	}
}

func TestEdited(t *testing.T) {
	at := func(line, from, endLine, to int, put string) textEdit {
		return textEdit{Range{Position{line, from}, Position{endLine, to}}, put}
	}
	for _, c := range []struct {
		name, raw string
		edits     []textEdit
		want      string
	}{
		{"a whole file with other endings", "a\r\nb\nc\r\n", []textEdit{at(0, 0, 3, 0, "a\nb\nc\nd\n")}, "a\r\nb\nc\r\nd\r\n"},
		{"a deleted carriage return", "a\r\n", []textEdit{at(0, 1, 0, 2, "")}, "a\r\n"},
		{"insertions keep their order", "c", []textEdit{at(0, 0, 0, 1, "C"), at(0, 0, 0, 0, "a"), at(0, 0, 0, 0, "b")}, "abC"},
		{"the same edit twice", "a b", []textEdit{at(0, 0, 0, 1, "x"), at(0, 0, 0, 1, "x")}, "x b"},
		{"an end past the file", "a\nb", []textEdit{at(0, 0, 99, 99, "c\n")}, "c\n"},
		{"an empty file", "", []textEdit{at(0, 0, 0, 0, "a\n")}, "a\n"},
		{"overlap", "abc", []textEdit{at(0, 0, 0, 2, ""), at(0, 1, 0, 3, "")}, ""},
		{"a start past the file", "a\n", []textEdit{at(7, 0, 7, 0, "b")}, ""},
		{"UTF-8 into an unknown encoding", "\xe9 a", []textEdit{at(0, 2, 0, 3, "é")}, ""},
	} {
		if got, err := mustDecode(t, c.raw).edited(c.edits); string(got) != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%s: %q, %v; want %q", c.name, got, err, c.want)
		}
	}
}

func TestOnlyNewErrorsRemain(t *testing.T) {
	list := func(lines string) (all []Diagnostic) {
		for _, line := range text.Lines(lines) {
			message, source, _ := strings.Cut(text.Content(line), "|")
			all = append(all, Diagnostic{Message: markup(message), Source: source})
		}
		return all
	}
	for _, c := range []struct{ old, now, want string }{
		{"undefined|a(x)", "undefined|b(x)\nundefined|a(x)", "b(x)"},
		{"undefined|a(x)", "undefined|a(x, 1)", ""},
		{"see a.go:3|var a", "see a.go:4|var a\nunused|var b", "var b"},
		{"missing brace|", "missing brace|", ""},
	} {
		var got string
		for _, d := range subtract(list(c.now), list(c.old)) {
			got += d.Source
		}
		if got != c.want {
			t.Errorf("from %q to %q: %q is new, want %q", c.old, c.now, got, c.want)
		}
	}
}
