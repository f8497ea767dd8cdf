package scripts

import (
	"encoding/json"
	"errors"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/process/shell"
)

type manifest struct {
	// Scripts may hold other things than text, which people use as comments.
	Scripts        map[string]json.RawMessage `json:"scripts"`
	PackageManager string                     `json:"packageManager"`
}

var (
	managers  = []string{"npm", "pnpm", "yarn", "bun"}
	lockFiles = [][2]string{
		{"pnpm-lock.yaml", "pnpm"}, {"yarn.lock", "yarn"}, {"bun.lock", "bun"}, {"bun.lockb", "bun"},
		{"package-lock.json", "npm"}, {"npm-shrinkwrap.json", "npm"}, {"pnpm-workspace.yaml", "pnpm"},
	}
)

func parsePackage(r *reader, content string) error {
	var m manifest
	err := json.Unmarshal([]byte(content), &m)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + strings.Count(content[:syntax.Offset], "\n")
		return fault.New(fault.Invalid, "%s, line %d, is not JSON: %v. Correct it; it can have no comments and no comma after a last entry.", r.Name, line, err)
	} else if err != nil {
		return fault.New(fault.Invalid, "%s must be an object, with an object as scripts and text as packageManager. Correct it.", r.Name)
	}
	r.Program = r.manager()
	names := slices.Sorted(maps.Keys(m.Scripts))
	for _, name := range names {
		var body string
		if json.Unmarshal(m.Scripts[name], &body) != nil || strings.HasPrefix(name, "//") || strings.HasPrefix(name, " ") {
			continue
		}
		*r.entry(name) = entry{written: name + ": " + body + "\n", commands: []string{body}, needs: append(calledBy(body, names), "pre"+name, "post"+name)}
	}
	return nil
}

// calledBy returns those of the scripts that a body may name, also by a pattern such as build:*.
func calledBy(body string, scripts []string) []string {
	var names []string
	for _, command := range shell.Parse(body).Commands {
		if program := command.Program(); slices.Contains(managers, program) || slices.Contains([]string{"run-s", "run-p", "npm-run-all", "concurrently"}, program) {
			for _, word := range command.Words[1:] {
				names = append(names, namedBy(word.Text, scripts)...)
			}
		}
	}
	return names
}

// namedBy also reads "lint -- --fix" and concurrently's "npm:lint".
func namedBy(word string, scripts []string) []string {
	pattern, _, _ := strings.Cut(word, " ")
	if manager, rest, ok := strings.Cut(pattern, ":"); ok && slices.Contains(managers, manager) {
		pattern = rest
	}
	if !strings.Contains(pattern, "*") {
		return []string{word, pattern}
	}
	return slices.DeleteFunc(slices.Clone(scripts), func(name string) bool {
		matched, _ := path.Match(pattern, name)
		return !matched
	})
}

// manager returns what the nearest folder declares or has a lock file of. In a workspace that is one further up.
func (r *reader) manager() string {
	for _, folder := range r.foldersUpwards() {
		var m manifest
		if content, err := r.text(filepath.Join(folder, "package.json")); err == nil && json.Unmarshal([]byte(content), &m) == nil {
			if name, _, _ := strings.Cut(m.PackageManager, "@"); slices.Contains(managers, name) {
				return name
			}
		}
		for _, lock := range lockFiles {
			if r.exists(filepath.Join(folder, lock[0])) {
				return lock[1]
			}
		}
	}
	return "npm"
}

// foldersUpwards ends at the top of the repository or, without one, of the project.
func (r *reader) foldersUpwards() []string {
	folders := []string{r.folder}
	for top := r.folder; !r.exists(filepath.Join(top, ".git")); folders = append(folders, top) {
		if top == filepath.Dir(top) {
			return folders[:1+max(0, slices.Index(folders, r.view.Root))]
		}
		top = filepath.Dir(top)
	}
	return folders
}
