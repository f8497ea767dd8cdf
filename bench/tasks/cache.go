package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

const piPackage = "@earendil-works/pi-coding-agent"

// cache is the folder of releases and tools.
type cache string

// fetchScripts unpack release $2 of package $1 in the current folder.
var fetchScripts = map[string]string{
	"go": `go mod download "$1@$2"
		cp -R "$(go list -m -f '{{.Dir}}' "$1@$2")/." .
		chmod -R u+w .`,
	"pypi": `python3 -m pip download -q --no-deps --no-binary "$1" "$1==$2"
		tar xzf ./*.tar.gz --strip-components 1
		rm ./*.tar.gz`,
	"npm": `tar xzf "$(npm pack --silent "$1@$2")" --strip-components 1
		rm ./*.tgz`,
}

// shell runs a script that stops at its first failure. A nil env is the caller's.
func shell(ctx context.Context, folder string, env []string, script string, args ...string) (string, error) {
	command := exec.CommandContext(ctx, "sh", append([]string{"-ec", script, "sh"}, args...)...)
	command.Dir = folder
	command.Env = env
	out, err := command.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%w\n%s", err, out[max(0, len(out)-2000):])
	}
	return strings.TrimSpace(string(out)), nil
}

// fill returns a folder of the cache, which the script fills the first time.
func (c cache) fill(ctx context.Context, name, script string, args ...string) (string, error) {
	folder := filepath.Join(string(c), name)
	if err := os.MkdirAll(filepath.Dir(folder), 0o755); err != nil {
		return "", err
	}
	lock := flock.New(folder + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer func() { _ = lock.Unlock() }()
	if _, err := os.Stat(folder + ".done"); err == nil {
		return folder, nil
	}
	if err := os.RemoveAll(folder); err != nil {
		return "", err
	}
	if err := os.Mkdir(folder, 0o755); err != nil {
		return "", err
	}
	if _, err := shell(ctx, folder, nil, script, args...); err != nil {
		return "", fmt.Errorf("fetching %s: %w", name, err)
	}
	return folder, os.WriteFile(folder+".done", nil, 0o644)
}

func releaseName(t task, version string) string {
	return strings.ReplaceAll(t.Registry+"-"+t.Package+"-"+version, "/", "-")
}

func (c cache) release(ctx context.Context, t task, version string) (string, error) {
	return c.fill(ctx, "packages/"+releaseName(t, version), fetchScripts[t.Registry], t.Package, version)
}

// toolchain installs what the package's tests need, and returns the variables that find it.
func (c cache) toolchain(ctx context.Context, t task, project string) ([]string, error) {
	switch t.Registry {
	case "go":
		// The user's own module cache would show the agent the later release.
		modules, err := c.fill(ctx, "modules/"+releaseName(t, t.Version), `GOMODCACHE=$PWD go -C "$1" mod download -modcacherw`, project)
		if err != nil {
			return nil, err
		}
		builds, err := shell(ctx, project, nil, "go env GOCACHE")
		return []string{"GOMODCACHE=" + modules, "GOCACHE=" + builds, "GOPROXY=off", "GOFLAGS=-buildvcs=false -trimpath", "CGO_ENABLED=0"}, err
	case "pypi":
		python, err := c.fill(ctx, "python", "python3 -m venv . && bin/pip -q install pytest==8.3.5 pretend==1.0.9")
		return []string{"PATH=" + filepath.Join(python, "bin") + ":" + os.Getenv("PATH"), "PYTHONPATH=" + filepath.Join(project, "src")}, err
	case "npm":
		tape, err := c.fill(ctx, "tape", "npm install --prefix . --ignore-scripts tape@4.17.0")
		modules := filepath.Join(tape, "node_modules")
		return []string{"PATH=" + filepath.Join(modules, ".bin") + ":" + os.Getenv("PATH"), "NODE_PATH=" + modules}, err
	}
	return nil, nil
}

// pi returns the command that starts pi. Its Node is not the one that tasks use.
func (c cache) pi(ctx context.Context) ([]string, error) {
	node, err := c.fill(ctx, "node", `if node -e 'process.exit(parseInt(process.versions.node) > 22 ? 0 : 1)'
		then mkdir bin; ln -s "$(node -p process.execPath)" bin/node
		else prefix=$PWD; cd ..; rmdir "$prefix"; micromamba create -qy -p "$prefix" -c conda-forge nodejs=22
		fi`)
	if err != nil {
		return nil, err
	}
	pi, err := c.fill(ctx, "pi", `npm install --prefix . --ignore-scripts "$1"`, piPackage+"@1.11.0")
	return []string{filepath.Join(node, "bin", "node"), filepath.Join(pi, "node_modules", piPackage, "dist", "cli.js")}, err
}
