package proc

import (
	"io"
	"os"
	"os/exec"
	"sync/atomic"
	"time"

	"github.com/creack/pty"

	"tend/internal/process/watch"
)

// Process is a program that was started, with all that it starts in turn.
type Process struct {
	// Stdin and Stdout are nil unless its [Streams] give them.
	Stdin  io.WriteCloser
	Stdout io.ReadCloser
	Log    *Log
	// Screen is the [Spec]'s.
	Screen io.Writer
	// ID and Name are set for a job.
	ID       int
	Name     string
	Confined bool
	Watch    *watch.Tree
	Started  time.Time
	// TempDir is its $TMPDIR, which the sandbox may have replaced, or "".
	TempDir string

	streams  Streams
	terminal *os.File
	group    group
	done     chan struct{}
	status   int
	stopped  atomic.Bool
	// gone is closed once no member is left, after which the group's number may be another's.
	gone chan struct{}
}

// Done is closed when the program has exited and its output is in the log.
func (p *Process) Done() <-chan struct{} { return p.done }

// Status returns the exit status, once there is one. A fatal signal counts as 128 plus its number.
func (p *Process) Status() (status int, exited bool) {
	select {
	case <-p.done:
		return p.status, true
	default:
		return 0, false
	}
}

// Exited reports whether the program has exited.
func (p *Process) Exited() bool {
	_, exited := p.Status()
	return exited
}

// Stopped reports whether tend ended the program, so that its status says nothing about its work.
func (p *Process) Stopped() bool { return p.stopped.Load() }

// Gone is closed when all that the program started has ended too.
func (p *Process) Gone() <-chan struct{} { return p.gone }

func (p *Process) isGone() bool {
	select {
	case <-p.gone:
		return true
	default:
		return false
	}
}

// Lingers reports whether the program has exited and left something running, as `server &` does.
func (p *Process) Lingers() bool { return p.Exited() && !p.isGone() && p.group.alive() }

// IsTerminal reports whether it runs in a terminal.
func (p *Process) IsTerminal() bool { return p.streams == Terminal }

// Resize gives its terminal another size.
func (p *Process) Resize(size Size) error {
	return pty.Setsize(p.terminal, &pty.Winsize{Cols: uint16(size.Columns), Rows: uint16(size.Rows)})
}

// Interrupt sends the program what Ctrl+C would. Windows has no such thing.
func (p *Process) Interrupt() {
	if !p.Exited() {
		p.group.interrupt()
	}
}

// Close ends the whole group, and waits for that. It may be called again, and never fails.
func (p *Process) Close() error {
	if !p.Exited() {
		p.stopped.Store(true)
	}
	if !p.isGone() {
		p.group.end(p.IsTerminal())
	}
	select {
	case <-p.done:
	case <-time.After(grace): // another user's process, or one that is stuck in the kernel
	}
	if p.Stdout != nil {
		_ = p.Stdout.Close()
	}
	return nil
}

// attend logs the output and collects the status. It returns when the whole group is gone.
func (p *Process) attend(cmd *exec.Cmd, output *os.File) {
	var sink io.Writer = p.Log
	if p.Screen != nil {
		sink = io.MultiWriter(p.Screen, p.Log)
	}
	copied := make(chan struct{})
	go func() {
		defer close(copied)
		_, _ = io.Copy(sink, struct{ io.Reader }{output}) // ends with the pipe, or when catchUp says so
	}()
	_ = cmd.Wait() // the status is in ProcessState
	if p.IsTerminal() {
		awaitCopy(copied)
	} else {
		catchUp(output, copied, sink)
	}
	p.Log.ended()
	p.status = exitStatus(cmd.ProcessState)
	close(p.done)
	if p.streams == Piped {
		p.group.end(false) // so that Stdout ends, whoever else holds it
	}
	for p.group.alive() {
		time.Sleep(time.Second)
	}
	close(p.gone)
	_ = output.Close()
	if p.Stdin != nil {
		_ = p.Stdin.Close()
	}
}

// awaitCopy gives the output a moment to end, as a background child may keep it open.
func awaitCopy(copied <-chan struct{}) {
	select {
	case <-copied:
	case <-time.After(grace):
	}
}

// wires are the ends of a process's pipes, until it has started.
type wires struct {
	ours, theirs []*os.File
	// output is what is logged.
	output *os.File
}

func connect(cmd *exec.Cmd, p *Process, spec Spec) (w wires, err error) {
	if spec.Streams == Terminal {
		ours, theirs, err := pty.Open()
		if err != nil {
			return w, err
		}
		cmd.Stdin = theirs
		cmd.Stdout = theirs
		cmd.Stderr = theirs
		p.Stdin = ours
		p.terminal = ours
		return wires{[]*os.File{ours}, []*os.File{theirs}, ours}, p.Resize(spec.Size)
	}
	pipe := func(inwards bool) (ours, theirs *os.File) {
		if err != nil {
			return nil, nil
		}
		ours, theirs, err = os.Pipe()
		if inwards {
			ours, theirs = theirs, ours
		}
		w.ours, w.theirs = append(w.ours, ours), append(w.theirs, theirs)
		return ours, theirs
	}
	w.output, cmd.Stderr = pipe(false)
	cmd.Stdout = cmd.Stderr
	if spec.Streams == Piped {
		p.Stdout, cmd.Stdout = pipe(false)
	}
	if spec.Streams != Logged {
		p.Stdin, cmd.Stdin = pipe(true)
	}
	return w, err
}

// settle closes the ends that tend has no more use for.
func (w wires) settle(started bool) {
	if !started {
		w.theirs = append(w.theirs, w.ours...)
	}
	for _, file := range w.theirs {
		_ = file.Close()
	}
}
