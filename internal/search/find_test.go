package search

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"tend/internal/base/fault"
)

func TestGlobs(t *testing.T) {
	files := map[string]string{}
	for name := range strings.FieldsSeq("a.go .b.go é.md src/a.go src/a.ts src/deep/b.ts src/[id].tsx srcs/c.go x/src/d.go") {
		files[name] = ""
	}
	root := writeTree(t, files)
	for glob, want := range map[string]string{
		"*.go":             ".b.go a.go src/a.go srcs/c.go x/src/d.go",
		"**/*.ts":          "src/a.ts src/deep/b.ts",
		"a.*":              "a.go src/a.go src/a.ts",
		"./*.go":           ".b.go a.go",
		"/a.go":            "a.go",
		root + "/src/*.go": "src/a.go",
		"src/*.{go,ts}":    "src/a.go src/a.ts",
		"src/**/*.ts":      "src/a.ts src/deep/b.ts",
		"**/src/*.go":      "src/a.go x/src/d.go",
		"{srcs,x}/**":      "srcs/c.go x/src/d.go",
		"src/deep/":        "src/deep/b.ts",
		"?.md":             "é.md",
		"[id].tsx":         "src/[id].tsx",
		"!*.{go,ts,tsx}":   "é.md",
		"!src*/**":         ".b.go a.go x/src/d.go é.md",
		"src":              "",
	} {
		got, err := Find(t.Context(), Scope{Path: root, Glob: glob}, Page{Limit: 99})
		if err != nil || strings.Join(got.Paths, " ") != want || got.Total != len(got.Paths) {
			t.Errorf("%q: got %+v, %v; want %s", glob, got, err, want)
		}
	}
	for glob, code := range map[string]fault.Code{"[a": fault.Invalid, "{a": fault.Invalid, "../*": fault.Invalid, strings.Repeat("{a,b}", 30): fault.TooLarge} {
		if _, err := Find(t.Context(), Scope{Path: root, Glob: glob}, Page{Limit: 1}); !fault.Is(err, code) {
			t.Errorf("%q: got %v, want %s", glob, err, code)
		}
	}
	for _, glob := range []string{"/", "./", root + "/"} {
		if got, err := Find(t.Context(), Scope{Path: root, Glob: glob}, Page{}); err != nil || got.Total != len(files) {
			t.Errorf("%q: got %+v, %v; want every file", glob, got, err)
		}
	}
}

func TestBracketsAlsoMatchThemselves(t *testing.T) {
	root := writeTree(t, map[string]string{"app/[id]/page.tsx": "", "app/[[...all]]/a.ts": "", "app/x/page.tsx": "", "{{name}}/b.py": "", "mix [v2].wav": ""})
	for glob, want := range map[string]string{
		"app/[id]/*.tsx": "app/[id]/page.tsx", `app/\[id\]/*`: "app/[id]/page.tsx", "**/[id]/[o-q]*.{ts,tsx}": "app/[id]/page.tsx",
		"app/[[...all]]/": "app/[[...all]]/a.ts", "{{name}}/*.{py,pyi}": "{{name}}/b.py", "*[v2].*": "mix [v2].wav", "app/[w-z]/*": "app/x/page.tsx",
	} {
		if got, err := Find(t.Context(), Scope{Path: root, Glob: glob}, Page{Limit: 9}); err != nil || strings.Join(got.Paths, " ") != want {
			t.Errorf("%q: got %+v, %v; want %s", glob, got, err, want)
		}
	}
}

func TestGlobFindsNamesAsTheyLook(t *testing.T) {
	root := writeTree(t, map[string]string{"cafe\u0301/ne\u0301e.wav": "", "cafe/ne.wav": "", "9.41\u202fPM.png": ""})
	for _, glob := range []string{"*ée.wav", "café/*", "ne\u0301e.*", "n?e.wav", "* PM.png"} {
		if got, err := Find(t.Context(), Scope{Path: root, Glob: glob}, Page{}); err != nil || got.Total != 1 {
			t.Errorf("%q: got %+v, %v", glob, got, err)
		}
	}
}

func TestPagesJoinUpInOrder(t *testing.T) {
	files := map[string]string{}
	for i := range 300 {
		files[fmt.Sprint("d", i%7, "/f", i)] = ""
	}
	root := writeTree(t, files)
	var all []string
	for offset := 0; offset < 330; offset += 11 {
		got, err := Find(t.Context(), Scope{Path: root}, Page{offset, 11})
		if err != nil || got.Total != len(files) {
			t.Fatalf("got %+v, %v", got, err)
		}
		all = append(all, got.Paths...)
	}
	if !slices.IsSorted(all) || len(all) != len(files) || len(slices.Compact(all)) != len(files) {
		t.Errorf("got %v", all)
	}
}
