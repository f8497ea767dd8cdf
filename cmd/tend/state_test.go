package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"tend/internal/store/memory"
	"tend/internal/testutil/modeltest"
)

func (p *trial) saveNote(name, text string) int {
	_, status := p.tend("tool", "memory", fmt.Sprintf(`{"action":"save","name":%q,"text":%q}`, name, text))
	return status
}

func (p *trial) notes() (notes []memory.Note) {
	out, _ := p.tend("memory", "--json")
	p.must(json.Unmarshal([]byte(out), &notes))
	return notes
}

func TestNotesOfManyProcesses(t *testing.T) {
	const writers = 12
	p := newTrial(t)
	var won atomic.Int32
	var all sync.WaitGroup
	for i := range writers {
		all.Go(func() {
			if p.saveNote("contested", "mine") == 0 {
				won.Add(1)
			}
			p.saveNote(fmt.Sprint("note-", i), strings.Repeat("long ", 700))
		})
	}
	all.Wait()
	if notes := p.notes(); won.Load() != 1 || len(notes) != writers+1 {
		t.Errorf("%d processes took one name, and there are %d notes", won.Load(), len(notes))
	}
	p.must(filepath.Walk(p.path("../tend/state/memory"), func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	}))

	p.tend("run", "Hello")
	_, overview, _ := strings.Cut(p.model.Last().Said("system")[0], "Your notes")
	if len(overview) > 800 || !strings.HasSuffix(overview, " more") {
		t.Errorf("the model is told, in %d bytes: %s", len(overview), overview)
	}
	seen := 0
	for next := 0; seen == 0 || next > 0; {
		out, _ := p.tend("tool", "memory", fmt.Sprintf(`{"action":"list","offset":%d}`, next), "--json", "--context-window", "16000")
		var result struct {
			Data struct {
				Entries []memory.Note
				Next    int
			}
		}
		if p.must(json.Unmarshal([]byte(out), &result)); len(result.Data.Entries) == 0 || len(result.Data.Entries) > 4 {
			t.Fatalf("a page has %d notes", len(result.Data.Entries))
		}
		seen, next = seen+len(result.Data.Entries), result.Data.Next
	}
	if seen != writers+1 {
		t.Errorf("the pages hold %d notes", seen)
	}
}

func TestDamagedNoteCostsNoOther(t *testing.T) {
	p := newTrial(t,
		"../tend/state/memory/user/torn", `{"version":1,"te`,
		"../tend/state/memory/user/future", `{"version":2,"text":["new"]}`,
		"../tend/state/memory/user/.new", `left by a crash`)
	p.tend("tool", "memory", `{"action":"save","name":"sound","text":"fine","scope":"user"}`)
	var got []string
	for _, note := range p.notes() {
		got = append(got, note.Name+": "+note.Text+note.Problem)
	}
	if slices.Sort(got); !slices.Equal(got, []string{"future: a newer tend saved it", "sound: fine", "torn: its file is damaged"}) {
		t.Errorf("the notes are %q", got)
	}
	p.tend("memory", "delete", "torn")
	if _, err := os.Stat(p.path("../tend/state/memory/user/torn")); err == nil {
		t.Error("the damaged note cannot be deleted")
	}
	if status := p.saveNote("big", strings.Repeat("x", memory.MaxText+1)); status != 1 {
		t.Errorf("a note past the limit exits with %d", status)
	}
}

// talkAtLength has the model say so much that only a summary makes room for it.
func (p *trial) talkAtLength(word string) {
	left := 12
	for range 40 {
		p.model.Add(modeltest.Func(func(request modeltest.Request) modeltest.Step {
			if len(request.Tools) == 0 || left == 0 {
				return modeltest.Text("Nothing much.")
			}
			left--
			said, _ := json.Marshal(strings.Repeat(word+" ", 3000/len(word)))
			// The same call each time would end the turn as a circle.
			arguments := fmt.Sprintf(`{"pattern":"*.%d"}`, left)
			return func(e modeltest.Exchange) {
				modeltest.Raw(modeltest.Chunk(`{"content":`+string(said)+`}`, ""))(e)
				modeltest.Call("find", arguments)(e)
			}
		}))
	}
}

func TestTodoOutlastsResumeAndCompaction(t *testing.T) {
	p := newTrial(t)
	p.model.Add(modeltest.Call("todo", `{"items":[{"text":"Pick the quinces","status":"completed"},{"text":"Boil them"}]}`), modeltest.Text("The jam needs pectin."))
	out, _ := p.tend("run", "Make jam.", "--json")
	var result struct{ Session string }
	p.must(json.Unmarshal([]byte(lastLine(out)), &result))
	p.talkAtLength("stir")
	p.tend("run", "-c", "Go on.", "--context-window", "8000")
	last := p.model.Last()
	if strings.Contains(string(last.Raw), "pectin") || !strings.Contains(last.Said("user")[0], "[x] Pick the quinces\n[ ] Boil them") {
		t.Errorf("after compaction the model gets:\n%s", last.Said("user")[0])
	}

	if found, _ := p.tend("tool", "recall", `{"query":"pectin"}`); !strings.HasPrefix(found, result.Session+" #4, ") {
		t.Errorf("recall finds of the compacted part: %s", found)
	}
	read := fmt.Sprintf(`{"session":%q,"entry":4}`, result.Session)
	if page, _ := p.tend("tool", "recall", read); !strings.Contains(page, "pectin") || strings.Contains(page, "Make jam") || len(page) > 13<<10 || !strings.Contains(lastLine(page), "go on with offset") {
		t.Errorf("recall reads %d bytes: %.200s … %s", len(page), page, lastLine(page))
	}
	if page, _ := p.tend("tool", "recall", read, "--cwd", "../home"); !strings.HasPrefix(page, "error[not_found]") {
		t.Errorf("another project reads: %.200s", page)
	}
}

func lastLine(out string) string {
	out = strings.TrimSuffix(out, "\n")
	return out[strings.LastIndexByte(out, '\n')+1:]
}
