package app

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/files/workspace"
	"tend/internal/process/proc"
	"tend/internal/process/sandbox"
	"tend/internal/process/secret"
)

func (p *Project) newRunner(files *workspace.Workspace, secrets *secret.Redactor) (*proc.Runner, error) {
	given := p.settings.Sandbox
	mode := sandbox.Mode(cmp.Or(given.Mode, string(sandbox.Auto)))
	if !slices.Contains([]sandbox.Mode{sandbox.Auto, sandbox.On, sandbox.Off}, mode) {
		return nil, fault.New(fault.Invalid, `the setting sandbox.mode is %q. Set it to "auto", "on" or "off".`, mode)
	}
	if p.options.Sandbox != "" {
		mode = sandbox.Mode(p.options.Sandbox)
	}
	var writable []string
	for _, folder := range given.Writable {
		if strings.TrimSpace(folder) == "" || strings.ContainsAny(folder, "*$") {
			return nil, fault.New(fault.Invalid, `the setting sandbox.writable has a bad entry, %q. Name a folder without wildcards or variables, such as "~/.cache/bazel".`, folder)
		}
		folder = workspace.ExpandHome(p.options.Home, folder)
		if !filepath.IsAbs(folder) {
			folder = filepath.Join(files.Root, folder)
		}
		writable = append(writable, filepath.Clean(folder))
	}
	options := proc.Options{Dir: files.Root, Env: os.Environ(), Secret: secretVariables(), Sandbox: sandbox.New(sandbox.Options{
		Mode: mode, Offline: given.Offline, Roots: files.Roots(), Writable: writable,
		Own: p.ownFolders(), Home: p.options.Home, Getenv: os.Getenv,
	})}
	options.Undecided = secrets.Undecided
	if self, err := os.Executable(); err == nil {
		options.Sweeper = []string{self, SweepCommand}
	}
	return proc.NewRunner(options), nil
}

func (p *Project) checkSandbox() Check {
	detail, whole := p.Runner.Sandbox.Describe()
	if !whole {
		return limited("sandbox", "%s", detail)
	}
	return passed("sandbox", "%s", detail)
}

// SweepCommand is the subcommand that the runner's guard starts after tend was killed. It must call [proc.Sweep].
const SweepCommand = "__sweep"
