package artifact

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"tend/internal/base/fault"
)

func TestWhatIsCutIsSaved(t *testing.T) {
	store := Open(t.TempDir())
	capture := store.Capture(512)
	var whole strings.Builder
	for i := range 1000 {
		fmt.Fprintf(io.MultiWriter(capture, &whole), "行 %d\n", i)
	}
	shown, address := capture.Finish()
	if len(shown) > 512 || !utf8.ValidString(shown) || !strings.HasPrefix(shown, "行 0\n") || !strings.HasSuffix(shown, "行 999\n") || !strings.Contains(shown, address+":") {
		t.Errorf("shown: %q", shown)
	}
	path, err := store.Find(latest)
	if saved, _ := os.ReadFile(path.Abs); err != nil || path.Name != address || string(saved) != whole.String() {
		t.Errorf("the latest output is %s with %d bytes, %v; want %s", path.Name, len(saved), err, address)
	}
}

func TestOutputSurvivesAStoreThatCannotBeMade(t *testing.T) {
	capture := Open(filepath.Join(os.DevNull, "store")).Capture(512)
	fmt.Fprint(capture, strings.Repeat("x", 600), "end")
	if shown, address := capture.Finish(); address != "" || !strings.Contains(shown, "could not be saved") || !strings.HasSuffix(shown, "end") {
		t.Errorf("got %q at %q", shown, address)
	}
}

func TestOldOutputsAreDroppedAndNamesStayInTheStore(t *testing.T) {
	dir := t.TempDir()
	store := Open(dir)
	for range maxOutputs + 5 {
		capture := store.Capture(1)
		fmt.Fprint(capture, "long")
		capture.Finish()
	}
	if got := len(store.outputs()); got != maxOutputs {
		t.Errorf("%d outputs are kept", got)
	}
	for _, name := range []string{"", "..", "missing", "../" + filepath.Base(dir) + "/" + store.last} {
		if _, err := store.Find(name); !fault.Is(err, fault.NotFound) {
			t.Errorf("%q: got %v, want not_found", name, err)
		}
	}
}

func TestANameIsFoundInAnyLetterCase(t *testing.T) {
	store := Open(t.TempDir())
	if err := store.Named().Put(t.Context(), "Notes", strings.NewReader("x"), false); err != nil {
		t.Fatal(err)
	}
	if path, err := store.Find("notes"); err != nil || path.Name != "artifact://Notes" {
		t.Errorf("found %q, %v", path.Name, err)
	}
}
