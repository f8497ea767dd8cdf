package notebook

import (
	"strings"
	"testing"

	"tend/internal/format"
)

func fileOf(content string) format.File {
	return format.File{ReaderAt: strings.NewReader(content), Size: int64(len(content)), Name: "n.ipynb"}
}

func TestAChangeIsWrittenAsTheFileIs(t *testing.T) {
	write := func(name, source string) []format.Edit { return []format.Edit{{Name: name, Content: []byte(source)}} }
	for name, c := range map[string]struct {
		before string
		edits  []format.Edit
		after  string
	}{
		"escapes": {`{"cells": [{"source": ["a\/\u00E9\n", "b"]}]}`, write("cell=1", "a/é\n😀\t\"\nc"), `{"cells": [{"source": ["a\/\u00E9\n", "\ud83d\ude00\t\"\n", "c"]}]}`},
		"letters": {`{"cells":[{"source":["é"]}]}`, write("cell=1", "<ö>\nb"), `{"cells":[{"source":["<ö>\n","b"]}]}`},
		"NaN":     {`{"cells":[{"metadata":[NaN,-Infinity],"source":"\"NaN"}]}`, write("cell=1", "b"), `{"cells":[{"metadata":[NaN,-Infinity],"source":"b"}]}`},
		"string":  {`{"cells":[{"source":"a"}]}`, write("cell=1", "a\nb"), `{"cells":[{"source":"a\nb"}]}`},
		"emptied": {"{\"cells\":[{\"source\":[\n \"a\"\n]}]}", write("cell=1", ""), `{"cells":[{"source":[]}]}`},
		"same":    {`{"cells":[{"source":"a","outputs":[{}]}]}`, write("cell=1", "a"), `{"cells":[{"source":"a","outputs":[{}]}]}`},
		"at once": {`{"cells":[{"id":"a"}, {"id":"b"}, {"id":"c"}]}`, []format.Edit{{Name: "cell=1", Delete: true}, {Name: "cell=3", Delete: true}}, `{"cells":[{"id":"b"}]}`},
		"windows": {
			"\uFEFF{\r\n\t\"cells\": []\r\n}", write("cell=1:raw", "a"),
			"\uFEFF{\r\n\t\"cells\": [\r\n\t\t{\r\n\t\t\t\"cell_type\": \"raw\",\r\n\t\t\t\"metadata\": {},\r\n\t\t\t\"source\": [\r\n\t\t\t\t\"a\"\r\n\t\t\t]\r\n\t\t}\r\n\t]\r\n}",
		},
	} {
		if got, err := (Format{}).Rewrite(t.Context(), fileOf(c.before), c.edits); err != nil || string(got) != c.after {
			t.Errorf("%s: got %q, %v\nwant %q", name, got, err, c.after)
		}
	}
}

func TestNewCellsGetIDsThatDiffer(t *testing.T) {
	content := `{"cells":[],"nbformat_minor":5}`
	for range 2 {
		data, err := Format{}.Rewrite(t.Context(), fileOf(content), []format.Edit{{Name: "after=0"}})
		if content = string(data); err != nil {
			t.Fatal(err)
		}
	}
	n, _ := parse(fileOf(content))
	first, _ := n.cell(1)
	if second, _ := n.cell(2); first.ID == "" || first.ID == second.ID {
		t.Error(content)
	}
}

func TestWhatIsNoNotebookSaysWhy(t *testing.T) {
	for content, cause := range map[string]string{
		`{"cells": [`: "cut off", "{\n<<<<<<< HEAD\n}": "merge conflicts", `{"worksheets": [], "nbformat": 3}`: "version 3",
		"[1]": "no list of cells", `{"cells": 1}`: "no list of cells", "{\n\"cells\": [],\n}\n": "line 3", "\x00\x01": "not text",
	} {
		if _, err := parse(fileOf(content)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: %v, want %q", content, err, cause)
		}
	}
}
