package screen

import (
	"slices"
	"testing"
)

func TestTheViewIsWhatATerminalWouldShow(t *testing.T) {
	for output, want := range map[string]string{
		"one\r\ntwo  \r\n":         "one\ntwo",
		"10%\r100%":                "100%",
		"\x1b[31mred\x1b[0m":       "red",
		"gone\x1b[2J\x1b[2;3Hhere": "\n  here",
		"0123456789wrapped":        "0123456789\nwrapped",
		"1\r\n2\r\n3\r\n4":         "2\n3\n4",
	} {
		screen := New(10, 3)
		if _, err := screen.Write([]byte(output)); err != nil {
			t.Fatal(err)
		}
		if got := screen.View().Text; got != want {
			t.Errorf("%q shows as %q, want %q", output, got, want)
		}
	}
}

func TestKeysSendWhatXtermSends(t *testing.T) {
	for key, want := range map[string]string{
		"Q": "Q", "Enter": "\r", "ctrl+c": "\x03", "Ctrl-D": "\x04", "alt+B": "\x1bB", "shift+tab": "\x1b[Z", "f5": "\x1b[15~",
		"hello": "", "ctrl+": "", "f13": "",
	} {
		if got := encode(key); got != want || (CheckKey(key) == nil) != (want != "") {
			t.Errorf("%s sends %q, want %q", key, got, want)
		}
	}
}

func TestLinesAreWhatAShellWouldGet(t *testing.T) {
	for _, c := range []struct {
		typed      string
		keys, want []string
	}{
		{"ls\r\npwd", nil, []string{"ls", "pwd"}},
		{"rmé", []string{"backspace", "enter"}, []string{"rm", ""}},
		{"rm x", []string{"ctrl+u", "y"}, []string{"y"}},
	} {
		if got := New(10, 3).Lines(c.typed, c.keys); !slices.Equal(got, c.want) {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
