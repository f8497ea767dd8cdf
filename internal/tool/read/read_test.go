package read

import (
	"encoding/hex"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/change"
	"tend/internal/files/revision"
	"tend/internal/files/workspace"
	"tend/internal/tool"
)

// reader pages through files as one conversation would.
type reader struct {
	*testing.T
	env *tool.Env
}

func newReader(t *testing.T, root string, budget int) reader {
	files, err := workspace.Open(workspace.Options{Root: root})
	if err != nil {
		t.Fatal(err)
	}
	return reader{t, &tool.Env{Files: files.View(), Budget: budget, Revisions: revision.NewLedger(func(string) []byte { return nil })}}
}

func (r reader) put(name, content string) {
	if err := os.WriteFile(filepath.Join(r.env.Files.Root, name), []byte(content), 0o600); err != nil {
		r.Fatal(err)
	}
}

// shownPage is a page without its footer, and the path that asked for it.
type shownPage struct{ asked, text string }

// follow reads on until data.next is empty.
func (r reader) follow(path string) []shownPage {
	var pages []shownPage
	for path != "" {
		answer, err := read(r.Context(), r.env, readInput{Path: path})
		if err != nil || len(pages) > 5000 {
			r.Fatalf("read %s, page %d: %v", path, len(pages), err)
		}
		if over := len(answer.Text) - r.env.Budget; over > 192 {
			r.Fatalf("read %s is %d bytes over its budget", path, over)
		}
		shown := answer.Text
		if footer := strings.LastIndex(shown, "\n["); footer >= 0 {
			shown = shown[:footer+1]
		}
		pages, path = append(pages, shownPage{path, shown}), answer.Data.Next
	}
	return pages
}

// joined returns what the pages of a raw read hold, less line feeds, which a footer may add.
func joined(pages []shownPage) string {
	var all strings.Builder
	for _, p := range pages {
		all.WriteString(p.text)
	}
	return exact(all.String())
}

// exact drops what pages cannot show exactly: line feeds and broken bytes.
func exact(s string) string {
	return strings.NewReplacer("\n", "", "\uFFFD", "").Replace(text.Valid(s))
}

func (r reader) mayReplace(name string) error {
	path, err := r.env.Files.Existing(name, workspace.Change)
	if err != nil {
		return err
	}
	return r.env.Revisions.Check(change.NewDraft(r.env.Files.Name), revision.Claim{Path: path, Need: revision.Whole})
}

func TestPagesReachEveryByteOnce(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	root := t.TempDir()
	rapid.Check(t, func(rt *rapid.T) {
		form, _ := text.Named(rapid.SampledFrom([]string{"", "utf-8-bom", "utf-16le", "utf-16be"}).Draw(rt, "encoding"))
		pieces := []string{"a", "bc ", "é", "語", "🙂", "\n", "\r\n", "\r"}
		if form.IsUTF8() {
			pieces = append(pieces, "x\xe9y", "\x80", "z\x80\x80\x80\x80")
		}
		run := rapid.Custom(func(rt *rapid.T) string {
			return strings.Repeat(rapid.SampledFrom(pieces).Draw(rt, "piece"), rapid.SampledFrom([]int{1, 2, 55, 110, 437, 900}).Draw(rt, "times"))
		})
		content := "^" + strings.Join(rapid.SliceOfN(run, 0, 8).Draw(rt, "runs"), "")
		stored, _ := form.Encode([]byte(content))
		r := newReader(t, root, rapid.IntRange(512, 520).Draw(rt, "budget"))
		r.put("f", string(stored))
		if got := joined(r.follow("f:raw")); got != exact(content) {
			rt.Fatalf("the pages hold %q", got)
		}
		r = newReader(t, root, r.env.Budget)
		r.follow("f")
		if err := r.mayReplace("f"); err != nil {
			rt.Fatalf("after every page: %v", err)
		}
	})
}

func TestALongLineDoesNotWidenTheSelection(t *testing.T) {
	r := newReader(t, t.TempDir(), 512)
	long := strings.Repeat("0123456789", 200)
	r.put("f", "one\n"+long+"\nthree\nfour\nfive\n")
	for path, want := range map[string]string{
		"f:raw:2": long, "f:raw:1-3": "one" + long + "three", "f:raw:2,5": long + "five", "f:raw:2,4-": long + "fourfive",
		"f:raw:bytes=2-1205": "e" + long[:1202],
	} {
		if got := joined(r.follow(path)); got != want {
			t.Errorf("%s gave %q, want %q", path, got, want)
		}
	}
}

