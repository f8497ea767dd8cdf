package markdown

import (
	"slices"
	"strings"
	"testing"

	"tend/internal/ui/console/look"
)

func rendered(source string, pieceSize int) string {
	var stream Stream
	var lines []look.Line
	for piece := range slices.Chunk([]byte(source), pieceSize) {
		lines = append(lines, stream.Write(string(piece), 30)...)
		stream.Live(30)
	}
	return look.Theme{}.Paint(append(lines, stream.Close(30)...)...)
}

func TestAnyPiecesGiveTheSameText(t *testing.T) {
	for source, want := range map[string]string{
		"# Title\ntext with `code`":                         "Title\n\ntext with code",
		"one\r\ntwo\r\n\r\nthree":                           "one\ntwo\n\nthree",
		"1. a\n1. b\n   - c\n1. d\n\nend":                   "1. a\n2. b\n   • c\n3. d\n\nend",
		"see:\n```go\nx := 1\n\n\ty()\n```\nafter":          "see:\n\n  x := 1\n\n      y()\n\nafter",
		"__init__.py 2*3*4 x**2+y**2":                       "__init__.py 2*3*4 x**2+y**2",
		"*a* **b** ***c*** __d e__ 日**本**":                  "a b c d e 日本",
		"````\n```\n````":                                   "  ```",
		"```\nnever closed":                                 "  never closed",
		"1. run\n   ```sh\n   make\n   ```\n2. look":        "1. run\n     make\n2. look",
		"| a | b |\n|--|--:|\n| 日本 | 1 |":                   "a     b\n────  ─\n日本  1",
		"> quoted\n> on":                                    "│ quoted\n│ on",
		"a List<T> and [it](http://x.y)":                    "a List<T> and it (http://x.y)",
		"words that go on for longer than the window holds": "words that go on for longer\nthan the window holds",
		"\x1b[2J &#27;":                                     `\x1b[2J \x1b`,
	} {
		for _, size := range []int{1, 2, 3, 7, len(source)} {
			if got := rendered(source, size); got != want {
				t.Errorf("%q in pieces of %d gives\n%s\nwant\n%s", source, size, got, want)
				break
			}
		}
	}
}

func TestOnlyTheUnfinishedPartIsKept(t *testing.T) {
	for _, c := range [][2]string{{"", "line\n"}, {"", "- item\n"}, {"", "text\n\n"}, {"```go\n", "x++\n"}} {
		var stream Stream
		stream.Write(c[0], 80)
		for range 300 {
			stream.Write(c[1], 80)
		}
		if kept := strings.Count(stream.open, "\n"); kept > longParagraph+1 {
			t.Errorf("%d lines of %q are kept", kept, c[1])
		}
	}
}
