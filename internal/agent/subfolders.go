package agent

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"tend/internal/files/workspace"
	"tend/internal/model"
	"tend/internal/process/shell"
	"tend/internal/store/session"
	"tend/internal/tool"
)

// dependencyFolders hold other people's code, whose instructions are not the user's.
var dependencyFolders = []string{"node_modules", "vendor", "site-packages", ".git"}

// subfolders remembers which of their instructions were met.
type subfolders struct {
	mu            sync.Mutex
	given, failed []string
}

// subfolderInstructions returns those of the folders that a call touched, unless the
// model has them. That goes by the history, so it holds after resuming, rewinding and compacting.
func (a *Agent) subfolderInstructions(call model.Call, result tool.Result, pending []session.Message) string {
	files := a.Executor.Workspace
	if files.Organize || !result.OK && result.Error.Code.IsRefusal() {
		return ""
	}
	met := &a.subfolders
	met.mu.Lock()
	defer met.mu.Unlock()
	r := newInstructionReader(a.Executor.Budget(), a.notify)
	for _, folder := range foldersBelow(files.Root, touchedPaths(call, result)) {
		names := existing(folder, agentsFile, claudeFiles[0])
		if len(names) == 0 {
			continue
		}
		name := names[0]
		shown := files.Name(name)
		has := func(m session.Message) bool { return strings.Contains(m.Text, "\n\n"+instructionHeading(shown)) }
		if slices.Contains(met.failed, shown) || strings.Contains(a.prefix.System, instructionHeading(shown)) || slices.ContainsFunc(a.history, has) || slices.ContainsFunc(pending, has) {
			continue
		}
		r.add(files.View(), name, shown, 0)
		if !slices.Contains(r.names, shown) {
			met.failed = append(met.failed, shown)
		}
	}
	if len(r.sections) == 0 {
		return ""
	}
	met.given = append(met.given, r.names...)
	added := "\n\n[The user's instructions for work in this folder follow.]\n\n" + strings.Join(r.sections, "\n\n")
	return a.Executor.Redact(tool.Result{OK: true, Text: added}).Text
}

// touchedPaths returns what a call named or wrote. Not all of it need be a path.
func touchedPaths(call model.Call, result tool.Result) []string {
	var arguments struct {
		Path, Cwd, Command string
		FilePath           string `json:"file_path"`
		Paths              []string
	}
	_ = json.Unmarshal([]byte(call.Arguments), &arguments) // a field of another type names no path
	paths := append(arguments.Paths, arguments.Path, arguments.FilePath, arguments.Cwd)
	if strings.Contains(arguments.Command, "/") || strings.Contains(arguments.Command, "cd ") {
		const mostWords = 64
		words := shell.Parse(arguments.Command).Words
		for _, word := range words[:min(len(words), mostWords)] {
			paths = append(paths, filepath.Join(arguments.Cwd, word.Text))
		}
	}
	if changed, ok := result.Data.(tool.ChangeData); ok {
		for _, file := range changed.Files {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

// foldersBelow returns each path and its parents below the root, the outer ones first.
func foldersBelow(root string, paths []string) []string {
	var folders []string
	for _, path := range paths {
		if !filepath.IsAbs(path) {
			path = filepath.Join(root, path)
		}
		path = filepath.Clean(path)
		if path == root || !workspace.Within(root, path) {
			continue
		}
		folder := root
		for part := range strings.SplitSeq(workspace.Name(root, path), "/") {
			if slices.Contains(dependencyFolders, part) {
				break
			}
			folder = filepath.Join(folder, part)
			folders = append(folders, folder)
		}
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

// InstructionFiles names the files that the model gets, and says what is wrong with others. It is safe during a turn.
func (a *Agent) InstructionFiles(notify func(format string, args ...any)) []string {
	const limit = 1 << 20 // a turn reports what its own budget cuts
	r := newInstructionReader(limit, notify)
	a.readStartingInstructions(r)
	files := a.Executor.Workspace
	for _, name := range existing(files.Root, claudeFiles...) {
		if !slices.Contains(r.seen, workspace.Physical(name)) && !onlyImportsAgents(files.View(), name) {
			notify("%[1]s: %[2]s is read in its place. To have both, put the line @%[1]s into %[2]s.", files.Name(name), agentsFile)
		}
	}
	a.subfolders.mu.Lock()
	defer a.subfolders.mu.Unlock()
	return slices.Concat(r.names, slices.Compact(slices.Sorted(slices.Values(a.subfolders.given))))
}

// onlyImportsAgents reports whether a file is there just to give Claude Code the agentsFile.
func onlyImportsAgents(view *workspace.View, name string) bool {
	const longest = 64
	content, _ := readText(view, name, name, longest, func(string, ...any) {}) // an unreadable file is no such import
	return strings.TrimSpace(content) == "@"+agentsFile
}
