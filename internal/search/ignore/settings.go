package ignore

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tend/internal/files/workspace"
)

// settings are the parts of git's configuration that bear on ignoring.
type settings struct {
	excludesFile string
	ignoreCase   bool
}

// commonGitDir returns the folder with the configuration and info/exclude of
// the repository at top, or "". In a submodule or a linked worktree, .git is a
// file that points elsewhere.
func commonGitDir(top string) string {
	dir := filepath.Join(top, ".git")
	if _, err := os.Stat(dir); err != nil {
		return ""
	}
	if target, ok := strings.CutPrefix(readText(dir, os.Stat), "gitdir:"); ok {
		dir = resolve(top, strings.TrimSpace(target))
	}
	return resolve(dir, strings.TrimSpace(readText(filepath.Join(dir, "commondir"), os.Stat)))
}

// readSettings reads the system's, the user's and the repository's files; later ones win.
func readSettings(top, gitDir string) settings {
	userDir := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), resolve(top, "~/.config")), "git")
	var files []string
	if !isTrue(os.Getenv("GIT_CONFIG_NOSYSTEM")) {
		files = append(files, cmp.Or(os.Getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"))
	}
	if global, set := os.LookupEnv("GIT_CONFIG_GLOBAL"); set {
		files = append(files, global)
	} else {
		files = append(files, filepath.Join(userDir, "config"), resolve(top, "~/.gitconfig"))
	}
	if gitDir != "" {
		files = append(files, filepath.Join(gitDir, "config"))
	}
	s := settings{excludesFile: filepath.Join(userDir, "ignore")}
	for _, file := range files {
		s.read(file, map[string]bool{})
	}
	s.excludesFile = resolve(top, s.excludesFile)
	return s
}

// read follows [include], but not [includeIf].
func (s *settings) read(file string, seen map[string]bool) {
	const maxFiles = 32
	if seen[file] || len(seen) == maxFiles {
		return
	}
	seen[file] = true
	section := ""
	for line := range strings.Lines(readText(file, os.Stat)) {
		if header, ok := strings.CutPrefix(strings.TrimSpace(line), "["); ok {
			section, line, _ = strings.Cut(header, "]")
		}
		key, value, hasValue := strings.Cut(line, "=")
		switch strings.ToLower(section + "." + strings.TrimSpace(key)) {
		case "core.excludesfile":
			s.excludesFile = unquote(value)
		case "core.ignorecase":
			s.ignoreCase = !hasValue || isTrue(unquote(value))
		case "include.path":
			s.read(resolve(filepath.Dir(file), unquote(value)), seen)
		}
	}
}

// unquote removes quotes, backslashes and a comment from a value.
func unquote(value string) string {
	var plain []byte
	quoted := false
	for i := 0; i < len(value) && (quoted || value[i] != '#' && value[i] != ';'); i++ {
		switch {
		case value[i] == '"':
			quoted = !quoted
		case value[i] == '\\' && i+1 < len(value):
			i++
			fallthrough
		default:
			plain = append(plain, value[i])
		}
	}
	return strings.TrimSpace(string(plain))
}

func isTrue(value string) bool {
	return slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(value))
}

func resolve(dir, path string) string {
	home, _ := os.UserHomeDir() // with no home, ~ is a name like any other
	path = workspace.ExpandHome(home, path)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
