package main

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
)

// Each task is a txtar archive whose comment is the request. Its files are the
// project, apart from these:
//
//	want/NAME  what NAME must hold afterwards
//	gone       the names that must be gone, one a line
//	free       the names whose content only check judges
//	check      a shell command that must succeed afterwards
//	solution   calls that do the task, as "TOOL JSON" a line; a test runs them
//
// Any other change fails the task. ␍ stands for a carriage return.
//
//go:embed suite
var suite embed.FS

type task struct {
	name, request, check string
	before, after        map[string]string
	free, solution       []string
}

func loadSuite() ([]task, error) {
	entries, err := suite.ReadDir("suite")
	var tasks []task
	for _, entry := range entries {
		data, err := suite.ReadFile("suite/" + entry.Name())
		if err != nil {
			return nil, err
		}
		tasks = append(tasks, parseTask(strings.TrimSuffix(entry.Name(), ".txtar"), txtar.Parse(data)))
	}
	return tasks, err
}

func parseTask(name string, archive *txtar.Archive) task {
	t := task{name: name, request: strings.TrimSpace(string(archive.Comment)), before: map[string]string{}}
	wanted := map[string]string{}
	var gone []string
	for _, file := range archive.Files {
		content := strings.ReplaceAll(string(file.Data), "␍", "\r")
		lines := strings.Split(strings.TrimSpace(content), "\n")
		switch name, isWanted := strings.CutPrefix(file.Name, "want/"); {
		case isWanted:
			wanted[name] = content
		case name == "gone":
			gone = lines
		case name == "free":
			t.free = lines
		case name == "solution":
			t.solution = lines
		case name == "check":
			t.check = content
		default:
			t.before[name] = content
		}
	}
	t.after = maps.Clone(t.before)
	maps.Copy(t.after, wanted)
	maps.DeleteFunc(t.after, func(name, _ string) bool { return slices.Contains(gone, name) })
	return t
}

func (t task) layOut(root string) error {
	for name, content := range t.before {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// judge returns the first thing that is wrong with the project, or "".
func (t task) judge(ctx context.Context, root string) string {
	found := map[string]string{}
	project := os.DirFS(root)
	err := fs.WalkDir(project, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.Contains(name, "__pycache__/") || slices.Contains(t.free, name) {
			return err
		}
		content, err := fs.ReadFile(project, name)
		found[name] = string(content)
		return err
	})
	if err != nil {
		return err.Error()
	}
	for _, name := range slices.Sorted(maps.Keys(t.after)) {
		content, exists := found[name]
		delete(found, name)
		switch {
		case slices.Contains(t.free, name):
		case !exists:
			return name + " is missing"
		case content != t.after[name]:
			return name + " has the wrong content"
		}
	}
	if len(found) > 0 {
		return slices.Sorted(maps.Keys(found))[0] + " should not be there"
	}
	check := exec.CommandContext(ctx, "sh", "-ec", t.check)
	check.Dir = root
	if check.Run() != nil {
		return fmt.Sprintf("the check failed (%s)", check.ProcessState)
	}
	return ""
}
