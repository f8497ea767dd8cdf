package ownfiles

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"tend/internal/base/fault"
)

func TestAWriteIsWholeOrLeavesNoTrace(t *testing.T) {
	for name, write := range map[string]func(string, io.Reader) error{"synced": Write, "unsynced": WriteUnsynced} {
		path := filepath.Join(t.TempDir(), "missing", "file")
		for _, content := range []string{"the first", "second"} {
			if err := write(path, strings.NewReader(content)); err != nil {
				t.Fatal(err)
			}
		}
		err := write(path, io.MultiReader(strings.NewReader("half"), iotest.ErrReader(io.ErrUnexpectedEOF)))
		got, _ := os.ReadFile(path)
		left, _ := os.ReadDir(filepath.Dir(path))
		if !errors.Is(err, io.ErrUnexpectedEOF) || string(got) != "second" || len(left) != 1 {
			t.Errorf("%s: a broken write gave %v, and left %q among %v", name, err, got, left)
		}
	}
}

func TestPutKeepsNamesAndTheLimit(t *testing.T) {
	folder := Folder{Dir: t.TempDir(), Noun: "note", Limit: 2, Foreign: "auto-"}
	for _, c := range []struct {
		name    string
		replace bool
		want    fault.Code
	}{
		{"Plan", false, ""},
		{"plan", false, fault.Exists},
		{"PLAN", true, ""},
		{"../out", false, fault.Invalid},
		{".hidden", false, fault.Invalid},
		{"", false, fault.Invalid},
		{"Auto-1", false, fault.Invalid},
		{"b.txt", false, ""},
		{"third", true, fault.TooLarge},
	} {
		err := folder.Put(t.Context(), c.name, strings.NewReader(c.name), c.replace)
		if c.want == "" && err != nil || c.want != "" && !fault.Is(err, c.want) {
			t.Errorf("%q gives %v, want %q", c.name, err, c.want)
		}
	}
	got, err := os.ReadFile(filepath.Join(folder.Dir, "Plan"))
	if string(got) != "PLAN" {
		t.Errorf("the replaced entry holds %q (%v)", got, err)
	}
	if err := folder.Delete("plan"); err != nil {
		t.Fatal(err)
	}
	left, err := folder.List()
	if len(left) != 1 || left[0].Name() != "b.txt" {
		t.Errorf("left are %v (%v)", left, err)
	}
}
