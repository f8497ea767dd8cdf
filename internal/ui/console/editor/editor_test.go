package editor

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestKeys(t *testing.T) {
	for _, c := range []struct{ start, keys, want string }{
		{"one two", "ctrl+w", "one |"},
		{"a/b.c", "alt+backspace", "a/b.|"},
		{"one two", "alt+b ctrl+k ctrl+a ctrl+y", "two|one "},
		{"one two", "home alt+d", "| two"},
		{"a\nb c", "ctrl+u", "a\n|"},
		{"a\nb", "ctrl+u ctrl+u", "a|"},
		{"ab", "ctrl+t", "ba|"},
		{"ab", "ctrl+j ctrl+_", "ab|"},
		{"a👩‍👩‍👧e\u0301", "backspace left", "a|👩‍👩‍👧"},
		{"🇩🇪🇫🇷", "backspace", "🇩🇪|"},
		{"", "backspace delete ctrl+t ctrl+k ctrl+u ctrl+w left right", "|"},
	} {
		var e Editor
		e.Set(Draft{Text: c.start})
		for key := range strings.FieldsSeq(c.keys) {
			e.Press(key)
		}
		if got := e.Text()[:e.Cursor()] + "|" + e.Text()[e.Cursor():]; got != c.want {
			t.Errorf("%q after %s is %q, want %q", c.start, c.keys, got, c.want)
		}
	}
}

func TestRowsKeepTheColumnOfWideCharacters(t *testing.T) {
	var e Editor
	e.Set(Draft{Text: "日本語です\nabcd"})
	if !e.MoveRow(-1, 40) || e.Text()[:e.Cursor()] != "日本" || e.MoveRow(-1, 40) {
		t.Errorf("the cursor is after %q", e.Text()[:e.Cursor()])
	}
}

func TestPastesStayMarkedThroughEdits(t *testing.T) {
	var e Editor
	e.Paste("@a @b")
	e.Replace(2, 3, " @c ")
	e.Replace(0, 0, "@d ")
	for mention, want := range map[string]bool{"@a": true, "@b": true, "@c": false, "@d": false} {
		if e.WasPasted(strings.Index(e.Text(), mention)) != want {
			t.Errorf("%s in %+v", mention, e.Draft())
		}
	}
}

func TestHistoryOutlastsADamagedLine(t *testing.T) {
	file := HistoryFile(filepath.Join(t.TempDir(), "messages"))
	if err := os.WriteFile(string(file), []byte("{\"vers\n"+`{"version":1,"text":"x","pasted":[{"Start":0,"End":9}]}`+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, message := range []string{"Fix it\nnow", "other"} {
		if err := file.Append(Draft{Text: message}); err != nil {
			t.Fatal(err)
		}
	}
	var history History
	var e Editor
	earlier, err := file.Load()
	history.Prepend(earlier)
	e.Type("fix")
	if history.Search(&e); err != nil || len(earlier) != 2 || e.Text() != "Fix it\nnow" {
		t.Errorf("found %q in %v, %v", e.Text(), earlier, err)
	}
	if history.Step(&e, -2); e.Text() != "fix" {
		t.Errorf("the draft came back as %q", e.Text())
	}
}
