package walk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"tend/internal/base/volume"
)

func put(t *testing.T, path, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func entries(t *testing.T, root string, opts Options) (all []Entry) {
	t.Helper()
	var mu sync.Mutex
	_, err := Walk(t.Context(), root, opts, func() Visitor {
		return func(e Entry) error {
			mu.Lock()
			defer mu.Unlock()
			all = append(all, e)
			return nil
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	slices.SortFunc(all, func(a, b Entry) int { return strings.Compare(a.Path(), b.Path()) })
	return all
}

func files(t *testing.T, root string, opts Options) (paths []string) {
	t.Helper()
	for _, e := range entries(t, root, opts) {
		if e.Kind != Dir {
			paths = append(paths, e.Path())
		}
	}
	return paths
}

func TestIgnoredEntriesAreFlaggedButNotEntered(t *testing.T) {
	root := t.TempDir()
	put(t, filepath.Join(root, ".gitignore"), "out/\n*.log\n")
	for _, name := range []string{"out/x", "src/a.log", "src/b", ".git/HEAD"} {
		put(t, filepath.Join(root, name), "")
	}
	if err := os.Symlink("..", filepath.Join(root, "src", "out")); err != nil {
		t.Skip("cannot make a link:", err)
	}
	var got []string
	for _, e := range entries(t, root, Options{VisitIgnored: true}) {
		got = append(got, fmt.Sprint(e.Path(), " ", []string{Regular: "file", Dir: "dir", Link: "link"}[e.Kind], " ", e.Ignored))
	}
	want := []string{".gitignore file false", "out dir true", "src dir false", "src/a.log file true", "src/b file false", "src/out link false"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOutsideARepositoryRulesStartAtTheProject(t *testing.T) {
	outer := t.TempDir()
	project := filepath.Join(outer, "project")
	put(t, filepath.Join(outer, ".gitignore"), "kept\n")
	put(t, filepath.Join(project, ".gitignore"), "/s/gone\n")
	put(t, filepath.Join(project, "s", "gone"), "")
	put(t, filepath.Join(project, "s", "kept"), "")
	if got := files(t, filepath.Join(project, "s"), Options{Project: project}); !slices.Equal(got, []string{"kept"}) {
		t.Errorf("got %q", got)
	}
}

func TestVisitorCanSkipStopAndFail(t *testing.T) {
	root := t.TempDir()
	for i := range 100 {
		put(t, filepath.Join(root, fmt.Sprint("d", i), "f"), "")
	}
	broken := errors.New("broken")
	for _, c := range []struct {
		answer, want error
		least, most  int
	}{{nil, nil, 200, 200}, {fs.SkipDir, nil, 100, 100}, {fs.SkipAll, nil, 1, Workers()}, {broken, broken, 1, Workers()}} {
		var visits atomic.Int32
		_, err := Walk(t.Context(), root, Options{}, func() Visitor {
			return func(Entry) error {
				visits.Add(1)
				return c.answer
			}
		})
		if n := int(visits.Load()); !errors.Is(err, c.want) || n < c.least || n > c.most {
			t.Errorf("answering %v: %d visits and %v", c.answer, n, err)
		}
	}
}

func TestMissingRootFails(t *testing.T) {
	if _, err := Walk(t.Context(), filepath.Join(t.TempDir(), "none"), Options{}, func() Visitor { return nil }); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestLstatAgreesWithPackageOS(t *testing.T) {
	root := t.TempDir()
	put(t, filepath.Join(root, "folder", "file"), "content")
	put(t, filepath.Join(root, "program"), "")
	err := errors.Join(os.Symlink("nowhere", filepath.Join(root, "link")),
		os.Chmod(filepath.Join(root, "program"), 0o751|fs.ModeSetuid|fs.ModeSetgid), os.Chmod(filepath.Join(root, "folder"), 0o700|fs.ModeSticky))
	if err != nil {
		t.Fatal(err)
	}
	describe := func(info fs.FileInfo, err error) string {
		if err != nil {
			return "nothing"
		}
		number, changed := volume.Identity(info)
		return fmt.Sprint(info.Name(), info.Mode(), info.Size(), info.ModTime(), number, changed, volume.OwnerOf(info))
	}
	var compared atomic.Int64
	_, err = Walk(t.Context(), root, Options{}, func() Visitor {
		return func(e Entry) error {
			for _, below := range []string{"", "/file"} {
				if got, want := describe(e.Lstat(below)), describe(os.Lstat(filepath.Join(root, e.Path()+below))); got != want {
					t.Errorf("%s%s: got %s, want %s", e.Path(), below, got, want)
				}
			}
			compared.Add(1)
			return nil
		}
	})
	if err != nil || compared.Load() != 4 {
		t.Fatalf("compared %d entries: %v", compared.Load(), err)
	}
}
