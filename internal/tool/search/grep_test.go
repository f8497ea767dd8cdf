package search

import (
	"fmt"
	"strings"
	"testing"

	"tend/internal/base/fault"
	"tend/internal/tool"
)

func TestPagesKeepToTheBudgetAndLoseNothing(t *testing.T) {
	p := newProject(t)
	const count = 200
	for i := range count {
		p.put(fmt.Sprintf("d%d/file%d", i%7, i), "before\nhit\nafter\n")
	}
	p.budget = 1000
	for name, arguments := range map[string]string{"find": `"pattern":"*"`, "grep": `"pattern":"hit","context":1`} {
		seen := map[string]bool{}
		for page := (paging{Truncated: true}); page.Truncated; {
			result, err := p.call(name, fmt.Sprintf(`{%s,"offset":%d}`, arguments, page.NextOffset))
			if err != nil {
				t.Fatal(err)
			}
			switch data := result.Data.(type) {
			case findData:
				for _, path := range data.Paths {
					seen[path] = true
				}
				page = data.paging
			case grepData:
				for _, m := range data.Matches {
					seen[m.Path] = len(m.Before) == 1 && len(m.After) == 1
				}
				page = data.paging
			}
			body, last, _ := strings.Cut(result.Text, "[")
			if len(body) > p.budget || page.Total != count || page.Truncated != strings.HasSuffix(last, fmt.Sprintf("offset %d]\n", page.NextOffset)) {
				t.Fatalf("%s gave %+v with\n%s", name, page, result.Text)
			}
		}
		if len(seen) != count || strings.Contains(fmt.Sprint(seen), "false") {
			t.Errorf("%s gave %v", name, seen)
		}
	}
}

func TestContextGivesWayToTheBudget(t *testing.T) {
	p := newProject(t)
	p.put("f", strings.Repeat("filler\n", 500)+"hit\n"+strings.Repeat("filler\n", 500))
	p.budget = 1000
	got := p.text("grep", `{"pattern":"hit","context":500}`)
	if len(got) > p.budget || !strings.HasPrefix(got, "[context cut to ") || !strings.Contains(got, "f-500-filler\nf:501:hit\nf-502-filler\n") {
		t.Errorf("got %s", got)
	}
}

func TestAGlobThatFitsNothingIsNamedAsTheCause(t *testing.T) {
	p := newProject(t)
	p.put("src/a.go", "hit\n")
	for _, c := range [][3]string{
		{"grep", `{"pattern":"hit","path":"src","glob":"src/*.go"}`, "[no matching lines; the glob fits no file; a glob with / starts from src]\n"},
		{"grep", `{"pattern":"hit","glob":"*.go,*.py"}`, "[no matching lines; the glob fits no file]\n"},
		{"grep", `{"pattern":"miss","glob":"*.go"}`, "[no matching lines]\n"},
		{"find", `{"pattern":"src/*.go","path":"src"}`, "[no matching files; a glob with / starts from src]\n"},
	} {
		if got := p.text(c[0], c[1]); got != c[2] {
			t.Errorf("%s %s gave %q", c[0], c[1], got)
		}
	}
}

func TestAPartOfAFileIsNotCalledMissing(t *testing.T) {
	p := newProject(t)
	p.put("a.txt", "hit\n")
	p.fails("grep", `{"pattern":"hit","path":"a.txt:1-5"}`, fault.Unsupported)
	p.fails("grep", `{"pattern":"hit","path":"b.txt:1-5"}`, fault.NotFound)
}

func TestCoreToolsAreSmallInARequest(t *testing.T) {
	size := 0
	for _, offered := range tool.NewToolset(Tools(), func(*tool.Tool) error { return nil }, false).Offered() {
		size += len(offered.Name) + len(offered.Description) + len(offered.Schema)
	}
	if t.Log(size); size == 0 || size > 1300 {
		t.Errorf("find and grep take %d bytes", size)
	}
}
