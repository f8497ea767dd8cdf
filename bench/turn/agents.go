//go:build unix

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"tend/bench/measure"
	"tend/internal/testutil/modeltest"
)

// agent is a program under test, with a project and a home folder of its own.
type agent struct {
	name, program, project string
	env, runArgs           []string
	// readTool and pathArgument are how its model reads a file.
	readTool, pathArgument string
	model                  *model
	// firstRequest is the size in bytes of the one that opened its latest turn.
	firstRequest int64
}

const crushSettings = `{
	"providers": {"bench": {"type": "openai-compat", "base_url": %q, "api_key": "none",
		"models": [{"id": %[2]q, "name": %[2]q, "context_window": 1000000, "default_max_tokens": 4096}]}},
	"models": {"large": {"provider": "bench", "model": %[2]q}, "small": {"provider": "bench", "model": %[2]q}},
	"options": {"disable_provider_auto_update": true, "disable_metrics": true, "disable_default_providers": true}
}`

// findAgents returns tend and then, if it is there, Crush.
func findAgents(s settings, scratch string, m *model) ([]*agent, error) {
	program, err := measure.Locate(s.tend)
	if err != nil {
		return nil, fmt.Errorf("%w. Build tend and name it with -tend", err)
	}
	tend := &agent{
		name: "tend", program: program, readTool: "read", pathArgument: "path", model: m,
		runArgs: []string{"run", "--allow-write", "--allow-command", "--yes", "--base-url", m.URL + "/v1", "--model", modeltest.Model, fmt.Sprint("--max-steps=", s.reads+1)},
	}
	if err := tend.furnish(scratch, s.reads); err != nil {
		return nil, err
	}
	program, err = measure.Locate(cmp.Or(s.crush, "crush"))
	if s.crush == "" && errors.Is(err, exec.ErrNotFound) {
		fmt.Fprintln(os.Stderr, "Crush is not on PATH, so tend is measured alone. Name it with -crush.")
		return []*agent{tend}, nil
	} else if err != nil {
		return nil, err
	}
	crush := &agent{
		name: "Crush", program: program, readTool: "view", pathArgument: "file_path", model: m, runArgs: []string{"run", "--quiet"},
		env: []string{"CRUSH_DISABLE_PROVIDER_AUTO_UPDATE=1", "CRUSH_DISABLE_METRICS=1"},
	}
	if err := crush.furnish(scratch, s.reads); err != nil {
		return nil, err
	}
	return []*agent{tend, crush}, os.WriteFile(filepath.Join(crush.project, "crush.json"), fmt.Appendf(nil, crushSettings, m.URL+"/v1", modeltest.Model), 0o600)
}

func smallFile(number int) string { return fmt.Sprintf("small%d.txt", number) }

func (a *agent) furnish(scratch string, files int) error {
	home := filepath.Join(scratch, a.name)
	a.project = filepath.Join(home, "project")
	// The model's server is the proxy too, and turns away whatever is meant for another host.
	a.env = append(a.env, "PATH="+os.Getenv("PATH"), "HOME="+home, "HTTP_PROXY="+a.model.URL, "HTTPS_PROXY="+a.model.URL)
	err := os.MkdirAll(a.project, 0o700)
	content := strings.Repeat("a line of a small file, of ordinary length\n", 20) + lastLine + "\n"
	for i := 0; i < files && err == nil; i++ {
		err = os.WriteFile(filepath.Join(a.project, smallFile(i)), []byte(content), 0o600)
	}
	return err
}

func (a *agent) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, a.program, args...)
	cmd.Dir, cmd.Env = a.project, a.env
	return cmd
}

// turn runs one turn in which the model reads that many files, one a request.
func (a *agent) turn(ctx context.Context, reads int) (measure.Sample, error) {
	script := &script{agent: a, reads: reads}
	a.model.script.Store(script)
	got, out, err := timeOnce(a.command(ctx, append(slices.Clip(a.runArgs), "Read the files.")...))
	if err == nil && !strings.Contains(out, finalAnswer) {
		err = fmt.Errorf("%s did not finish a turn of %d reads: %.500q", a.name, reads, out)
	}
	a.firstRequest = script.firstRequest.Load()
	return got, err
}

func timeOnce(cmd *exec.Cmd) (measure.Sample, string, error) {
	var out, complaint strings.Builder
	cmd.Stdout, cmd.Stderr = &out, &complaint
	sample, err := measure.Run(cmd)
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", cmd.Path, err, &complaint)
	}
	return sample, out.String(), err
}
