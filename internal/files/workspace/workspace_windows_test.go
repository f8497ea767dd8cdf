package workspace

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tend/internal/base/fault"
)

func TestWindowsSpellingsOfOnePath(t *testing.T) {
	root := Physical(t.TempDir())
	if err := os.WriteFile(filepath.Join(root, ".env"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	w, err := Open(Options{Root: root})
	if err != nil {
		t.Fatal(err)
	}
	withoutDrive := root[len("C:"):]
	for _, typed := range []string{".ENV", ".env.", ".env ", strings.ToLower(root) + `\.env`, withoutDrive + "/.env"} {
		if path, err := w.View().Resolve(typed, Look); err != nil || path.Name != ".env" {
			t.Errorf("%q is %q, %v", typed, path.Name, err)
		}
	}
	for typed, want := range map[string]fault.Code{".env::$DATA": fault.NotFound, "a?b": fault.NotFound, "/c/file": fault.OutsideRoot} {
		if _, err := w.View().Existing(typed, Read); !fault.Is(err, want) {
			t.Errorf("%q: got %v, want %s", typed, err, want)
		}
	}
}
