package browser

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"tend/internal/base/fault"
)

func TestOnlyRootRunsWithoutTheBrowsersSandbox(t *testing.T) {
	for _, root := range []bool{true, false} {
		if slices.Contains(switches(root), "--no-sandbox") != root {
			t.Errorf("root %v has the switches %q", root, switches(root))
		}
	}
}

func TestKeysAreReadAsPeopleWriteThem(t *testing.T) {
	for typed, want := range map[string]Key{
		"enter": {'\r', 0}, "Space": {' ', 0}, "+": {'+', 0}, "Ctrl++": {'+', kb.ModifierCtrl}, "Control+A": {'a', kb.ModifierCtrl},
		"shift+Tab": {'\t', kb.ModifierShift}, "down": {[]rune(kb.ArrowDown)[0], 0}, "é": {'é', 0},
	} {
		if got, err := ParseKey(typed); got != want || err != nil {
			t.Errorf("%q gave %v, %v; want %v", typed, got, err, want)
		}
	}
	for _, typed := range []string{"", "Ctrl+", "hello"} {
		if _, err := ParseKey(typed); !fault.Is(err, fault.Invalid) {
			t.Errorf("%q gave %v", typed, err)
		}
	}
}

func TestASavedStateStaysInItsFolderAndHasAVersion(t *testing.T) {
	b := &Browser{Saved: t.TempDir()}
	for _, name := range []string{"", "../a", "a/../../b", "a.b"} {
		if path, err := b.StateFile(name); err == nil {
			t.Errorf("%q is kept in %s", name, path)
		}
	}
	path := filepath.Join(b.Saved, "a.json")
	for _, content := range []string{`{"version":2}`, `{"version":1,"cook`, ""} {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := LoadState(path); !fault.Is(err, fault.Unsupported) {
			t.Errorf("%q gave %v", content, err)
		}
	}
}
