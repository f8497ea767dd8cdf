//go:build unix

package search

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"tend/internal/base/fault"
	"tend/internal/testutil/needs"
)

func (p *project) sh(script string) {
	p.Helper()
	cmd := exec.CommandContext(p.Context(), "sh", "-ec", script)
	cmd.Dir = p.root
	if out, err := cmd.CombinedOutput(); err != nil {
		p.Fatalf("%s: %v\n%s", script, err, out)
	}
}

func newRepository(t *testing.T) *project {
	needs.Program(t, "git")
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("GIT_AUTHOR_DATE", "2020-01-02T12:00:00Z")
	p := newProject(t)
	p.sh("git init -q -b main; git config user.name tester; git config user.email tester@example.com")
	return p
}

// history checks the text of git_history, with ID for each commit's or blob's id.
func (p *project) history(arguments, want string) {
	p.Helper()
	if got := regexp.MustCompile(`\b[0-9a-f]{7,}\b`).ReplaceAllString(p.text("git_history", arguments), "ID"); got != want {
		p.Errorf("%s\ngot:\n%s\nwant:\n%s", arguments, got, want)
	}
}

func TestEachActionOfHistory(t *testing.T) {
	p := newRepository(t)
	p.put("old", "kiwi\nplum\nfig\nlime\n", "blob", "\x00")
	p.sh("git add .")
	p.fails("git_history", `{"action":"log"}`, fault.NotFound)
	if got := p.text("git_history", `{"action":"diff"}`); !strings.Contains(got, "+kiwi\n") {
		t.Errorf("before the first commit, got %s", got)
	}
	p.sh("git commit -qm one; git mv old new; git commit -qm two; printf 'plum\nfig\nlime\n' >new; git commit -qam three; echo pear >>new; touch extra")
	header := "diff --git a/new b/new\nindex ID..ID 100644\n--- a/new\n+++ b/new\n"
	p.history(`{"action":"status"}`, "## main\n M new\n?? extra\n")
	p.fails("git_history", `{"action":"status","rev":"HEAD~1"}`, fault.Invalid)
	p.history(`{"action":"diff"}`, header+"@@ -1,3 +1,4 @@\n plum\n fig\n lime\n+pear\n")
	p.history(`{"action":"diff","staged":true}`, "[no changes; status lists untracked files]\n")
	p.history(`{"action":"diff","rev":"HEAD~..","offset":5,"limit":1}`, "-kiwi\n[more with offset 6]\n")
	p.history(`{"action":"log","path":"new"}`, "ID 2020-01-02 tester: (HEAD -> main) three\nID 2020-01-02 tester: two\nID 2020-01-02 tester: one\n")
	p.history(`{"action":"log","offset":9}`, "[offset 9 is past the last of 3 lines]\n")
	p.history(`{"action":"show"}`, "commit ID\nAuthor: tester <tester@example.com>\nDate:   2020-01-02 12:00:00 +0000\n\n    three\n"+
		header+"@@ -1,4 +1,3 @@\n-kiwi\n plum\n fig\n lime\n")
	p.history(`{"action":"blame","path":"new","rev":"HEAD","offset":2}`, "ID old (tester 2020-01-02 3) lime\n")
	p.history(`{"action":"file","path":"old","rev":"HEAD~2","limit":2}`, "1|kiwi\n2|plum\n[more with offset 2]\n")
	p.history(`{"action":"search","text":"kiwi"}`, "ID 2020-01-02 tester: three\n  - new: kiwi\nID 2020-01-02 tester: one\n  + old: kiwi\n")
	for arguments, code := range map[string]fault.Code{
		`{"action":"file","path":"old"}`:                  fault.NotFound,
		`{"action":"blame","path":"extra"}`:               fault.NotFound,
		`{"action":"show","rev":"nothing"}`:               fault.NotFound,
		`{"action":"file","path":"blob"}`:                 fault.Unsupported,
		`{"action":"blame"}`:                              fault.Invalid,
		`{"action":"search"}`:                             fault.Invalid,
		`{"action":"log","text":"kiwi"}`:                  fault.Invalid,
		`{"action":"diff","rev":"HEAD~..","staged":true}`: fault.Invalid,
		`{"action":"log","path":".."}`:                    fault.OutsideRoot,
	} {
		p.fails("git_history", arguments, code)
	}
	newProject(t).fails("git_history", `{"action":"status"}`, fault.NotFound)
}

