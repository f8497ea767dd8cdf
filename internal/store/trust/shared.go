package trust

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"tend/internal/config"
	"tend/internal/files/workspace"
)

// The parts of other agents' set-ups that need trust. The files start programs, and the folders hold text for the model.
var (
	sharedFiles   = []string{config.SharedServersFile, config.ClaudeSettingsFile, config.ClaudeLocalSettings}
	sharedFolders = []string{config.ClaudeCommands, config.ClaudeSkills, config.AgentsSkills}
	// generated folders appear in a skill when its scripts are installed or run.
	generated = []string{"__pycache__", "node_modules", ".venv", ".git"}
)

// ReadShared takes in what a project shares with other agents. A part that cannot be read is left out, as one of its Problems.
func ReadShared(root, home string) *Content {
	if root == home { // there, the folders are the user's own
		return readShared(root, home, []string{config.SharedServersFile})
	}
	return readShared(root, home, slices.Concat(sharedFiles, sharedFolders))
}

func readShared(root, home string, parts []string) *Content {
	c := newContent(root, root, home)
	c.parts = parts
	if _, err := os.Lstat(c.Path(config.ClaudeLocalSettings)); err != nil {
		c.main = workspace.InMainCheckout(root)
	}
	for _, name := range parts {
		info, err := os.Stat(c.Path(name))
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
			continue
		}
		part := newContent(root, root, home)
		part.parts = []string{name}
		part.main = c.main
		if err == nil {
			err = part.readEntry(name, info, 0)
		}
		if err != nil {
			c.Problems = append(c.Problems, err)
			continue
		}
		maps.Copy(c.digests, part.digests)
		maps.Copy(c.kept, part.kept)
	}
	c.readScripts()
	return c
}

func (c *Content) isShared() bool { return c.parts != nil }

// Servers returns the content as a source of MCP servers.
func (c *Content) Servers() config.Source {
	if c.isShared() {
		return config.SharedServers{Source: c}
	}
	return c
}

// Protected returns the paths that would need trust, there or not, and the scripts.
func (c *Content) Protected() []string {
	var paths []string
	for _, name := range slices.Concat(c.parts, slices.Collect(maps.Keys(c.scripts))) {
		paths = append(paths, filepath.Join(c.root, filepath.FromSlash(name)))
	}
	return paths
}

// Tops names the files and folders of the root that hold the content.
func (c *Content) Tops() []string {
	names := c.Names()
	for i, name := range names {
		if top, _, nested := strings.Cut(name, "/"); nested {
			names[i] = top + "/"
		}
	}
	return slices.Compact(names)
}
