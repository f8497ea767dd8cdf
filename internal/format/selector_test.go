package format

import (
	"fmt"
	"testing"

	"tend/internal/base/fault"
)

func TestSelectorsAreCutFromNames(t *testing.T) {
	for address, want := range map[string][2]string{
		"host:8080/a.txt":       {"host:8080/a.txt", ""},
		"host/a.txt:10-20":      {"host/a.txt", "10-20"},
		"host/a.pdf:page=3:raw": {"host/a.pdf", "page=3:raw"},
		"host/A.ZIP:dir/f:2":    {"host/A.ZIP", "dir/f:2"},
		"host/wiki/Help:Links":  {"host/wiki/Help:Links", ""},
	} {
		if name, selected := CutSelector(address); [2]string{name, selected} != want {
			t.Errorf("%s is cut into %q and %q", address, name, selected)
		}
	}
	for selected, want := range map[string][2]string{
		"page=3:raw:10-": {"page=3", "raw:10-"},
		"bytes=0-99":     {"", "bytes=0-99"},
		"2024.txt":       {"2024.txt", ""},
	} {
		if own, lines := CutLines(selected); [2]string{own, lines} != want {
			t.Errorf("%s is cut into %q and %q", selected, own, lines)
		}
	}
}

func TestRangeKeepsWithinTheCount(t *testing.T) {
	for selector, want := range map[string]string{
		"": "1-5", "page=2": "2-2", "page=2-": "2-5", "page=4-9": "4-5",
		"page=6": "not_found", "page=0": "invalid", "page=3-2": "invalid", "cell=1": "invalid",
	} {
		first, last, err := Range(File{Name: "a.pdf"}, selector, "page", 5)
		got := fmt.Sprintf("%d-%d", first, last)
		if err != nil {
			got = string(fault.From(err).Code)
		}
		if got != want {
			t.Errorf("%q selects %s, want %s", selector, got, want)
		}
	}
}
