// Package proc runs commands so that they cannot hang tend: with no input, no
// terminal and a time limit, in a process group that is ended as a whole.
package proc

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"
)

// grace is how long a group has between being asked to end and being killed.
const grace = 2 * time.Second

// Shell is the program that runs scripts.
const Shell = "bash"

// quiet keeps programs from waiting for a person.
var quiet = []string{
	"TERM=dumb", "NO_COLOR=1", "PAGER=cat", "GIT_PAGER=cat", "GIT_TERMINAL_PROMPT=0",
	"EDITOR=false", "VISUAL=false", "GIT_EDITOR=false", "DEBIAN_FRONTEND=noninteractive",
}

// Runner starts commands in one folder, and ends what they leave behind.
type Runner struct {
	dir string
	env []string

	mu        sync.Mutex
	lingering []group
}

// NewRunner returns a runner whose commands get env without the secret variables.
func NewRunner(dir string, env, secret []string) *Runner {
	env = slices.DeleteFunc(slices.Clone(env), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(secret, name)
	})
	return &Runner{dir: dir, env: slices.Concat(env, quiet, []string{"PWD=" + dir})}
}

// Run runs a script until its shell exits, and returns the exit status. Standard
// output and error both go to output, as clean text. When ctx ends, the whole
// group is ended and the error is ctx's.
func (r *Runner) Run(ctx context.Context, script string, output io.Writer) (int, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	defer reader.Close()
	cmd := exec.Command(Shell, "-c", script) //nolint:noctx // the whole group is ended below
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = r.dir, r.env, writer, writer
	g, err := start(cmd)
	if err := errors.Join(err, writer.Close()); err != nil {
		return 0, err
	}
	cleaner := &cleaner{out: output}
	copied, exited := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(copied)
		_, _ = io.Copy(cleaner, struct{ io.Reader }{reader}) // ends with the pipe, or when finishReading says so
	}()
	go func() {
		defer close(exited)
		_ = cmd.Wait() // the status is in ProcessState
	}()
	select {
	case <-exited:
	case <-ctx.Done():
		err = ctx.Err()
		g.end()
		<-exited
	}
	finishReading(reader, copied, cleaner)
	cleaner.flush()
	r.remember(g)
	return exitStatus(cmd.ProcessState), err
}

func (r *Runner) remember(g group) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lingering = slices.DeleteFunc(append(r.lingering, g), func(g group) bool { return !g.alive() })
}

// Close ends the processes that commands left in the background.
func (r *Runner) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	var ending sync.WaitGroup
	for _, g := range r.lingering {
		ending.Go(g.end)
	}
	ending.Wait()
	r.lingering = nil
}
