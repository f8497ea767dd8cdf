package agent

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"tend/internal/text"
	"tend/internal/workspace"
)

const instructionsFile = "AGENTS.md"

// instructions returns each AGENTS.md from the repository's top down to the project root.
func (a *Agent) instructions() []string {
	folders := foldersFromTop(a.Executor.Workspace.Root)
	view := a.Executor.Workspace.View(folders[0])
	var sections []string
	for _, folder := range folders {
		name := filepath.Join(folder, instructionsFile)
		if _, err := os.Lstat(name); err != nil {
			continue
		}
		content, err := readInstructions(view, name, a.Executor.Budget())
		if err != nil {
			a.notify("%s was left out: %v", view.Name(name), err)
			continue
		}
		if len(content) > a.Executor.Budget() {
			content = text.Head(content, a.Executor.Budget()) + "\n[cut; read the file for the rest]"
			a.notify("Only the first %s of %s are given to the model.", text.Size(int64(a.Executor.Budget())), view.Name(name))
		}
		sections = append(sections, fmt.Sprintf("Instructions from %s:\n%s", view.Name(name), content))
	}
	return sections
}

// foldersFromTop returns root alone if it is in no repository.
func foldersFromTop(root string) []string {
	var folders []string
	for folder := root; ; folder = filepath.Dir(folder) {
		folders = append(folders, folder)
		if _, err := os.Lstat(filepath.Join(folder, ".git")); err == nil {
			slices.Reverse(folders)
			return folders
		}
		if folder == filepath.Dir(folder) {
			return []string{root}
		}
	}
}

// readInstructions passes the path rules, as the file may be a link to anything.
func readInstructions(view *workspace.View, name string, limit int) (string, error) {
	path, err := view.Resolve(name, workspace.Read)
	if err != nil {
		return "", err
	}
	file, err := path.Open()
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())), int64(limit)+1))
	return string(content), err
}
