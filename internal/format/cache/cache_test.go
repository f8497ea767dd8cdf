package cache

import (
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"tend/internal/format"
)

func fileIn(cache, content string) format.File {
	return format.File{ReaderAt: strings.NewReader(content), Size: int64(len(content)), Name: "a.pdf", Cache: cache}
}

func TestOnlyTheSameContentHitsAndOnlyWhenWhole(t *testing.T) {
	folder := t.TempDir()
	entry := For(fileIn(folder, "one"), "text")
	entry.Put([]byte("words"))
	if got, _ := For(fileIn(folder, "one"), "text").Get(); string(got) != "words" {
		t.Errorf("got %q", got)
	}
	if _, hit := For(fileIn(folder, "two"), "text").Get(); hit {
		t.Error("other content hits")
	}
	if info, err := os.Stat(entry.path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the entry is %v (%v)", info, err)
	}
	if err := os.Truncate(entry.path, 6); err != nil {
		t.Fatal(err)
	}
	if _, hit := entry.Get(); hit {
		t.Error("a cut-off entry hits")
	}
}

func TestNothingOfAPrivateFileIsKept(t *testing.T) {
	file := fileIn(t.TempDir(), "one")
	file.Private = true
	For(file, "text").Put([]byte("words"))
	if left, _ := os.ReadDir(file.Cache); len(left) > 0 {
		t.Errorf("the cache holds %v", left)
	}
}

func TestTrimKeepsWhatWasUsedLast(t *testing.T) {
	folder := t.TempDir()
	var entries []Entry
	for age, content := range []string{"new", "older", "oldest"} {
		entry := For(fileIn(folder, content), "text")
		entry.Put([]byte(content))
		if err := os.Chtimes(entry.path, time.Time{}, time.Now().Add(-time.Duration(age+1)*time.Hour)); err != nil {
			t.Fatal(err)
		}
		entries = append(entries, entry)
	}
	entries[2].Get()
	trim(folder, 2*block)
	for i, want := range []bool{true, false, true} {
		if _, hit := entries[i].Get(); hit != want {
			t.Errorf("entry %d: kept is %v", i, hit)
		}
	}
}
