package integration

import (
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"tend/internal/base/fault"
	"tend/internal/files/workspace"
	"tend/internal/tool"
)

func TestAResourceThatLinksToAPrivateFileIsPrivate(t *testing.T) {
	root := t.TempDir()
	for _, name := range []string{".env", "plain.txt"} {
		if err := os.WriteFile(filepath.Join(root, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink(".env", filepath.Join(root, "link.txt")); err != nil {
		t.Skip(err)
	}
	files, err := workspace.Open(workspace.Options{Root: root})
	if err != nil {
		t.Fatal(err)
	}
	for _, host := range []string{"", "localhost"} {
		for name, want := range map[string]bool{".env": true, "link.txt": true, "plain.txt": false} {
			uri := url.URL{Scheme: "file", Host: host, Path: filepath.ToSlash(filepath.Join(root, name))}
			if err := checkPrivacy(&tool.Env{Files: files.View()}, uri.String()); fault.Is(err, fault.Private) != want {
				t.Errorf("%s gave %v, want private: %v", &uri, err, want)
			}
		}
	}
}
