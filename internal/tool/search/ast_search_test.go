package search

import (
	"fmt"
	"strings"
	"testing"

	"tend/internal/base/fault"
)

const goSource = `package a

// errors.New("in a comment")
var top = errors.New("top")

func f(r io.Reader) error {
	fmt.Println(1,
		"é")
	_ = io.EOF
	return errors.New(name())
}
`

func TestBarePatternsFindWhatTheyMean(t *testing.T) {
	p := newProject(t)
	p.put("a.go", goSource, "b.c", "void f(void) { free(p); s->close(fd); }\n", "c.cpp", "void g() { free(q); v = std::move(w); }\n",
		"d.py", "def h(x):\n    a = 1\n    return x\n")
	for pattern, want := range map[string]string{
		"errors.New($A)":       "a.go:4:errors.New(\"top\")\n  $A = \"top\"\na.go:10:errors.New(name())\n  $A = name()\n",
		"fmt.Println($$$ARGS)": "a.go:7:fmt.Println(1,\n  \t\t\"é\")\n  $ARGS = 1,\n    \t\t\"é\"\n",
		"io.$NAME":             "a.go:6:io.Reader\n  $NAME = Reader\na.go:9:io.EOF\n  $NAME = EOF\n",
		"free($P)":             "b.c:1:free(p)\n  $P = p\nc.cpp:1:free(q)\n  $P = q\n",
	} {
		p.syntax(fmt.Sprintf(`{"pattern":%q}`, pattern), want)
	}
	p.syntax(`{"pattern":"std::move($_)","language":"cpp"}`, "c.cpp:1:std::move(w)\n")
	p.syntax(`{"pattern":"def $_($$$):","language":"python"}`, "d.py:1:def h(x):\n      a = 1\n      return x\n")
	p.syntax(`{"pattern":"$S->close($_)","language":"C"}`, "b.c:1:s->close(fd)\n  $S = s\n")
	p.syntax(`{"pattern":"func _($N $T) {}","selector":"parameter_declaration","language":"go"}`, "a.go:6:r io.Reader\n  $N = r\n  $T = io.Reader\n")
}

func TestSyntaxSearchCoversTheSameFilesAsGrep(t *testing.T) {
	p := newProject(t)
	p.put(".gitignore", "out/\n", "out/a.py", "run(1)\n", ".ssh/b.py", "run(2)\n", ".hidden/-c.py", "run(3)\n", "d.ts", "run(4)\n", "e.tsx", "run(5)\n",
		"big.js", strings.Repeat("run(6);", 400_000), "sgconfig.yml", "not: [yaml", ".ignore", "*.ts\n")
	p.syntax(`{"pattern":"run($_)"}`, ".hidden/-c.py:1:run(3)\nd.ts:1:run(4)\ne.tsx:1:run(5)\n[1 private file withheld; 1 file over 2.0 MiB skipped; not searched unless given as language: yaml]\n")
	p.syntax(`{"pattern":"run($_)","language":"ts","limit":1}`, "d.ts:1:run(4)\n[1 of 2 results; more with offset 1]\n")
	p.syntax(`{"pattern":"run($_)","language":"ts","offset":1}`, "e.tsx:1:run(5)\n")
	p.syntax(`{"pattern":"run($_)","path":"out/a.py"}`, "out/a.py:1:run(1)\n")
	p.syntax(`{"pattern":"--version","path":"d.ts"}`, "[no results]\n")
	p.fails("ast_search", `{"pattern":"run($_)","path":".ssh/b.py"}`, fault.Private)
	p.fails("ast_search", `{"pattern":"run($_)","language":"klingon"}`, fault.Invalid)
	p.fails("ast_search", `{"pattern":"a(); b()","language":"typescript"}`, fault.Invalid)
	p.fails("ast_search", `{"pattern":"run((","language":"python"}`, fault.Invalid)
	p.fails("ast_search", `{"pattern":"run(1)","selector":"no_such_kind","language":"python"}`, fault.Invalid)
}

func TestSyntaxSearchMissesNoFileInSilence(t *testing.T) {
	p := newProject(t)
	p.put("j.json", `{"a":1}`, "conf/k.yml", "a: 1\n", "a.py", "run(1)\n", "script", "run(2)\n", "LOUD.PY", "run(3)\n",
		"latin.py", "# caf\xe9\nrun(4)\n", "wide.py", "\xff\xfer\x00u\x00n\x00(\x005\x00)\x00", "cpp/a.h", "int a = run(6);\n", "cpp/b.hxx", "int b = run(7);\n")
	for arguments, want := range map[string]string{
		`"pattern":"1","path":"j.json"`:                          "j.json:1:1\n",
		`"pattern":"1","glob":"*.{json,yml}"`:                    "conf/k.yml:1:1\nj.json:1:1\n",
		`"pattern":"1","path":"conf"`:                            "conf/k.yml:1:1\n",
		`"pattern":"1","glob":"{j.json,a.py}"`:                   "a.py:1:1\n[not searched unless given as language: json]\n",
		`"pattern":"run($_)","path":"script","language":"py"`:    "script:1:run(2)\n",
		`"pattern":"run($_)","glob":"script"`:                    "[no results; 1 file of another kind skipped]\n",
		`"pattern":"run($_)","language":"python"`:                "LOUD.PY:1:run(3)\na.py:1:run(1)\nlatin.py:2:run(4)\nwide.py:1:run(5)\n",
		`"pattern":"run($_)","language":"c++"`:                   "cpp/a.h:1:run(6)\ncpp/b.hxx:1:run(7)\n",
		`"pattern":"run(9)","path":"script","language":"python"`: "[no results]\n",
		`"pattern":"café","path":"latin.py"`:                     "[no results; 1 path could not be read: latin.py (it is not UTF-8, and the pattern is not ASCII)]\n",
	} {
		p.syntax("{"+arguments+"}", want)
	}
	p.fails("ast_search", `{"pattern":"run($_)","path":"script"}`, fault.Invalid)
	p.fails("ast_search", `{"pattern":"a(); b()","path":"script","language":"typescript"}`, fault.Invalid)
}

func TestSyntaxSearchCountsAcrossManyFiles(t *testing.T) {
	p := newProject(t)
	for i := range 400 {
		p.put(fmt.Sprintf("%s/%03d.py", strings.Repeat("d", 100), i), "run(1)\nrun(2)\n")
	}
	got := p.text("ast_search", `{"pattern":"run($_)","offset":601,"limit":1}`)
	if !strings.HasSuffix(got, "d/300.py:2:run(2)\n[1 of 800 results; more with offset 602]\n") {
		t.Errorf("got %s", got)
	}
}
