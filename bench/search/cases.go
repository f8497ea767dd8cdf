//go:build unix

package main

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// searchCase is one question. Its exported fields are the arguments of the tool.
type searchCase struct {
	name, tool, dir string

	Pattern    string `json:"pattern"`
	IgnoreCase bool   `json:"ignore_case,omitempty"`
	Offset     int    `json:"offset,omitempty"`
	Limit      int    `json:"limit,omitempty"`
}

// The patterns spell their classes out, since \w and \s cover Unicode in ripgrep and ASCII in RE2.
func mainCases(tree string) []searchCase {
	return []searchCase{
		{name: "Literal", tool: "grep", dir: tree, Pattern: "PM_RESUME"},
		{name: "Ignoring case", tool: "grep", dir: tree, Pattern: "pm_resume", IgnoreCase: true},
		{name: "Inner literal", tool: "grep", dir: tree, Pattern: "[A-Z]+_RESUME"},
		{name: "Alternation", tool: "grep", dir: tree, Pattern: "PM_RESUME|WAKE_LOCK|SIGWINCH|EHOSTDOWN"},
		{name: "Classes", tool: "grep", dir: tree, Pattern: "[A-Z]{3}[0-9]{4}[a-z]"},
	}
}

// everydayCases are what someone at work on the tree would ask.
func everydayCases(tree string) []searchCase {
	return []searchCase{
		{name: "Literal", tool: "grep", dir: tree, Pattern: "kvm_vcpu_kick"},
		{name: "Literal", tool: "grep", dir: tree, Pattern: "out of memory"},
		{name: "Literal", tool: "grep", dir: tree, Pattern: "spin_lock_irqsave"},
		{name: "Ignoring case", tool: "grep", dir: tree, Pattern: "deadlock", IgnoreCase: true},
		{name: "Alternation", tool: "grep", dir: tree, Pattern: "TODO|FIXME|XXX"},
		{name: "Definition", tool: "grep", dir: tree, Pattern: `^static int [a-z0-9_]+_probe\(`},
		{name: "Classes", tool: "grep", dir: tree, Pattern: "0x[0-9a-f]{16}"},
	}
}

func otherCases(tree, huge, small string) []searchCase {
	return []searchCase{
		{name: "Common classes only", tool: "grep", dir: tree, Pattern: "([a-z]{6}[^a-z]+){4}[a-z]{6}"},
		{name: "Find", tool: "find", dir: tree, Pattern: "*.S"},
		{name: "One huge file", tool: "grep", dir: huge, Pattern: "SIGWINCH"},
		{name: "One huge file", tool: "grep", dir: huge, Pattern: "[A-Z]{3}[0-9]{4}[a-z]"},
		{name: "Small tree (Go's net/http)", tool: "grep", dir: small, Pattern: "ErrAbortHandler"},
	}
}

// joinSources makes a folder with one file: the tree's source files, end to end.
func joinSources(ctx context.Context, tree, dir string, size int64) error {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	out, err := os.Create(filepath.Join(dir, "all.txt"))
	if err != nil {
		return err
	}
	err = fs.WalkDir(os.DirFS(tree), ".", func(path string, entry fs.DirEntry, err error) error {
		if ext := filepath.Ext(path); err != nil || !entry.Type().IsRegular() || ext != ".c" && ext != ".h" && ext != ".go" {
			return errors.Join(err, ctx.Err())
		}
		content, err := os.ReadFile(filepath.Join(tree, path))
		if err != nil || bytes.IndexByte(content, 0) >= 0 {
			return err
		}
		size -= int64(len(content))
		if size < 0 {
			return fs.SkipAll
		}
		_, err = out.Write(content)
		return err
	})
	// Without the sync, the kernel would be writing the file out during the timed runs.
	return errors.Join(err, out.Sync(), out.Close())
}
