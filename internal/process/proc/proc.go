// Package proc starts programs so that they cannot hang tend or outlive it.
//
// Each gets a session of its own, so it has no terminal to prompt on and can be
// ended with all that it started. [Runner.Run] waits for a command, and
// [Runner.Start] leaves a process running.
package proc

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"tend/internal/base/fault"
	"tend/internal/process/sandbox"
	"tend/internal/process/watch"
)

// grace is how long a group has between being asked to end and being killed.
const grace = 2 * time.Second

// gitEditor leaves git's text as it is, so that a rebase goes on and an empty message still ends a commit.
const gitEditor = "echo >&2 'tend opens no editor (GIT_EDITOR), so this is taken as it is:'"

// unattended keeps programs from waiting for a person. Pagers need nothing, as they page only on a terminal.
var unattended = []string{"EDITOR=false", "VISUAL=false", "GIT_EDITOR=" + gitEditor, "GIT_SEQUENCE_EDITOR=" + gitEditor, "GIT_TERMINAL_PROMPT=0"}

// Streams says what a process's input and output are connected to.
type Streams int

// The ways. Whatever output has no pipe of its own goes to [Process.Log].
const (
	// Piped gives Stdin and Stdout, for a protocol. Only standard error is logged.
	Piped Streams = iota
	// Logged gives no input.
	Logged
	// Fed gives Stdin.
	Fed
	// Terminal gives Stdin, which is a terminal.
	Terminal
)

// Spec describes a process.
type Spec struct {
	Argv []string
	// Env adds NAME=value pairs to the environment.
	Env []string
	// Dir is the working folder, by default the project root.
	Dir string
	// Confined runs it in the sandbox, which must work. For a tool's proposal, the executor sets it.
	Confined bool
	// Watch, if set, gets its calls. The executor sets this too.
	Watch   *watch.Tree
	Streams Streams
	// Job, if set, lists the process among the [Jobs] under that name.
	Job string
	// Screen gets a terminal's raw output, and Size is that terminal's.
	Screen io.Writer
	Size   Size
}

// Size is a terminal's, in characters.
type Size struct{ Columns, Rows int }

// Options describe a runner.
type Options struct {
	Dir string
	// Env is the environment, from which the variables named in Secret are removed.
	Env, Secret []string
	// Sandbox may be nil, which is off.
	Sandbox *sandbox.Sandbox
	// Sweeper is a command that passes its further arguments to [Sweep]. It is run if tend is killed.
	Sweeper []string
	// Undecided, if set, says how many bytes at the end of a job's output must wait for more, as they may begin a secret.
	Undecided func(output string) int
}

// Runner starts processes in one project, and ends them all when it is closed.
type Runner struct {
	Sandbox *sandbox.Sandbox
	Jobs    Jobs

	dir       string
	env       []string
	undecided func(string) int

	mu     sync.Mutex
	live   []*Process
	guard  guard
	closed bool
}

// NewRunner returns a runner. It starts nothing.
func NewRunner(o Options) *Runner {
	env := NewEnvironment(o.Env, o.Secret).pairs
	return &Runner{Sandbox: o.Sandbox, dir: o.Dir, env: env, undecided: o.Undecided, guard: guard{sweeper: o.Sweeper}}
}

// Run runs a program with no input until it exits, and returns the exit status. Standard
// output and error both go to output, as clean text. When ctx ends, the whole
// group is ended and the error is ctx's.
func (r *Runner) Run(ctx context.Context, spec Spec, output io.Writer) (int, error) {
	spec.Streams = Logged
	p, err := r.start(spec, &Log{direct: output})
	if err != nil {
		return 0, err
	}
	select {
	case <-p.Done():
	case <-ctx.Done():
		err = ctx.Err()
		_ = p.Close()
	}
	p.Log.detach()
	status, _ := p.Status()
	return status, err
}

// Start starts a process that lasts until it exits, is closed or tend ends.
func (r *Runner) Start(spec Spec) (*Process, error) {
	if spec.Job == "" {
		return r.start(spec, &Log{})
	}
	return r.Jobs.add(func() (*Process, error) { return r.start(spec, &Log{undecided: r.undecided}) })
}

func (r *Runner) start(spec Spec, log *Log) (*Process, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return nil, fault.New(fault.Failed, "tend is exiting, so nothing more is started.")
	}
	cmd := r.command(spec)
	p := &Process{Log: log, Screen: spec.Screen, Name: spec.Job, Confined: spec.Confined, Watch: spec.Watch, Started: time.Now(), streams: spec.Streams, done: make(chan struct{}), gone: make(chan struct{})}
	wires, err := connect(cmd, p, spec)
	begin := func() (err error) {
		p.group, err = startGroup(cmd, spec.Streams == Terminal)
		return err
	}
	if err == nil {
		err = r.restrict(spec, cmd, begin)
	}
	wires.settle(err == nil)
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return nil, fault.New(fault.Unavailable, "%s could not start: %v. Install it, or correct its name.", spec.Argv[0], err)
	} else if err != nil {
		return nil, fault.New(fault.Failed, "%s could not start: %v.", spec.Argv[0], err)
	}
	for _, pair := range cmd.Env {
		if folder, ok := strings.CutPrefix(pair, "TMPDIR="); ok {
			p.TempDir = folder
		}
	}
	r.live = append(r.live, p)
	r.guard.watch(r.live)
	go func() {
		p.attend(cmd, wires.output)
		r.forget(p)
	}()
	return p, nil
}

// restrict calls start in the sandbox and under the watch that the spec asks for.
func (r *Runner) restrict(spec Spec, cmd *exec.Cmd, start func() error) error {
	watched := start
	if spec.Watch != nil {
		watched = func() error { return spec.Watch.Start(start, spec.Confined) }
	}
	if spec.Confined {
		return r.Sandbox.Start(cmd, watched)
	}
	return watched()
}

// Owns reports whether a process descends from one that the runner started.
func (r *Runner) Owns(pid int) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.ContainsFunc(r.live, func(p *Process) bool { return p.group.has(pid) })
}

func (r *Runner) command(spec Spec) *exec.Cmd {
	cmd := exec.Command(spec.Argv[0], spec.Argv[1:]...)
	added := unattended
	if spec.Streams == Terminal {
		added = []string{"TERM=xterm-256color"}
	} else if spec.Streams != Logged || spec.Job != "" {
		// Its output is read while it runs, and Python would hold that back in a pipe.
		added = append(slices.Clip(added), "PYTHONUNBUFFERED=1")
	}
	cmd.Dir = cmp.Or(spec.Dir, r.dir)
	cmd.Env = slices.Concat(r.env, added, []string{"PWD=" + cmd.Dir}, spec.Env)
	return cmd
}

func (r *Runner) forget(gone *Process) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.live = slices.DeleteFunc(r.live, func(p *Process) bool { return p == gone })
	if !r.closed {
		r.guard.watch(r.live)
	}
}

// Close ends every process, with what commands left in the background.
func (r *Runner) Close() {
	r.mu.Lock()
	live := slices.Clone(r.live)
	r.closed = true
	r.mu.Unlock()
	var ending sync.WaitGroup
	for _, p := range live {
		ending.Go(func() { _ = p.Close() })
	}
	ending.Wait()
	r.guard.dismiss()
	r.Sandbox.Close()
}
