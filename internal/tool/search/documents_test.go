package search

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tend/internal/base/fault"
	"tend/internal/files/workspace"
	"tend/internal/tool"
)

// zipOf takes names and contents in turn.
func zipOf(files ...string) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for file := range slices.Chunk(files, 2) {
		entry, _ := w.Create(file[0])
		_, _ = entry.Write([]byte(file[1]))
	}
	_ = w.Close()
	return out.String()
}

func docxOf(paragraphs ...string) string {
	return zipOf("word/document.xml", "<document><body><p><r><t>"+strings.Join(paragraphs, "</t></r></p><p><r><t>")+"</t></r></p></body></document>")
}

func TestGrepEntersANamedArchive(t *testing.T) {
	p := newProject(t)
	var log bytes.Buffer
	packer := gzip.NewWriter(&log)
	_, _ = packer.Write([]byte(strings.Repeat("calm\n", 300_000) + "rope"))
	_ = packer.Close()
	p.put("log.gz", log.String(), "a.zip", zipOf(
		"z.txt", "calm\r\nrope\r\n", "in/plan.docx", docxOf("A rope."), "in/wide.txt", "\xff\xfer\x00o\x00p\x00e\x00",
		".env", "rope=1", "more.zip", zipOf("a.txt", "rope"),
	))
	for arguments, want := range map[string]string{
		`"path":"a.zip"`:                      "a.zip:in/plan.docx:1:A rope.\na.zip:in/wide.txt:1:rope\na.zip:z.txt:2:rope\n",
		`"path":"a.zip:","glob":"*.txt"`:      "a.zip:in/wide.txt:1:rope\na.zip:z.txt:2:rope\n",
		`"path":"a.zip:z.txt"`:                "a.zip:z.txt:2:rope\n",
		`"path":"a.zip:in/","output":"files"`: "a.zip:in/plan.docx\na.zip:in/wide.txt\n",
		`"path":"a.zip:in","documents":false`: "a.zip:in/wide.txt:1:rope\n",
		`"path":"log.gz"`:                     "log.gz:300001:rope\n",
		`"path":"."`:                          "",
	} {
		if got, _, _ := strings.Cut(p.text("grep", `{"pattern":"rope",`+arguments+`}`), "["); got != want {
			t.Errorf("%s\ngot:\n%s\nwant:\n%s", arguments, got, want)
		}
	}
	if got := p.text("grep", `{"pattern":"rope","path":"a.zip"}`); !strings.Contains(got, "1 private file withheld") || !strings.Contains(got, "not entered: a.zip:more.zip") {
		t.Errorf("what was passed over is not named in:\n%s", got)
	}
	p.fails("grep", `{"pattern":"rope","path":"a.zip:out/"}`, fault.NotFound)
}

func envWithCache(t testing.TB, root string) *tool.Env {
	files, err := workspace.Open(workspace.Options{Root: root})
	if err != nil {
		t.Fatal(err)
	}
	return &tool.Env{Files: files.View(), Budget: tool.MaxText, Cache: t.TempDir()}
}

func TestASecondSearchAgreesAndSeesAChange(t *testing.T) {
	p := newProject(t)
	env := envWithCache(t, p.root)
	for _, word := range []string{"rope", "rope", "ripe"} {
		p.put("a.docx", docxOf("First.", word), "secrets.pem", docxOf("rope, private"))
		answer, err := grep(t.Context(), env, grepInput{Pattern: "r.pe"})
		if err != nil || !strings.HasPrefix(answer.Text, "a.docx:3:"+word+"\n[") {
			t.Errorf("got %q, %v", answer.Text, err)
		}
	}
	if kept, err := os.ReadDir(filepath.Join(env.Cache, "extracted")); len(kept) != 2 {
		t.Errorf("the cache holds %v (%v), want the two versions of a.docx", kept, err)
	}
}

func BenchmarkSecondSearchOf1000Documents(b *testing.B) {
	root := b.TempDir()
	for i := range 1000 {
		paragraphs := slices.Repeat([]string{"The tenant keeps the quay in good repair, and pays the rent on the first day of each month."}, 200)
		content := docxOf(append(paragraphs, fmt.Sprintf("Berth %d.", i))...)
		if err := os.WriteFile(filepath.Join(root, fmt.Sprintf("%d.docx", i)), []byte(content), 0o600); err != nil {
			b.Fatal(err)
		}
	}
	env := envWithCache(b, root)
	search := func() {
		if answer, err := grep(b.Context(), env, grepInput{Pattern: "Berth 7"}); err != nil || answer.Data.Total != 111 {
			b.Fatal(answer.Text, err)
		}
	}
	search()
	for b.Loop() {
		search()
	}
}
