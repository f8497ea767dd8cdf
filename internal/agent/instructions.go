package agent

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"tend/internal/base/text"
	"tend/internal/files/workspace"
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
		content, err := a.readInstructions(view, name, view.Name(name), a.Executor.Budget())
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
// It returns more than limit bytes if the file is longer.
func (a *Agent) readInstructions(view *workspace.View, name, shownName string, limit int) (string, error) {
	path, err := view.Resolve(name, workspace.Read)
	if err != nil {
		return "", err
	}
	file, err := path.Open()
	if err != nil {
		return "", err
	}
	defer file.Close()
	stored := bufio.NewReaderSize(file, text.SniffSize)
	head, _ := stored.Peek(text.SniffSize) // a short file gives what it has, and reading on reports a failure
	form, _ := text.Detect(head, "")       // only an encoding's name can be wrong
	if form.IsBinary(head) {
		return "", errors.New("it is binary, or UTF-16 without a byte-order mark. Save it as UTF-8")
	}
	_, _ = stored.Discard(len(form.Mark)) // the mark is in the buffer
	data, err := io.ReadAll(io.LimitReader(form.Reader(stored), int64(limit+utf8.UTFMax)))
	content := string(data)
	if used := text.Head(content, limit); !utf8.ValidString(used) {
		a.notify("%s is not UTF-8, so the model gets \uFFFD in place of some characters. Save it as UTF-8.", shownName)
		content = text.Valid(used) + content[len(used):]
	}
	return content, err
}
