package patch_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/patch"
)

const names = "--- a/f\n+++ b/f\n"

func envelope(body string) string {
	return "*** Begin Patch\n*** Update File: f\n" + body + "*** End Patch\n"
}

func nothingExists(string) bool { return false }

// outcome returns the patched text, or the code of the failure.
func outcome(t testing.TB, before, source string) string {
	files, err := patch.Parse(source, nothingExists)
	if err != nil {
		return string(fault.From(err).Code)
	}
	doc, err := text.Decode([]byte(before), "")
	if err != nil {
		return string(fault.From(err).Code)
	}
	body, err := patch.Apply(t.Context(), doc, files[0].Hunks)
	if _, missed := errors.AsType[*patch.Miss](err); missed {
		return string(fault.NoMatch)
	} else if err != nil {
		return string(fault.From(err).Code)
	}
	after, err := doc.Form.Encode(body)
	if err != nil {
		t.Fatal(err)
	}
	return string(after)
}

const twoFunctions = "def a():\n    return 1\n\ndef b():\n    return 1\n"

var cases = []struct{ name, before, patch, want string }{
	{"other line numbers", "x\na\nb\n", names + "@@ -40,2 +40,2 @@\n a\n-b\n+B\n", "x\na\nB\n"},
	{"a right number decides", "x\ny\nx\n", names + "@@ -3 +3 @@\n-x\n+X\n", "x\ny\nX\n"},
	{"a wrong number does not", "x\ny\nx\ny\n", names + "@@ -4 +4 @@\n-x\n+X\n", "ambiguous"},
	{"shifted like the hunk before", "n\nn\nx\na\ny\nx\nz\nx\n", names + "@@ -2 +2 @@\n-a\n+A\n@@ -4 +4 @@\n-x\n+X\n", "n\nn\nx\nA\ny\nX\nz\nx\n"},
	{"hunks out of order", "a\nb\n", names + "@@ -2 +2 @@\n-b\n+B\n@@ -1 +1 @@\n-a\n+A\n", "A\nB\n"},
	{"shared context", "a\nb\nc\n", names + "@@\n-a\n+A\n b\n@@\n b\n-c\n+C\n", "A\nb\nC\n"},
	{"overlap", "a\n", names + "@@ -1 +1 @@\n-a\n+A\n@@ -1 +1 @@\n-a\n+B\n", "conflict"},
	{"counts too small", "a\nb\n", names + "@@ -1 +1 @@\n-a\n+A\n-b\n+B\n", "A\nB\n"},
	{"counts too large", "a\n", names + "@@ -1,9 +1,9 @@\n-a\n+A\n\n", "A\n"},
	{"counts that reach into the next file", "a\n", names + "@@ -1,2 +1,2 @@\n-a\n+A\n--- a/g\n+++ b/g\n@@ -1 +1 @@\n-1\n+2\n", "A\n"},
	{"lines like a header", "-- x\nz\n", names + "@@ -1,2 +1,2 @@\n--- x\n+++ y\n z\n", "++ y\nz\n"},
	{"spaces after a whole hunk", "a\nb\n", names + "@@ -1 +1 @@\n-a\n+A\n   \n", "A\nb\n"},
	{"bare blank context", "a\n\nb\n", names + "@@ -1,3 +1,3 @@\n a\n\n-b\n+B\n", "a\n\nB\n"},
	{"fence and prose", "a\n", "Here:\n```diff\n" + names + "@@ ... @@\n-a\n+A\n```\nDone.", "A\n"},
	{"mail signature", "a\n", names + "@@ -1 +1 @@\n-a\n+A\n-- \n2.40.0\n\n", "A\n"},
	{"a patch saved with CRLF", "a\n", text.WithEnding(names+"@@ -1 +1 @@\n-a\n+A\n", text.CRLF), "A\n"},
	{"a line without its prefix", "a\nb\n", names + "@@ -1,2 +1,3 @@\n a\nb\n+c\n", "invalid"},
	{"added lines after prose", "a\n", names + "@@ -1 +1 @@\n-a\n+A\noops\n+B\n", "invalid"},
	{"no hunk header", "a\n", names + "-a\n+A\n", "invalid"},
	{"no names", "a\n", "@@ -1 +1 @@\n-a\n+A\n", "invalid"},
	{"whitespace counts", "\ta\n", names + "@@ -1 +1 @@\n-    a\n+b\n", "no_match"},
	{"insertion by number", "a\nb\n", names + "@@ -1,0 +2 @@\n+x\n", "a\nx\nb\n"},
	{"insertion with nothing to go by", "a\nb\n", names + "@@\n+x\n", "ambiguous"},
	{"mixed endings", "a\r\nb\nc\r\n", names + "@@ -1,3 +1,4 @@\n a\n-b\n+B\n c\n+d\n", "a\r\nB\nc\r\nd\r\n"},
	{"a mark as git shows it", "\uFEFFa\n", names + "@@ -1 +1 @@\n-\uFEFFa\n+\uFEFFb\n", "\uFEFFb\n"},
	{"a mark as read hides it", "\uFEFFa\n", names + "@@ -1 +1,2 @@\n+b\n a\n", "\uFEFFb\na\n"},
	{"UTF-16", "\xff\xfea\x00\r\x00\n\x00", names + "@@ -1 +1 @@\n-a\n+é\n", "\xff\xfe\xe9\x00\r\x00\n\x00"},
	{"legacy bytes in context", "\xfcber\na\n", names + "@@ -1,2 +1,2 @@\n \uFFFDber\n-a\n+b\n", "\xfcber\nb\n"},
	{"an unmentioned missing newline", "a\r\nb", names + "@@ -2 +2,2 @@\n b\n+c\n", "a\r\nb\r\nc"},
	{"adding the final newline", "a", names + "@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+a\n", "a\n"},
	{"dropping the final newline", "a\n", names + "@@ -1 +1 @@\n-a\n+a\n\\ No newline at end of file\n", "a"},
	{"a false end", "a\nb\n", names + "@@ -1 +1 @@\n-a\n+A\n\\ No newline at end of file\n", "no_match"},
	{"binary", "a\n", "diff --git a/f b/f\nindex 1..2 100644\nBinary files a/f and b/f differ\n", "unsupported"},
	{"link", "a\n", "diff --git a/f b/f\nnew file mode 120000\n", "unsupported"},

	{"envelope", "a\nb\n", envelope("@@\n a\n-b\n+B\n"), "a\nB\n"},
	{"envelope without @@", "a\n", envelope("-a\n+A\n\n"), "A\n"},
	{"envelope in a here-document", "a\n", "apply_patch <<'EOF'\n" + envelope("@@\n-a\n+A\n@@\n") + "EOF\n", "A\n"},
	{"envelope, twice the same", twoFunctions, envelope("@@\n-    return 1\n+    return 2\n"), "ambiguous"},
	{"first scope", twoFunctions, envelope("@@ def a():\n-    return 1\n+    return 2\n"), strings.Replace(twoFunctions, "1", "2", 1)},
	{"second scope", twoFunctions, envelope("@@ def b\n-    return 1\n+    return 2\n"), "def a():\n    return 1\n\ndef b():\n    return 2\n"},
	{"nested scopes", "class A:\n def f():\n  x\nclass B:\n def f():\n  x\n", envelope("@@ class A:\n@@ def f():\n-  x\n+  y\n"), "class A:\n def f():\n  y\nclass B:\n def f():\n  x\n"},
	{"a section as scope", "[a]\nx=1\n[b]\nx=1\n", envelope("@@ [a]\n-x=1\n+x=2\n"), "[a]\nx=2\n[b]\nx=1\n"},
	{"twice in one scope", "f:\n  x\n  x\n", envelope("@@ f:\n-  x\n+  y\n"), "ambiguous"},
	{"a missing scope", twoFunctions, envelope("@@ def c():\n-    return 1\n"), "no_match"},
	{"end of file", "x\ny\nx\n", envelope("@@\n-x\n+X\n*** End of File\n"), "x\ny\nX\n"},
	{"appending", "a\n", envelope("@@\n+b\n"), "a\nb\n"},
	{"envelope line without its prefix", "a\nb\n", envelope("@@\n-a\nb\n+c\n"), "invalid"},
	{"new file with a bare line", "", "*** Begin Patch\n*** Add File: f\n+a\nb\n*** End Patch", "invalid"},
	{"unknown directive", "a\n", "*** Begin Patch\n*** Rename File: x\n*** Delete File: f\n*** End Patch", "invalid"},
}

