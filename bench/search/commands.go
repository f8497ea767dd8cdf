//go:build unix

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"tend/bench/measure"
)

type bench struct {
	tend, fd string
	env      []string
	runs     int
	versions string
}

func newBench(ctx context.Context, s settings, scratch string) (*bench, error) {
	tend, err := measure.Locate(s.tend)
	if err != nil {
		return nil, fmt.Errorf("%w. Build tend and name it with -tend", err)
	}
	b := &bench{tend: tend, fd: "fd", runs: s.runs, env: append(os.Environ(), "TEND_HOME="+filepath.Join(scratch, "home"))}
	if _, err := exec.LookPath("fdfind"); err == nil { // Debian's name for it
		b.fd = "fdfind"
	}
	var versions []string
	for _, peer := range []string{"rg", b.fd} {
		out, err := exec.CommandContext(ctx, peer, "--version").Output()
		if err != nil {
			return nil, fmt.Errorf("%w. Install ripgrep and fd", err)
		}
		version, _, _ := strings.Cut(string(out), "\n")
		versions = append(versions, version)
	}
	b.versions = strings.Join(versions, ", ")
	return b, nil
}

func (b *bench) ours(ctx context.Context, c searchCase, flags ...string) *exec.Cmd {
	arguments, _ := json.Marshal(c) // a struct of strings and numbers always encodes
	cmd := exec.CommandContext(ctx, b.tend, append([]string{"tool", c.tool, string(arguments)}, flags...)...)
	cmd.Dir, cmd.Env = c.dir, b.env
	return cmd
}

// peer asks the same question: hidden files, .gitignore even without a repository, and no .git.
func (b *bench) peer(ctx context.Context, c searchCase) *exec.Cmd {
	args := []string{"rg", "--no-config", "--hidden", "--no-require-git", "--line-number", "--with-filename", "--null", "--regexp", c.Pattern}
	withoutGit := "--glob=!.git"
	if c.tool == "find" {
		args, withoutGit = []string{b.fd, "--hidden", "--no-require-git", "--type=file", "--case-sensitive", "--glob", c.Pattern}, "--exclude=.git"
	}
	if c.IgnoreCase {
		args = append(args, "--ignore-case")
	}
	if _, err := os.Lstat(filepath.Join(c.dir, ".git")); err == nil {
		args = append(args, withoutGit)
	}
	// Named, a lone file is searched ripgrep's fastest way, through a memory map.
	if entries, _ := os.ReadDir(c.dir); len(entries) == 1 && entries[0].Type().IsRegular() {
		args = append(args, entries[0].Name())
	}
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir = c.dir
	return cmd
}

// peerError forgives the status with which ripgrep says that nothing matched.
func peerError(c searchCase, err error) error {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 && c.tool == "grep" {
		return nil
	}
	return err
}

// time runs the two in turn, so that a change in the machine's load meets both.
// Their output is discarded: tend's first page and total, and all of the peer's.
func (b *bench) time(ctx context.Context, c searchCase) (ours, peer measure.Sample, err error) {
	var ourRuns, peerRuns measure.Samples
	for range b.runs {
		one, ourErr := measure.Run(b.ours(ctx, c))
		other, peerErr := measure.Run(b.peer(ctx, c))
		if err := errors.Join(ourErr, peerError(c, peerErr)); err != nil {
			return ours, peer, err
		}
		ourRuns, peerRuns = append(ourRuns, one), append(peerRuns, other)
	}
	return ourRuns.Median(), peerRuns.Median(), nil
}
