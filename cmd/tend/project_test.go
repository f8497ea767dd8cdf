package main

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"tend/internal/testutil/modeltest"
	"tend/internal/testutil/treetest"
)

// patience only keeps a broken test from hanging.
const patience = 2 * time.Minute

// trial is a project in which a Go test runs the real program. Its home folder,
// and the folder ../outside, lie beside it.
type trial struct {
	*testing.T
	root  string
	model *modeltest.Server
	// env adds to the environment of what the trial runs.
	env []string
}

// newTrial takes the names and contents of files in turn.
func newTrial(t *testing.T, files ...string) *trial {
	t.Parallel()
	p := &trial{T: t, root: filepath.Join(t.TempDir(), "project"), model: modeltest.Start()}
	t.Cleanup(p.model.Close)
	for _, folder := range []string{".", "../home", "../tmp"} {
		p.must(os.MkdirAll(p.path(folder), 0o700))
	}
	for file := range slices.Chunk(files, 2) {
		p.save(file[0], file[1])
	}
	return p
}

func (p *trial) must(err error) {
	if p.Helper(); err != nil {
		p.Fatal(err)
	}
}

func (p *trial) path(name string) string { return filepath.Join(p.root, name) }

func (p *trial) save(name, content string) {
	p.must(errors.Join(os.MkdirAll(filepath.Dir(p.path(name)), 0o700), os.WriteFile(p.path(name), []byte(content), 0o600)))
}

// holds checks a file's content. A missing file holds "".
func (p *trial) holds(name, want string) {
	p.Helper()
	got, err := os.ReadFile(p.path(name))
	if err != nil || string(got) != want {
		p.Errorf("%s holds %q (%v), want %q", name, got, err, want)
	}
}

func (p *trial) lacks(name string) {
	p.Helper()
	_, err := os.Lstat(p.path(name))
	if !errors.Is(err, fs.ErrNotExist) {
		p.Errorf("%s should be missing, but looking for it gave %v", name, err)
	}
}

// tree describes the project and the folder outside it.
func (p *trial) tree() treetest.Tree {
	tree, err := treetest.Read(p.root)
	p.must(err)
	outside, _ := treetest.Read(p.path("../outside")) // not every trial has one
	for name, facts := range outside {
		tree["../outside/"+name] = facts
	}
	return tree
}

func (p *trial) command(program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(p.Context(), patience)
	p.Cleanup(cancel)
	command := exec.CommandContext(ctx, program, args...)
	command.Dir = p.root
	command.Env = []string{
		"PATH=" + os.Getenv("PATH"), "TERM=dumb", "SYSTEMROOT=" + os.Getenv("SYSTEMROOT"),
		"GOCOVERDIR=" + os.Getenv("GOCOVERDIR"), "GORACE=" + os.Getenv("GORACE"),
		"HOME=" + p.path("../home"), "TEND_HOME=" + p.path("../tend"), "TMPDIR=" + p.path("../tmp"),
		"USERPROFILE=" + p.path("../home"), "TMP=" + p.path("../tmp"),
		"TEND_BASE_URL=" + p.model.URL, "TEND_MODEL=" + modeltest.Model,
	}
	command.Env = append(command.Env, p.env...)
	return command
}

// tend runs the program without a terminal, and returns its standard output and exit status.
func (p *trial) tend(args ...string) (string, int) {
	p.Helper()
	command := p.command("tend", args...)
	out, err := command.Output()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		p.must(err)
	}
	return string(out), command.ProcessState.ExitCode()
}

// results checks that the model got one result for each of these, containing it.
func (p *trial) results(want ...string) {
	p.Helper()
	if got := p.model.Last().Results(); !slices.EqualFunc(got, want, strings.Contains) {
		p.Errorf("the model got the results\n%q\nwant\n%q", got, want)
	}
}
