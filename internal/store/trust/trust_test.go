package trust

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestTrustHoldsForTheAcceptedContentOnly(t *testing.T) {
	store := Store{Dir: t.TempDir(), Root: t.TempDir()}
	folder := filepath.Join(store.Root, Folder)
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	holding := func(files map[string]string) *Content {
		t.Helper()
		must(os.RemoveAll(folder))
		must(os.Mkdir(folder, 0o700))
		for name, text := range files {
			must(os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
		}
		content, err := Read(store.Root, "")
		must(err)
		return content
	}
	accepted := holding(map[string]string{"config.toml": "", "run.sh": "ls"})
	if store.Check(accepted).Trusted {
		t.Error("it is trusted before it was accepted")
	}
	must(store.Accept(t.Context(), accepted, &Content{}))
	for _, c := range []struct {
		files map[string]string
		want  string
	}{
		{map[string]string{"config.toml": "", "run.sh": "ls"}, "{true [] [] []}"},
		{map[string]string{"config.toml": "", "run.sh": "rm"}, "{false [] [run.sh] []}"},
		{map[string]string{"config.toml": "", "new.sh": "ls"}, "{false [new.sh] [] [run.sh]}"},
	} {
		if got := fmt.Sprint(store.Check(holding(c.files))); got != c.want {
			t.Errorf("%v stands at %s, want %s", c.files, got, c.want)
		}
	}
	if accepted.Unchanged() == nil {
		t.Error("the change since it was read went unnoticed")
	}
	if (Store{Dir: store.Dir, Root: t.TempDir()}).Check(accepted).Trusted {
		t.Error("another project shares the trust")
	}
	must(store.Revoke(t.Context()))
	if store.Check(accepted).Trusted {
		t.Error("it is trusted after it was revoked")
	}
}
