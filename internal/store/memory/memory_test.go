package memory

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"tend/internal/base/fault"
)

func storeOf(t *testing.T, notes ...Note) Store {
	store := Store{Dir: t.TempDir(), Root: "/project"}
	for i, note := range notes {
		note.Saved = time.Unix(int64(i), 0)
		if err := store.Save(t.Context(), note, false); err != nil {
			t.Fatal(err)
		}
	}
	return store
}

func TestSearchRanksByWordsAndKeepsToTheProject(t *testing.T) {
	store := storeOf(t,
		Note{Scope: Project, Name: "build", Text: "Run make with Go"},
		Note{Scope: User, Name: "style", Text: "go for short names"},
		Note{Scope: Project, Name: "deploy", Text: "Never on Fridays"})
	other := Store{Dir: store.Dir, Root: "/other"}
	for _, c := range []struct {
		store       Store
		scope       Scope
		query, want string
	}{
		{store, "", "", "deploy style build"},
		{store, "", "GO make", "build style"},
		{store, Project, "go", "build"},
		{store, "", "deploy", "deploy"},
		{other, "", "", "style"},
	} {
		notes, err := c.store.Search(c.scope, c.query)
		var names []string
		for _, note := range notes {
			names = append(names, note.Name)
		}
		if got := strings.Join(names, " "); got != c.want {
			t.Errorf("%q in %s finds %q (%v), want %q", c.query, c.store.Root, got, err, c.want)
		}
	}
}

func TestADamagedNoteCostsNoOther(t *testing.T) {
	store := storeOf(t, Note{Scope: User, Name: "whole", Text: "kept"})
	for content, want := range map[string]string{`{"vers`: "its file is damaged", `{"version": 2, "text": "x"}`: "a newer tend saved it"} {
		if err := os.WriteFile(filepath.Join(store.Dir, "user", "odd"), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		note, err := store.Find(User, "odd")
		overview, _ := store.Overview(1000)
		if note.Problem != want || !strings.HasSuffix(overview, "\n- whole (user): kept") || strings.Contains(overview, "odd") {
			t.Errorf("%s gives %+v (%v), and the overview %q", content, note, err, overview)
		}
	}
}

func TestANameInBothScopesIsAmbiguous(t *testing.T) {
	store := storeOf(t, Note{Scope: User, Name: "a", Text: "x"}, Note{Scope: Project, Name: "A", Text: "y"})
	if _, err := store.Find("", "a"); !fault.Is(err, fault.Ambiguous) {
		t.Errorf("got %v", err)
	}
}
