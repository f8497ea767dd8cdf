package proc

import (
	"strings"
	"testing"
)

func TestOutputIsCleanHoweverItIsSplit(t *testing.T) {
	for raw, want := range map[string]string{
		"\x1b[1;31mred\x1b[0m\r\n":                    "red\n",
		"1%\r50%\r\x1b[K100%\ndone":                   "100%\ndone",
		"\x1b]8;;file:///a\x1b\\link\x1b]8;;\x1b\\\n": "link\n",
		"wait |\b/\b-\n":                              "wait -\n",
		"日本\xff語\x00\n":                               "日本\uFFFD語\\0\n" + notUTF8,
	} {
		for size := 1; size <= len(raw); size++ {
			var log Log
			for rest := raw; rest != ""; rest = rest[min(size, len(rest)):] {
				_, _ = log.Write([]byte(rest[:min(size, len(rest))]))
			}
			if got := log.Take(); got != want {
				t.Errorf("%q in pieces of %d gives %q, want %q", raw, size, got, want)
			}
		}
	}
}

func TestTakingSplitsNoCharacter(t *testing.T) {
	var log Log
	var got strings.Builder
	for _, b := range []byte("a日本😀") {
		_, _ = log.Write([]byte{b})
		got.WriteString(log.Take())
	}
	if got.String() != "a日本😀" || log.Recent(7) != "本😀" {
		t.Errorf("taken: %q, recent: %q", got.String(), log.Recent(7))
	}
}
