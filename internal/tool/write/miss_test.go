package write_test

import (
	"fmt"
	"strings"
	"testing"

	"tend/internal/base/fault"
)

func editOf(old, replacement string) string {
	return `{"path":"f","edits":[{"old_string":` + quoted(old) + `,"new_string":` + quoted(replacement) + `}]}`
}

func TestAMissNamesItsCause(t *testing.T) {
	const source = "import os  \r\n\r\ndef greet(name):\r\n\tprint(“hello”, name)\r\n\r\n\treturn total_count + 1\r\n"
	p := newProject(t, t.TempDir(), tree{"f": strings.Repeat("# filler\r\n", 10) + source + strings.Repeat("x", 5000) + "callback(a, b);\r\n"})
	for _, c := range []struct{ old, replacement, cause, line string }{
		{"    return total_count", "", "in indentation (the file has tabs, not spaces).", "16|\treturn total_count + 1"},
		{"import os\n\ndef", "", "in trailing spaces.", "11|import os  "},
		{`print("hello", name)`, "", "in quotes.", "14|\tprint(“hello”, name)"},
		{"def greet(name):\n  print('hello', name)", "", "tabs, not spaces) and quotes.", "13|def greet"},
		{"13|def greet(name):", "", "read's line numbers", "13|def greet"},
		{"name)\n\treturn total_count + 1", "", "blank lines", "16|"},
		{"def Greet(name)", "", "letter case", "13|"},
		{`def greet(name):\n\tprint(`, "", "backslash escapes", "13|"},
		{"return total_count - 2", "return total_count + 1", "already at line 16", "16|"},
		{"def greet(name):\n\tprint(name)", "", `At line 14 you have "\tprint(name)"`, "14|"},
		{"callback(a, b,c)", "", "nearest", "xcallback(a, b);"},
		{"zzz qqq", "", "Nothing in the file is close", ""},
	} {
		_, err := p.plan(t, "edit", editOf(c.old, c.replacement))
		if !fault.Is(err, fault.NoMatch) || !strings.Contains(err.Error(), c.cause) || !strings.Contains(err.Error(), c.line) || len(err.Error()) > 1000 {
			t.Errorf("%q: want %q and %q, got: %v", c.old, c.cause, c.line, err)
		}
	}
}

func TestNumbersAndEndingsInEdits(t *testing.T) {
	for _, c := range []struct{ file, old, replacement, want string }{
		{"a\nb\n", "b", "2|x\n3|y", "the new text has read's line numbers"},
		{"1|ann\n2|bo\n", "2|Bo", "", "changed. The difference is in letter case."},
		{"port = 80\rhost = a\n", "port = 80\nhost = a", "", "lone carriage return"},
		{"row 7000 has 10000\nrow 70000 has 1 and more\n", "row   70000   has", "", "At line 2 "},
		{"", "a", "", "The file is empty"},
	} {
		_, err := newProject(t, t.TempDir(), tree{"f": c.file}).plan(t, "edit", editOf(c.old, c.replacement))
		if !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%q in %q: want %q, got: %v", c.old, c.file, c.want, err)
		}
	}
}

func TestWriteRefusesWhatReadAdded(t *testing.T) {
	p := newProject(t, t.TempDir(), tree{"old.txt": "a\nb\n", "rows": "1|ann\n2|bo\n"})
	for _, c := range []struct {
		path, content string
		refused       bool
	}{
		{"old.txt", "old.txt#0123abcd\na\nb\n", true},
		{"new.txt", "old.txt#0123abcd\n1|a\n", true},
		{"old.txt", "1|a\n2|c\n", true},
		{"old.txt", "1|x\n2|y\n", true},
		{"rows", "1|1|ann\n2|2|bo\n", true},
		{"new.go", "1|package x\n2|var y = a || b\n", true},
		{"new.txt", "1|Title\n2|\n3|Text\n", true},
		{"new.txt", "a\n[9 lines in all; more: read old.txt:2-]\n", true},
		{"rows", "1|ann\n2|bo\n3|cy\n", false},
		{"old.txt", "1|ann|30\n2|bo|41\n", false},
		{"new.psv", "1|ann\n2|\n", false},
		{"new.txt", "id|name\n1|ann\n2|bo\n3|cy\n", false},
		{"new.md", "10|a\n20|b\n", false},
		{"new.css", "color: #0123abcd\n", false},
		{"new.md", "It ends with\n[more: read f:2-]\nwhen cut.\n", false},
	} {
		_, err := p.plan(t, "write", `{"path":"`+c.path+`","content":`+quoted(c.content)+`}`)
		if c.refused && !fault.Is(err, fault.Invalid) || !c.refused && err != nil {
			t.Errorf("%s with %q: %v", c.path, c.content, err)
		}
	}
}

func TestWarningsOfTextLeftOut(t *testing.T) {
	long := strings.Repeat("a line\n", 40) + "// ... old code unchanged\n"
	p := newProject(t, t.TempDir(), tree{"f": long})
	for content, want := range map[string]string{
		"short\n":                                "shrinks from 41 lines",
		long + "// ... rest of the file\n":       "placeholder",
		long + "  # rest unchanged\n":            "placeholder",
		long + "<!-- existing code here -->\n":   "placeholder",
		long + "/* ... existing code ... */\n":   "placeholder",
		long + "[The rest remains the same]\n":   "placeholder",
		long + "... rest unchanged ...\n":        "placeholder",
		long + "// Skip the rest of the line.\n": "",
		long + "...rest,\n":                      "",
		long + "rest = unchanged\n":              "",
	} {
		plan, err := p.plan(t, "write", `{"path":"f","content":`+quoted(content)+`}`)
		must(t, err)
		if got := strings.Join(plan.Warnings, "; "); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%q: got %q, want %q", strings.TrimPrefix(content, long), got, want)
		}
	}
}

func BenchmarkMissIn50MB(b *testing.B) {
	var body strings.Builder
	for i := 0; body.Len() < 50<<20; i++ {
		fmt.Fprintf(&body, "\trecord %d has the value \"x%d\" and a few more words\n", i, i*7)
	}
	p := newProject(b, b.TempDir(), tree{"f": body.String()})
	for b.Loop() {
		if _, err := p.plan(b, "edit", editOf("record 700000 has the value 'x4900000'", "changed")); !strings.Contains(fmt.Sprint(err), "700001|") {
			b.Fatal(err)
		}
	}
}
