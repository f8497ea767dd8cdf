package config

import (
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
)

func TestRulesThatAreSavedAtOnceAreAllKept(t *testing.T) {
	const count = 8
	saved := Saved(filepath.Join(t.TempDir(), "project"))
	var writers sync.WaitGroup
	for n := range count {
		writers.Go(func() {
			if err := saved.Add(SavedRule{Command: []string{"make", strconv.Itoa(n)}}, SavedRule{Undoable: true}); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if entries := saved.Entries(); len(entries) != count+1 {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestADamagedOrNewerRuleAllowsNothing(t *testing.T) {
	for _, content := range []string{"", `{"version":1}`, `{"command":["rm"]}`, `{"version":2,"command":["rm"]}`, `{"version":1,"command":"rm"}`} {
		folder := t.TempDir()
		if err := os.WriteFile(filepath.Join(folder, "a.json"), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if entry := Saved(folder).Entries()[0]; entry.Problem == nil || entry.Command != nil {
			t.Errorf("%s is read as %v", content, entry)
		}
	}
}