func TestHistoryWithholdsPrivateFiles(t *testing.T) {
	p := newRepository(t)
	p.put(".env", "TOKEN=one\n", "a \"é\xff\" b/.env", "TOKEN=two\n", "my dir/id_rsa", "TOKEN=three\n", "notes", "-- a/x\ndiff me\n")
	p.sh("git add .; git commit -qm one; git mv .env .env.old; git commit -qm two; echo TOKEN=four >>.env.old; echo more >>notes")
	for _, arguments := range []string{`"diff"`, `"diff","rev":"HEAD~"`, `"show","rev":"HEAD~"`} {
		got := p.text("git_history", `{"action":`+arguments+`}`)
		if strings.Contains(got, "TOKEN") || !strings.Contains(got, "diff me") || !strings.HasSuffix(got, " withheld]\n") {
			t.Errorf("%s gave\n%s", arguments, got)
		}
	}
	for _, guess := range []string{"TOKEN=", "WRONG="} {
		p.history(`{"action":"search","text":"`+guess+`"}`, "[no commit added or removed the text; 4 private files withheld]\n")
	}
	p.fails("git_history", `{"action":"file","path":".env","rev":"HEAD~"}`, fault.Private)
	p.fails("git_history", `{"action":"blame","path":".env.old"}`, fault.Private)
	p.fails("git_history", `{"action":"show","rev":"HEAD:.env.old"}`, fault.Invalid)
}

func TestHistoryStaysInsideTheProject(t *testing.T) {
	p := newRepository(t)
	p.put("above", "kiwi above\n", "app/f", "kiwi\n", "app/.env", "kiwi=1\n")
	p.sh("git add .; git commit -qm one; echo more >>above; echo more >>app/f; git init -q -b inner app/lib; touch app/lib/g")
	p.root = filepath.Join(p.root, "app")
	for _, arguments := range []string{`"status"`, `"diff"`, `"show"`, `"search","text":"kiwi"`} {
		if got := p.text("git_history", `{"action":`+arguments+`}`); strings.Contains(got, "above") || strings.Contains(got, "app/") || strings.Contains(got, "kiwi=") {
			t.Errorf("%s gave\n%s", arguments, got)
		}
	}
	p.history(`{"action":"status","path":"lib"}`, "## No commits yet on inner\n?? g\n[paths start from lib]\n")
}

func TestHistoryRunsAndWritesNothing(t *testing.T) {
	p := newRepository(t)
	mark := filepath.Join(t.TempDir(), "ran")
	p.put("f", "kiwi\n", "same", "x\n", ".gitattributes", "* filter=Own diff=own\n", "sub/g", "x\n", "sub/.gitattributes", "* filter=inner\n",
		".git/hooks/post-index-change", "#!/bin/sh\necho \"$@\" >>'"+mark+"'\n")
	p.sh(`git -C sub init -q; git -C sub add .; git -C sub -c user.name=t -c user.email=t@example.com commit -qm sub
		git add . 2>/dev/null; git commit -qm one; echo plum >f; touch -t 200001010000 same sub/g
		program=$PWD/.git/hooks/post-index-change; chmod +x "$program"
		for key in core.fsmonitor core.pager diff.external diff.own.textconv diff.own.command filter.Own.clean filter.Own.smudge gpg.program; do
			git config $key "$program $key"
		done
		git config filter.Own.required true; git config log.showSignature true; git config blame.ignoreRevsFile f
		git -C sub config filter.inner.clean "$program inner"`)
	index, _ := os.ReadFile(filepath.Join(p.root, ".git", "index"))
	for _, arguments := range []string{`"status"`, `"diff"`, `"log","path":"f"`, `"show"`, `"blame","path":"f"`, `"file","path":"f"`, `"search","text":"kiwi"`} {
		p.text("git_history", `{"action":`+arguments+`}`)
	}
	p.fails("git_history", `{"action":"diff","rev":"--output=`+mark+`"}`, fault.Invalid)
	p.history(`{"action":"log","path":"--output=x"}`, "[no commits]\n")
	p.history(`{"action":"log","path":"*"}`, "[no commits]\n")
	after, _ := os.ReadFile(filepath.Join(p.root, ".git", "index"))
	if ran, err := os.ReadFile(mark); err == nil || !bytes.Equal(index, after) {
		t.Errorf("git changed its index or ran a program: %s", ran)
	}
	p.sh("git status >/dev/null 2>&1 || true; test -s '" + mark + "'") // plain git does run them
}
