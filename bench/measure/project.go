//go:build unix

package measure

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Project is a folder to work in, with a tend home of its own. Its methods
// panic on an error, since a benchmark has nothing to go on with.
type Project struct{ Tend, Root, Home string }

// InProject gives work a project for as long as it runs. Without a root, that is an empty folder.
func InProject(tend, root string, work func(Project)) {
	top := Must(os.MkdirTemp("", "tend-bench"))
	defer os.RemoveAll(top)
	p := Project{Must(Locate(tend)), cmp.Or(root, filepath.Join(top, "project")), filepath.Join(top, "home")}
	Check(os.MkdirAll(p.Root, 0o755))
	work(p)
}

// Write makes a file without holding its content in memory.
func (p Project) Write(name string, fill func(io.Writer)) {
	path := filepath.Join(p.Root, name)
	Check(os.MkdirAll(filepath.Dir(path), 0o755))
	file := Must(os.Create(path))
	buffered := bufio.NewWriter(file)
	fill(buffered)
	Check(buffered.Flush())
	Check(file.Close())
}

// Lines writes numbered lines that start with a word, up to a size in bytes.
func Lines(word string, size int) func(io.Writer) {
	return func(w io.Writer) {
		for n, written := 0, 0; written < size; n++ {
			written += Must(fmt.Fprintf(w, "%s line %d of a large file, with some words to fill it\n", word, n))
		}
	}
}

// Tool calls one of tend's tools, with everything allowed.
func (p Project) Tool(name, arguments string) Sample {
	return p.Run(arguments, p.Tend, "tool", name, "-", "--allow-write", "--allow-command", "--yes")
}

// Run times a program that must succeed.
func (p Project) Run(stdin, program string, args ...string) Sample {
	return p.Expect("", stdin, program, args...)
}

// Expect is [Project.Run] for a program that must also print a text near its start.
func (p Project) Expect(wanted, stdin, program string, args ...string) Sample {
	Check(exec.Command("sync").Run()) // so that no run pays for the writes of another
	var output head
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = p.Root, append(os.Environ(), "TEND_HOME="+p.Home)
	cmd.Stdin = strings.NewReader(stdin)
	cmd.Stdout = &output
	cmd.Stderr = &output
	sample, err := Run(cmd)
	if err != nil || !bytes.Contains(output, []byte(wanted)) {
		panic(fmt.Sprintf("%v should succeed and print %q: %v\n%.500s", cmd.Args, wanted, err, output))
	}
	return sample
}

// head keeps the first 100 kB that it is given.
type head []byte

func (h *head) Write(text []byte) (int, error) {
	*h = append(*h, text[:min(len(text), 100_000-len(*h))]...)
	return len(text), nil
}

// Check panics on an error.
func Check(err error) {
	if err != nil {
		panic(err)
	}
}

// Must is [Check] for a call that also returns a value.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}
