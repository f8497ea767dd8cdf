package workspace

import (
	"io"
	"os"
	"path/filepath"
	"strings"

	"tend/internal/base/volume"
)

// GitFolders returns where git keeps the repository that holds a folder: the work
// tree's own part, and the part that all work trees share. They lie outside the
// folder for a subfolder, a linked work tree and a submodule, and are "" without a repository.
func GitFolders(folder string) (own, common string) {
	for {
		dotGit := filepath.Join(folder, ".git")
		if isGitFolder(dotGit) {
			return dotGit, dotGit
		}
		if own := pointedTo(dotGit, "gitdir: "); isGitFolder(own) {
			if common := pointedTo(filepath.Join(own, "commondir"), ""); isGitFolder(common) {
				return own, common
			}
			return own, own
		}
		if folder == filepath.Dir(folder) {
			return "", ""
		}
		folder = filepath.Dir(folder)
	}
}

// InMainCheckout returns, for a folder in a linked work tree, the same folder in the main checkout, and otherwise "".
// The repository must name the work tree too, as any folder can bring a .git file.
func InMainCheckout(folder string) string {
	own, common := GitFolders(folder)
	if own == common || filepath.Base(common) != ".git" || Physical(filepath.Dir(own)) != Physical(filepath.Join(common, "worktrees")) {
		return ""
	}
	dotGit := pointedTo(filepath.Join(own, "gitdir"), "")
	top := Physical(filepath.Dir(dotGit))
	inner, err := filepath.Rel(top, folder)
	if dotGit == "" || err != nil || !Within(top, folder) {
		return ""
	}
	return filepath.Join(Physical(filepath.Dir(common)), inner)
}

func isGitFolder(path string) bool {
	info, err := os.Stat(filepath.Join(path, "HEAD"))
	return path != "" && err == nil && info.Mode().IsRegular()
}

// pointedTo returns the path that one of git's small files holds, or "".
func pointedTo(file, label string) string {
	opened, err := volume.Open(file)
	if err != nil {
		return ""
	}
	defer opened.Close()
	content, _ := io.ReadAll(io.LimitReader(opened, maxPathLength))
	target, ok := strings.CutPrefix(strings.TrimSpace(string(content)), label)
	if !ok || target == "" {
		return ""
	} else if filepath.IsAbs(target) {
		return target
	}
	return filepath.Join(filepath.Dir(file), target)
}
