package search

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"tend/internal/base/fault"
	"tend/internal/files/workspace"
	"tend/internal/process/proc"
	"tend/internal/tool"
)

// project is a folder that the family's tools are called in.
type project struct {
	*testing.T
	root   string
	budget int
}

func newProject(t *testing.T) *project { return &project{t, t.TempDir(), tool.MaxText} }

// put takes names and contents in turn.
func (p *project) put(files ...string) {
	for file := range slices.Chunk(files, 2) {
		path := filepath.Join(p.root, file[0])
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(file[1]), 0o600)); err != nil {
			p.Fatal(err)
		}
	}
}

func (p *project) call(name, arguments string) (*tool.Result, error) {
	files, err := workspace.Open(workspace.Options{Root: p.root})
	if err != nil {
		p.Fatal(err)
	}
	t, err := tool.NewToolset(Tools(), func(*tool.Tool) error { return nil }, false).Find(name)
	if err != nil {
		p.Fatal(err)
	}
	if err := t.Ready(); err != nil {
		p.Skip(err)
	}
	clean, err := t.Validate(arguments)
	if err != nil {
		return nil, err
	}
	programs := proc.Guard{Runner: proc.NewRunner(proc.Options{Env: os.Environ()})}
	proposal, err := t.Plan(p.Context(), &tool.Env{Files: files.View(), Programs: programs, Budget: p.budget}, clean)
	if err != nil {
		return nil, err
	}
	result := proposal.(tool.Result)
	p.fitsSchema(t, result.Data)
	return &result, nil
}

func (p *project) fitsSchema(t *tool.Tool, data any) {
	var plain any
	encoded, _ := json.Marshal(data)
	schema, err := t.OutputSchema().Resolve(nil)
	if err = errors.Join(err, json.Unmarshal(encoded, &plain)); err == nil {
		err = schema.Validate(plain)
	}
	if err != nil {
		p.Errorf("%s: %s does not fit the output schema: %v", t.Name, encoded, err)
	}
}

func (p *project) text(name, arguments string) string {
	p.Helper()
	result, err := p.call(name, arguments)
	if err != nil {
		p.Fatalf("%s %s: %v", name, arguments, err)
	}
	return result.Text
}

func (p *project) syntax(arguments, want string) {
	p.Helper()
	if got := p.text("ast_search", arguments); got != want {
		p.Errorf("%s\ngot:\n%s\nwant:\n%s", arguments, got, want)
	}
}

func (p *project) fails(name, arguments string, code fault.Code) {
	p.Helper()
	if result, err := p.call(name, arguments); !fault.Is(err, code) {
		p.Errorf("%s %s: got %+v, %v; want %s", name, arguments, result, err, code)
	}
}
