package sandbox

import (
	"cmp"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"tend/internal/files/workspace"
)

// places are where a confined command may write.
type places struct {
	writable []string
	// sharedTemp is the temporary folder, if it holds one of tend's own and so is not writable.
	sharedTemp string
}

func findPlaces(o Options) places {
	p := places{writable: slices.Clone(o.Roots)}
	own := physical(o.Own)
	temporary := workspace.Physical(cmp.Or(o.Getenv("TMPDIR"), "/tmp"))
	if holdsAny(temporary, own) {
		p.sharedTemp = temporary
	} else {
		p.writable = append(p.writable, temporary)
	}
	named := o.Writable
	if tree, common := workspace.GitFolders(o.Roots[0]); tree != "" {
		named = slices.Concat([]string{common, tree}, named)
	}
	for _, folder := range physical(named) {
		p.add(folder, own)
	}
	// Many programs use /tmp whatever TMPDIR says.
	if shared := workspace.Physical("/tmp"); !holdsAny(shared, append(own, workspace.Physical(o.Home))) {
		p.add(shared, own)
	}
	for _, c := range caches(o.Home, o.Getenv) {
		if path := workspace.Physical(c.path); filepath.IsAbs(c.path) && !workspace.WithinAny(p.writable, path) && !workspace.WithinAny(own, path) && c.ensure() {
			p.add(path, own)
		}
	}
	return p
}

// add makes a path writable. Rights cannot be taken back further down, so of a
// folder that holds one of tend's own, only the other entries are added.
func (p *places) add(path string, own []string) {
	if workspace.WithinAny(own, path) || workspace.WithinAny(p.writable, path) {
		return
	}
	if !holdsAny(path, own) {
		p.writable = append(p.writable, path)
		return
	}
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		if entry.Type()&fs.ModeSymlink == 0 {
			p.add(filepath.Join(path, entry.Name()), own)
		}
	}
}

// cache is where a program keeps what it can fetch or build again.
type cache struct {
	program, path string
	isFile        bool
}

// ensure reports whether the cache is there. A confined program could not make
// it, so it is made now if the program is installed.
func (c cache) ensure() bool {
	if _, err := os.Stat(c.path); err == nil {
		return true
	}
	if _, err := exec.LookPath(c.program); err != nil {
		return false
	}
	if !c.isFile {
		return os.MkdirAll(c.path, 0o755) == nil
	}
	file, err := os.OpenFile(c.path, os.O_CREATE|os.O_WRONLY, 0o644)
	return err == nil && file.Close() == nil
}

// caches names no folder that holds settings or installed programs, such as
// ~/.cargo/bin: what is written there would later run unconfined.
func caches(home string, getenv func(string) string) []cache {
	in := filepath.Join
	xdg := cmp.Or(getenv("XDG_CACHE_HOME"), in(home, ".cache"))
	system, data := xdg, cmp.Or(getenv("XDG_DATA_HOME"), in(home, ".local", "share"))
	if runtime.GOOS == "darwin" {
		system, data = in(home, "Library", "Caches"), in(home, "Library")
	}
	goPath, _, _ := strings.Cut(cmp.Or(getenv("GOPATH"), in(home, "go")), string(filepath.ListSeparator))
	cargo, gradle := cmp.Or(getenv("CARGO_HOME"), in(home, ".cargo")), cmp.Or(getenv("GRADLE_USER_HOME"), in(home, ".gradle"))
	list := []cache{{"cargo", in(cargo, "registry"), false}, {"cargo", in(cargo, "git"), false}}
	for _, lock := range []string{".package-cache", ".package-cache-mutate", ".global-cache"} {
		list = append(list, cache{"cargo", in(cargo, lock), true})
	}
	for _, row := range [][3]string{
		{"go", "GOCACHE", in(system, "go-build")},
		{"go", "GOMODCACHE", in(goPath, "pkg", "mod")},
		{"go", "", in(goPath, "pkg", "sumdb")},
		{"gopls", "GOPLSCACHE", in(system, "gopls")},
		{"golangci-lint", "GOLANGCI_LINT_CACHE", in(system, "golangci-lint")},
		{"staticcheck", "STATICCHECK_CACHE", in(system, "staticcheck")},
		{"npm", "npm_config_cache", cmp.Or(getenv("NPM_CONFIG_CACHE"), in(home, ".npm"))},
		{"npm", "", in(system, "node-gyp")},
		{"corepack", "COREPACK_HOME", in(xdg, "node", "corepack")},
		{"pnpm", "", in(data, "pnpm", "store")},
		{"pnpm", "", in(system, "pnpm")},
		{"yarn", "YARN_CACHE_FOLDER", in(system, "yarn")},
		{"yarn", "", in(home, ".yarn", "berry")},
		{"bun", "BUN_INSTALL_CACHE_DIR", in(home, ".bun", "install", "cache")},
		{"deno", "DENO_DIR", in(system, "deno")},
		{"pip", "PIP_CACHE_DIR", in(system, "pip")},
		{"uv", "UV_CACHE_DIR", in(xdg, "uv")},
		{"poetry", "POETRY_CACHE_DIR", in(system, "pypoetry")},
		{"pre-commit", "PRE_COMMIT_HOME", in(xdg, "pre-commit")},
		{"cargo", "CARGO_TARGET_DIR", ""},
		{"ccache", "CCACHE_DIR", in(system, "ccache")},
		{"sccache", "SCCACHE_DIR", in(system, "sccache")},
		{"zig", "ZIG_GLOBAL_CACHE_DIR", in(xdg, "zig")},
		{"mvn", "", in(home, ".m2", "repository")},
		{"gradle", "", in(gradle, "caches")},
		{"gradle", "", in(gradle, "daemon")},
		{"gradle", "", in(gradle, "native")},
		{"gradle", "", in(gradle, "wrapper")},
		{"gradle", "", in(gradle, ".tmp")},
		{"dotnet", "NUGET_PACKAGES", in(home, ".nuget", "packages")},
		{"composer", "COMPOSER_CACHE_DIR", in(system, "composer")},
	} {
		program := row[0]
		variable := row[1]
		usual := row[2]
		list = append(list, cache{program: program, path: cmp.Or(getenv(variable), usual)})
	}
	return list
}

// Caches returns where programs keep what they can fetch or build again.
func Caches(home string, getenv func(string) string) []string {
	var paths []string
	for _, c := range caches(home, getenv) {
		if filepath.IsAbs(c.path) {
			paths = append(paths, c.path)
		}
	}
	return paths
}
