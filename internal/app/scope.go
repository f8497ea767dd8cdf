package app

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"tend/internal/config"
	"tend/internal/files/workspace"
	"tend/internal/journal"
	"tend/internal/process/sandbox"
	"tend/internal/process/watch"
)

// newWatcher returns nil if the settings ask for scans.
func newWatcher(settings config.Undo, owns func(pid int) bool) *watch.Watcher {
	if !settings.Watch {
		return nil
	}
	return &watch.Watcher{Owns: owns, Agents: []string{workspace.Physical(os.Getenv("SSH_AUTH_SOCK"))}}
}

// undoScope says which paths undo covers of commands.
func undoScope(files *workspace.Workspace, settings config.Undo) journal.Scope {
	home := files.Home()
	scope := journal.Scope{Roots: files.Roots(), Home: home}
	for _, folder := range []string{cmp.Or(os.Getenv("TMPDIR"), "/tmp"), "/tmp", "/var/tmp"} {
		scope.Temporary = append(scope.Temporary, workspace.Physical(folder))
	}
	// The go command counts each of its runs there.
	telemetry := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "go", "telemetry")
	for _, folder := range append(sandbox.Caches(home, os.Getenv), telemetry) {
		scope.Caches = append(scope.Caches, workspace.Physical(folder))
	}
	for _, pattern := range settings.Skip {
		pattern = workspace.ExpandHome(home, pattern)
		switch {
		case strings.TrimSpace(pattern) == "":
			continue
		case filepath.IsAbs(pattern):
		case strings.Contains(strings.TrimSuffix(pattern, "/"), "/"):
			pattern = filepath.Join(files.Root, pattern)
		default:
			scope.Skip = append(scope.Skip, filepath.Join(files.Root, pattern))
			pattern = filepath.Join(files.Root, "**", pattern)
		}
		scope.Skip = append(scope.Skip, filepath.Clean(pattern))
	}
	return scope
}
