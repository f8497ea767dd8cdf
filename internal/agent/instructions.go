package agent

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"tend/internal/base/text"
	"tend/internal/files/workspace"
)

const maxImportDepth = 5

const agentsFile = "AGENTS.md"

// claudeFiles all count, in a folder that has no agentsFile.
var claudeFiles = []string{"CLAUDE.md", filepath.Join(".claude", "CLAUDE.md")}

// instructionReader gathers files of instructions with their imports, each once.
type instructionReader struct {
	// limit bounds each file, and room is what is left for all imports.
	limit, room int
	notify      func(format string, args ...any)

	seen            []string
	names, sections []string
}

func newInstructionReader(limit int, notify func(string, ...any)) *instructionReader {
	return &instructionReader{limit: limit, room: 2 * limit, notify: notify}
}

func (a *Agent) instructions() []string {
	r := newInstructionReader(a.Executor.Budget(), a.notify)
	a.readStartingInstructions(r)
	return r.sections
}

// readStartingInstructions reads the user's own, then each folder's from the repository's top down to the project root.
func (a *Agent) readStartingInstructions(r *instructionReader) {
	if candidates := existing("", a.OwnInstructions...); len(candidates) > 0 {
		own := candidates[0]
		physical := workspace.Physical(own)
		view, err := a.Skills.view(filepath.Dir(physical))
		if err != nil {
			r.notify("%s was left out: %v", own, err)
		} else {
			r.add(view, physical, own, 0)
		}
	}
	files := a.Executor.Workspace
	folders := foldersFromTop(files.Root)
	for _, folder := range folders {
		names := existing(folder, agentsFile)
		if len(names) == 0 {
			names = existing(folder, claudeFiles...)
		}
		for _, name := range names {
			r.add(files.View(folders[0]), name, files.Name(name), 0)
		}
	}
}

// existing returns the paths of those names that the folder has.
func existing(folder string, names ...string) []string {
	var paths []string
	for _, name := range names {
		path := filepath.Join(folder, name)
		if _, err := os.Lstat(path); err == nil {
			paths = append(paths, path)
		}
	}
	return paths
}

func (r *instructionReader) add(view *workspace.View, name, shown string, depth int) {
	physical := workspace.Physical(name)
	if slices.Contains(r.seen, physical) {
		return
	}
	r.seen = append(r.seen, physical)
	content, err := readText(view, name, shown, r.limit, r.notify)
	if err != nil {
		r.notify("%s was left out: %v", shown, err)
		return
	}
	if len(content) > r.limit {
		content = text.Head(content, r.limit) + "\n[cut; read the file for the rest]"
		r.notify("Only the first %s of %s are given to the model.", text.Size(int64(r.limit)), shown)
	}
	if depth > 0 {
		r.room -= len(content)
	}
	r.names = append(r.names, shown)
	r.sections = append(r.sections, instructionHeading(shown)+content)
	if view.InRoots(name) { // only a file above the roots may import from there
		view = view.Fresh().View()
	}
	for _, found := range findImports(content) {
		r.addImport(view, filepath.Dir(name), shown, found, depth+1)
	}
}

func instructionHeading(name string) string { return fmt.Sprintf("Instructions from %s:\n", name) }

func (r *instructionReader) addImport(view *workspace.View, folder, importer string, found imported, depth int) {
	name := workspace.ExpandHome(view.Home(), found.path)
	if !filepath.IsAbs(name) {
		name = filepath.Join(folder, name)
	}
	info, err := os.Stat(name)
	var why string
	switch {
	case err != nil && strings.HasSuffix(name, ".md"):
		why = "there is no such file"
	case err != nil || info.IsDir():
		return // a person's or a package's name
	case view.Check(workspace.Physical(name), workspace.Read) != nil:
		why = "it is private, or outside the folders that tend may read"
	case depth > maxImportDepth || r.room <= 0:
		why = "the imports are too deep or too long"
	default:
		r.add(view, name, view.Name(name), depth)
		return
	}
	r.notify("%s, line %d: @%s was left out, as %s.", importer, found.line, found.path, why)
}

// imported is an @path in a file of instructions.
type imported struct {
	path string
	line int
}

// importPattern matches code too, so that nothing inside it is taken for an import.
var importPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("(?s:```.*?```|~~~.*?~~~|<!--.*?-->)|`[^`\n]*`|(?:^|[\\s(*])@((?:\\\\ |[^\\s`])+)")
})

func findImports(content string) []imported {
	if !strings.Contains(content, "@") {
		return nil
	}
	var found []imported
	for _, at := range importPattern().FindAllStringSubmatchIndex(content, -1) {
		if at[2] >= 0 {
			path, _, _ := strings.Cut(content[at[2]:at[3]], "#")
			path = strings.ReplaceAll(strings.TrimRight(path, ".,;:!?)*"), `\ `, " ")
			found = append(found, imported{path, 1 + strings.Count(content[:at[2]], "\n")})
		}
	}
	return found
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

// readText passes the path rules, as the file may be a link to anything.
// It returns more than limit bytes if the file is longer.
func readText(view *workspace.View, name, shownName string, limit int, notify func(string, ...any)) (string, error) {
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
		notify("%s is not UTF-8, so the model gets \uFFFD in place of some characters. Save it as UTF-8.", shownName)
		content = text.Valid(used) + content[len(used):]
	}
	return content, err
}
