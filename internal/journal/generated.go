package journal

import (
	"path/filepath"
	"slices"
	"strings"
)

// These names count only where ignore rules cover them.
var (
	// caches are filled again by the programs that use them.
	caches = []string{
		"node_modules", ".venv", "venv", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".tox", ".nox", ".cache",
		".gradle", ".next", ".nuxt", ".turbo", ".parcel-cache", ".svelte-kit", ".terraform", ".dart_tool", ".zig-cache", "target",
	}
	buildOutput = []string{"build", "_build", "dist", "out", "bin", "obj", "coverage", "htmlcov"}
)

func isCache(name string) bool { return slices.Contains(caches, name) }

// isOnlyCache is false for the caches that hold what was installed or built on purpose.
func isOnlyCache(name string) bool {
	return isCache(name) && !slices.Contains([]string{"node_modules", ".venv", "venv", "target"}, name)
}

// isGenerated reports whether a path below an ignored one is build output, a cache or a log.
func isGenerated(ignored, path string) bool {
	names := strings.Split(filepath.Base(ignored)+path[len(ignored):], string(filepath.Separator))
	return slices.Contains([]string{".log", ".o", ".pyc", ".class"}, filepath.Ext(path)) ||
		slices.ContainsFunc(names, func(name string) bool { return isCache(name) || slices.Contains(buildOutput, name) })
}