func TestApply(t *testing.T) {
	for _, c := range cases {
		if got := outcome(t, c.before, c.patch); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestNames(t *testing.T) {
	const hunk = "@@ -1 +1 @@\n-a\n+b\n"
	for source, want := range map[string]string{
		"--- f\n+++ f\n" + hunk:                                                      "f>f[]",
		"--- a/f\n+++ a/f\n" + hunk:                                                  "f>f[]",
		"--- a/x y\t\n+++ b/x y\t\n" + hunk:                                          "x y>x y[]",
		"--- f.orig\t2024-01-01 10:00:00 +0100\n+++ f\n" + hunk:                      "f>f[]",
		"--- old/f\n+++ new/f\n" + hunk:                                              "f>f[f old/f new/f]",
		"--- f\n+++ g\n" + hunk:                                                      "f>f[f g]",
		"diff --git i/f w/f\n--- i/f\n+++ w/f\n" + hunk:                              "f>f[]",
		"diff --git \"a/\\303\\251\" \"b/\\303\\251\"\nnew file mode 100644\n":       ">é[]",
		"diff --git a/x y b/x y\ndeleted file mode 100644\n":                         "x y>[]",
		"diff --git a/x y b/z\nrename from x y\nrename to z\n":                       "x y>z[]",
		"--- /dev/null\n+++ b/f\n@@ -0,0 +1 @@\n+a\n":                                ">f[]",
		"--- o/f\t1969-12-31 19:00:00.000000000 -0500\n+++ n/f\n@@ -0,0 +1 @@\n+a\n": ">f[]",
		"*** Begin Patch\n*** Update File: x y\n*** Move to: z\n*** End Patch":       "x y>z[]",
	} {
		files, err := patch.Parse(source, nothingExists)
		if err != nil {
			t.Errorf("%q: %v", source, err)
		} else if got := fmt.Sprintf("%s>%s%v", files[0].From, files[0].To, files[0].Candidates); got != want {
			t.Errorf("%q: got %s, want %s", source, got, want)
		}
	}
}

// FuzzParse checks that any input is either refused as the sender's fault, or
// gives hunks that change the number of lines by exactly what they say.
func FuzzParse(f *testing.F) {
	for _, c := range cases {
		f.Add(c.before, c.patch)
	}
	f.Fuzz(func(t *testing.T, before, source string) {
		files, err := patch.Parse(source, nothingExists)
		if err != nil && !fault.Is(err, fault.Invalid) && !fault.Is(err, fault.Unsupported) {
			t.Fatalf("unexpected failure: %v", err)
		}
		for _, file := range files {
			want := len(text.Lines(before))
			for _, hunk := range file.Hunks {
				for _, line := range hunk.Lines {
					want += map[byte]int{'+': 1, '-': -1}[line.Op]
				}
			}
			after, err := patch.Apply(t.Context(), text.Doc{Body: []byte(before)}, file.Hunks)
			// An empty last line is no line once it loses its ending.
			if got := len(text.Lines(string(after))); err == nil && got != want && got != want-1 {
				t.Fatalf("%d lines, want %d: %q", got, want, after)
			}
		}
	})
}
