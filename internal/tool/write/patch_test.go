package write_test

import (
	"errors"
	"flag"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/testutil/needs"
)

// Lines repeat, and some look like parts of a patch.
var anyLine = rapid.SampledFrom([]string{"a", "b", "c", "", " ", "\tx", "-- x", "++ y", "- ", "@@ -1 +1 @@", "```", "é", `\ z`, "*** End Patch", "diff --git a b"})

func drawContent(t *rapid.T, lines []string, ending string) string {
	content := strings.Join(lines, ending)
	if len(lines) > 0 && rapid.IntRange(0, 3).Draw(t, "final newline") > 0 {
		content += ending
	}
	return content
}

// drawTrees returns a tree and a changed one. plain keeps to what diff can express.
func drawTrees(t *rapid.T, plain bool) (before, after tree) {
	before, after = tree{}, tree{}
	// One ending for all, as git may take any file for a copy of another, and a patch keeps endings.
	ending := rapid.SampledFrom([]string{text.LF, text.LF, text.CRLF}).Draw(t, "ending")
	for _, name := range []string{"f", "x y.txt", "dir/é", `q"uote`} {
		lines := rapid.SliceOfN(anyLine, 0, 25).Draw(t, "lines")
		before[name] = drawContent(t, lines, ending)
		for range rapid.IntRange(0, 3).Draw(t, "edits") {
			start := rapid.IntRange(0, len(lines)).Draw(t, "start")
			end := rapid.IntRange(start, min(start+2, len(lines))).Draw(t, "end")
			lines = slices.Replace(lines, start, end, rapid.SliceOfN(anyLine, 0, 2).Draw(t, "new")...)
		}
		changed := drawContent(t, lines, ending)
		switch fate := rapid.IntRange(0, 7).Draw(t, "fate"); {
		case plain && (before[name] == "" || changed == ""):
			delete(before, name)
		case fate == 0:
		case fate == 1:
			delete(before, name)
			after[name] = changed
		case fate == 2:
			after["moved/"+name] = changed
		case fate == 3 && !plain:
			after[name+"*"] = changed
		default:
			after[name] = changed
		}
	}
	return before, after
}

func run(t *rapid.T, folder string, command ...string) string {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir, cmd.Env = folder, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "LC_ALL=C")
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 1 { // 1 is diff's "they differ"
		must(t, err)
	}
	return string(out)
}

func gitDiff(t *rapid.T, top, context string) string {
	git := func(side string, args ...string) string {
		return run(t, top, append([]string{"git", "--git-dir=repository", "--work-tree=" + side}, args...)...)
	}
	run(t, top, "git", "init", "-q", "--bare", "--template=", "repository")
	git("old", "add", "-A")
	old := strings.TrimSpace(git("old", "write-tree"))
	must(t, os.Remove(filepath.Join(top, "repository", "index")))
	git("new", "add", "-A")
	return git("new", "diff", "--cached", "-C", context, old)
}

func TestPatchesFromGitAndDiff(t *testing.T) {
	for _, program := range []string{"git", "diff"} {
		needs.Program(t, program)
	}
	if checks := flag.Lookup("rapid.checks"); checks.Value.String() == checks.DefValue {
		must(t, checks.Value.Set("60"))
	}
	rapid.Check(t, func(r *rapid.T) {
		plain, context := rapid.Bool().Draw(r, "plain"), rapid.SampledFrom([]string{"-U3", "-U1", "-U0"}).Draw(r, "context")
		before, after := drawTrees(r, plain)
		top := t.TempDir()
		p := newProject(r, filepath.Join(top, "old"), before)
		after.writeTo(r, filepath.Join(top, "new"))
		var diff string
		if plain {
			diff = run(r, top, "diff", "-rN", context, "old", "new")
		} else {
			diff = gitDiff(r, top, context)
		}
		if diff == "" {
			r.Skip()
		}
		plan, err := p.plan(t, "apply_patch", `{"patch":`+quoted(diff)+`}`)
		if got := p.after(before, plan); err != nil || !maps.Equal(got, after) {
			r.Fatalf("%v\n%s\ngot  %q\nwant %q", err, diff, got, after)
		}
	})
}

