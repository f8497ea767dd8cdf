package credentials

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/zalando/go-keyring"
)

func saved(t *testing.T) (Store, string) {
	t.Helper()
	store := Store{Dir: filepath.Join(t.TempDir(), "keys")}
	if _, err := store.Set(t.Context(), "A_KEY", "sk-quince"); err != nil {
		t.Fatal(err)
	}
	if key, err := store.Get("A_KEY"); key != "sk-quince" || err != nil {
		t.Fatalf("got %q, %v", key, err)
	}
	return store, filepath.Join(store.Dir, fileName("A_KEY"))
}

func TestKeyringKeepsTheKeyOffTheDisk(t *testing.T) {
	keyring.MockInit()
	store, path := saved(t)
	if data, _ := os.ReadFile(path); len(data) == 0 || strings.Contains(string(data), "quince") {
		t.Errorf("the file holds %q", data)
	}
	keyring.MockInitWithError(errors.New("locked"))
	if _, err := store.Get("A_KEY"); err == nil || !strings.Contains(err.Error(), "locked") {
		t.Errorf("a locked keyring gives %v", err)
	}
	if key, err := store.Get("OTHER_KEY"); key != "" || err != nil {
		t.Errorf("a key that was never saved gives %q, %v", key, err)
	}
}

func TestWithoutKeyringOnlyTheOwnerReads(t *testing.T) {
	keyring.MockInitWithError(errors.New("no keyring"))
	store, path := saved(t)
	for _, name := range []string{store.Dir, path} {
		if info, err := os.Stat(name); err != nil || runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
	if err := os.WriteFile(path, []byte("{"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := store.Get("A_KEY"); err == nil || !strings.Contains(err.Error(), "tend setup") {
		t.Errorf("a damaged file gives %v", err)
	}
}
