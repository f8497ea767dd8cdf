package read

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"tend/internal/base/fault"
)

func TestPagesOfExtractedTextAddUpAtAnyBudget(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var cells []map[string]string
	for i := range 30 {
		source := strings.Repeat(fmt.Sprintln("line of cell", i), random.IntN(60))
		if i%7 == 0 {
			source += strings.Repeat("é😀x", random.IntN(500))
		}
		cells = append(cells, map[string]string{"cell_type": "code", "source": source})
	}
	notebook, _ := json.Marshal(map[string]any{"cells": cells})
	root := t.TempDir()
	large := newReader(t, root, 1<<20)
	large.put("n.ipynb", string(notebook))
	for _, path := range []string{"n.ipynb:cell=1-:raw", "n.ipynb:cell=8:raw", "n.ipynb:cell=2-20:raw:5-90,200-"} {
		want := joined(large.follow(path))
		for _, budget := range []int{512, 700, 3000} {
			if got := joined(newReader(t, root, budget).follow(path)); got != want || want == "" {
				t.Errorf("%s in pages of %d bytes gives %d bytes, want %d", path, budget, len(got), len(want))
			}
		}
	}
}

func TestRowsBeforeALimitAreShown(t *testing.T) {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for name, content := range map[string]string{
		"xl/workbook.xml":            `<workbook><sheets><sheet name="Data" r:id="a"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="a" Target="a.xml"/></Relationships>`,
		"xl/a.xml":                   "<sheetData><row><c><v>42</v></c></row>" + strings.Repeat("<a>", 300),
	} {
		entry, _ := w.Create(name)
		_, _ = entry.Write([]byte(content))
	}
	_ = w.Close()
	r := newReader(t, t.TempDir(), 4096)
	r.put("b.xlsx", out.String())
	answer, err := read(t.Context(), r.env, readInput{Path: "b.xlsx"})
	if !strings.Contains(answer.Text, "| 1 | 42 |") || !strings.Contains(answer.Text, "the rest is not read") {
		t.Errorf("%q, %v", answer.Text, err)
	}
}

func TestNestingHasALimit(t *testing.T) {
	r := newReader(t, t.TempDir(), 4096)
	content, path := []byte("core\n"), "a"
	for depth := 1; depth <= maxNesting+1; depth++ {
		var out bytes.Buffer
		w := zip.NewWriter(&out)
		entry, _ := w.Create("x")
		_, _ = entry.Write(content)
		_ = w.Close()
		content, path = out.Bytes(), path+":x"
		r.put("a", string(content))
		answer, err := read(t.Context(), r.env, readInput{Path: path})
		if depth <= maxNesting && !strings.Contains(answer.Text, "1|core") || depth > maxNesting && !fault.Is(err, fault.TooLarge) {
			t.Errorf("depth %d: %q, %v", depth, answer.Text, err)
		}
	}
}