func TestPatchesOfSeveralParts(t *testing.T) {
	files := tree{"a": "1\r\n", "b*": "2\n", "link": "->a", "bin": "\x00"}
	p := newProject(t, t.TempDir(), files)
	for _, c := range []struct{ name, patch, want, a string }{
		{"twice the same file", "*** Update File: a\n-1\n+x\n*** Update File: ./a\n-x\n+y\n", "a>a", "y\r\n"},
		{"delete and add is a rewrite", "*** Delete File: a\n*** Add File: a\n+x\n", "a>a", "x\r\n"},
		{"add and update", "*** Add File: n\n+x\n*** Update File: n\n-x\n+y\n", ">n", "1\r\n"},
		{"swap", "*** Update File: a\n*** Move to: b\n*** Update File: b\n*** Move to: a\n", "a>b b>a", ""},
		{"through a link", "*** Update File: link\n-1\n+x\n", "a>a", "x\r\n"},
		{"deleting a link", "*** Delete File: link\n", "link>", "1\r\n"},
		{"moving a binary file", "*** Update File: bin\n*** Move to: z\n", "bin>z", "1\r\n"},
		{"add over a file", "*** Add File: a\n+x\n", "exists", "1\r\n"},
		{"move over a file", "*** Update File: a\n*** Move to: b\n", "exists", "1\r\n"},
		{"add twice", "*** Add File: n\n+x\n*** Add File: n\n+y\n", "conflict", "1\r\n"},
		{"update after delete", "*** Delete File: a\n*** Update File: a\n-1\n", "conflict", "1\r\n"},
		{"a missing file", "*** Update File: n\n-1\n", "not_found", "1\r\n"},
		{"an old tag", "*** Update File: a#00000000\n-1\n", "stale", "1\r\n"},
		{"outside", "*** Add File: ../n\n+x\n", "outside_root", "1\r\n"},
		{"a deletion that lists too little", "--- a/a\n+++ /dev/null\n@@ -1 +1 @@\n 1\n", "no_match", "1\r\n"},
		{"two names that both exist", "--- a\n+++ b\n@@ -1 +1 @@\n-1\n+2\n", "ambiguous", "1\r\n"},
	} {
		if p.lacksLinkIn(c.patch) || runtime.GOOS == "windows" && c.name == "swap" { // which shows by the executable bit
			continue
		}
		plan, err := p.plan(t, "apply_patch", `{"patch":`+quoted(c.patch)+`}`)
		if got, a := p.outline(plan, err), p.after(files, plan)["a"]; got != c.want || a != c.a {
			t.Errorf("%s: got %q and a=%q (%v), want %q and a=%q", c.name, got, a, err, c.want, c.a)
		}
	}
}

func TestEditLines(t *testing.T) {
	for _, c := range []struct{ before, edits, want string }{
		{"a\r\nb\nc", `{"op":"insert_after","from":"3|c","text":"d"},{"op":"replace","from":"1|a","text":"x\ny\n"}`, "x\r\ny\r\nb\nc\nd"},
		{"a\nb\n", `{"op":"insert_before","from":"2|b","text":"y"},{"op":"insert_after","from":"1|a","text":"x"},{"op":"delete","from":"2|b"}`, "a\nx\ny\n"},
		{"a\r\nb", `{"op":"delete","from":"2|b"}`, "a"},
		{"\uFEFFa\n", `{"op":"insert_before","from":"1|a","text":""}`, "\uFEFF\na\n"},
		{"\xfcber\nx\n", `{"op":"insert_after","from":"1|\ufffdber","text":"y"}`, "\xfcber\ny\nx\n"},
		{"\xfcber\n", `{"op":"replace","from":"1|\ufffdber","text":"über"}`, "unsupported"},
		{"1|a\n", `{"op":"replace","from":"1|1|a","text":"1|b"}`, "1|b\n"},
		{"a\n", `{"op":"replace","from":"1|a","text":"1|b"}`, "invalid"},
		{"a\n", `{"op":"replace","from":"1|a"}`, "invalid"},
		{"a\n", `{"op":"delete","from":"1"}`, "invalid"},
		{"a\n", `{"op":"delete","from":"2|a"}`, "no_match"},
		{"a\nb\n", `{"op":"delete","from":"2|b","to":"1|a"}`, "invalid"},
		{"a\nb\n", `{"op":"delete","from":"1|a","to":"2|b"},{"op":"insert_after","from":"1|a","text":"x"}`, "conflict"},
	} {
		p := newProject(t, t.TempDir(), tree{"f": c.before})
		plan, err := p.plan(t, "edit_lines", `{"path":"f","edits":[`+c.edits+`]}`)
		got := p.after(nil, plan)["f"]
		if err != nil {
			got = string(fault.From(err).Code)
		}
		if got != c.want {
			t.Errorf("%q with %s: got %q (%v), want %q", c.before, c.edits, got, err, c.want)
		}
	}
}