func TestTheEndOfALongLineIsNotTheWholeFile(t *testing.T) {
	r := newReader(t, t.TempDir(), 512)
	r.put("f", strings.Repeat("x", 2000)+"\nlast\n")
	r.follow("f:bytes=1-")
	if err := r.mayReplace("f"); !fault.Is(err, fault.RevisionRequired) {
		t.Errorf("got %v, want revision_required", err)
	}
}

func TestManyConflictsPageWithAShortPath(t *testing.T) {
	r := newReader(t, t.TempDir(), 1024)
	const conflicts = 300
	r.put("f", strings.Repeat("calm\n<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n", conflicts))
	var all strings.Builder
	for _, p := range r.follow("f:conflicts") {
		all.WriteString(p.text)
	}
	if got := strings.Count(all.String(), "|"); got != 5*conflicts || strings.Contains(all.String(), "calm") {
		t.Errorf("%d lines were shown, want the %d of the conflicts", got, 5*conflicts)
	}
}

func TestHexPagesHoldTheFile(t *testing.T) {
	r := newReader(t, t.TempDir(), 512)
	content := make([]byte, 1001)
	for i := range content {
		content[i] = byte(i * 7)
	}
	r.put("f", string(content))
	var digits strings.Builder
	for _, p := range r.follow("f") {
		for _, row := range text.Lines(p.text)[1:] {
			digits.WriteString(strings.ReplaceAll(row[10:57], " ", ""))
		}
	}
	if digits.String() != hex.EncodeToString(content) {
		t.Errorf("the dump holds %s", digits.String())
	}
}

func TestALongNameLeavesPagesWithinTheBudget(t *testing.T) {
	r := newReader(t, t.TempDir(), 1024)
	name, content := strings.Repeat("n", 200), strings.Repeat("x\n", 500)
	r.put(name, content)
	if pages := r.follow(name); len(pages) < 2 || r.mayReplace(name) != nil {
		t.Errorf("%d pages did not show the whole file", len(pages))
	}
}

func TestNextAvoidsAFileWithItsName(t *testing.T) {
	r := newReader(t, t.TempDir(), tool.MaxText)
	r.put("f", strings.Repeat("x\n", maxLines)+"last\n")
	r.put(fmt.Sprintf("f:%d-", maxLines+1), "another file\n")
	if pages := r.follow("f"); !strings.HasSuffix(pages[1].text, "\n2001|last\n") {
		t.Errorf("%s gave %q", pages[1].asked, pages[1].text)
	}
}

// FuzzSelector holds the parser to what paging relies on.
func FuzzSelector(f *testing.F) {
	for _, seed := range []string{"80", "80-140", "90-,10-20,15-30", "raw:5-9", "conflicts:7-", "bytes=0-4095", "bytes=9-:3", "0", "5-1", "raw:raw", "", "99999999999999999999"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		s, err := parseSelector(typed)
		if err != nil {
			if !fault.Is(err, fault.Invalid) {
				t.Fatalf("the error has no code: %v", err)
			}
			return
		}
		after := -1
		for _, e := range s.lines {
			if e.first < 1 || e.first-1 <= after || e.last < e.first {
				t.Fatalf("the lines are not in order and apart: %v", s.lines)
			}
			after = e.last
		}
		if again, err := parseSelector(s.String()[1:]); err != nil || !reflect.DeepEqual(again, s) {
			t.Fatalf("%s reads back as %s, %v", s, again, err)
		}
	})
}

func TestAllOfALargeFileDecidesWhetherCREndsLines(t *testing.T) {
	r := newReader(t, t.TempDir(), 512)
	steps := strings.Repeat("step\r", revision.MaxKept/4)
	r.put("mac", steps+"last")
	r.put("log", steps+"\nlast")
	for path, want := range map[string]string{"mac:2": "\n2|step\n", "log:2": "\n2|last\n"} {
		if got := r.follow(path)[0].text; !strings.HasSuffix(got, want) {
			t.Errorf("%s gave %q", path, got)
		}
	}
}
