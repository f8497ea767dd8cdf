package write_test

import (
	"encoding/json"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"tend/internal/files/change"
	"tend/internal/files/revision"
	"tend/internal/files/workspace"
	"tend/internal/tool"
	"tend/internal/tool/write"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
	_ = flag.Set("rapid.shrinktime", "5s")
	os.Exit(m.Run())
}

// tree maps paths to contents. An executable file's path ends in *, and a
// content that starts with -> is a link's target.
type tree map[string]string

type failer interface{ Fatal(args ...any) }

func must(t failer, err error) {
	if err != nil {
		t.Fatal(err)
	}
}

func (files tree) writeTo(t failer, root string) {
	must(t, os.MkdirAll(root, 0o755))
	for name, content := range files {
		mode := fs.FileMode(0o644)
		if bare, executable := strings.CutSuffix(name, "*"); executable {
			name, mode = bare, 0o755
		}
		path := filepath.Join(root, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		if target, isLink := strings.CutPrefix(content, "->"); isLink {
			err := os.Symlink(target, path)
			if runtime.GOOS != "windows" { // where few users may make links
				must(t, err)
			}
		} else {
			must(t, os.WriteFile(path, []byte(content), mode))
		}
	}
}

// project is a folder and one conversation's knowledge of it. Tools only
// propose, so it stays as it was made.
type project struct {
	*workspace.Workspace
	ledger *revision.Ledger
}

// newProject makes the files, and counts them all as read.
func newProject(t failer, root string, files tree) project {
	files.writeTo(t, root)
	space, err := workspace.Open(workspace.Options{Root: root})
	must(t, err)
	p := project{space, revision.NewLedger(func(string) []byte { return nil })}
	for name, content := range files {
		if !strings.HasPrefix(content, "->") {
			p.ledger.Saw(filepath.Join(p.Root, strings.TrimSuffix(name, "*")), revision.Reading{Digest: change.Digest([]byte(content))})
		}
	}
	return p
}

// lacksLinkIn reports whether arguments name "link" or "dangling", and such links could not be made.
func (p project) lacksLinkIn(arguments string) bool {
	_, err := os.Readlink(filepath.Join(p.Root, "link"))
	return err != nil && (strings.Contains(arguments, "link") || strings.Contains(arguments, "dangling"))
}

func (p project) plan(t testing.TB, name, arguments string) (change.Plan, error) {
	toolset := tool.NewToolset(write.Tools(), func(*tool.Tool) error { return nil }, false)
	called, err := toolset.Find(name)
	must(t, err)
	clean, err := called.Validate(arguments)
	must(t, err)
	proposal, err := called.Plan(t.Context(), &tool.Env{Files: p.View(), Revisions: p.ledger, Budget: tool.MaxText}, clean)
	if err != nil {
		return change.Plan{}, err
	}
	if rows, ok := proposal.(tool.RowChanges); ok {
		return change.Plan{Rows: rows.RowPlan}, nil
	}
	return proposal.(tool.FileChanges).Plan, nil
}

// after returns what a plan that moves no folder makes of the files.
func (p project) after(files tree, plan change.Plan) tree {
	key := func(abs string, state *change.State) string {
		if state.Mode&0o100 != 0 {
			return p.Name(abs) + "*"
		}
		return p.Name(abs)
	}
	result := tree{}
	for name, content := range files {
		result[name] = content
	}
	for _, item := range plan.Items {
		if !item.Created() {
			delete(result, key(item.From, item.Before))
		}
	}
	for _, item := range plan.Items {
		if state := item.Result(); !item.Removed() && state.Kind == change.File {
			result[key(item.To, state)] = string(state.Data)
		}
	}
	return result
}

func quoted(s string) string {
	encoded, _ := json.Marshal(s)
	return string(encoded)
}
