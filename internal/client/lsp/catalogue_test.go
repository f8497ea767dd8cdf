//go:build unix

package lsp

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"
)

func TestTypeScriptsServerFitsItsRelease(t *testing.T) {
	root, global := t.TempDir(), t.TempDir()
	t.Setenv("PATH", global)
	save := func(folder, name, content string) {
		path := filepath.Join(folder, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o755)); err != nil {
			t.Fatal(err)
		}
	}
	expect := func(want string) {
		t.Helper()
		if got := typescriptCommand(root)[0]; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	expect("typescript-language-server")
	save(global, "typescript-language-server", "")
	save(global, "typescript/bin/tsc", "")
	if err := os.Symlink("typescript/bin/tsc", filepath.Join(global, "tsc")); err != nil {
		t.Fatal(err)
	}
	save(global, "typescript/package.json", `{"name": "typescript", "version": "6.0.2"}`)
	expect("typescript-language-server")
	save(global, "typescript/package.json", `{"name": "typescript", "version": "7.1.2"}`)
	expect("tsc")
	save(root, "node_modules/typescript/lib/tsserver.js", "")
	expect("typescript-language-server")
}
