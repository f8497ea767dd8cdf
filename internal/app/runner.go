package cli

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tend/internal/base/fault"
	"tend/internal/files/workspace"
	"tend/internal/process/proc"
	"tend/internal/process/sandbox"
	"tend/internal/process/secret"
	"tend/internal/ui/headless"
)

func (p *project) newRunner(files *workspace.Workspace, secrets *secret.Redactor) (*proc.Runner, error) {
	given := p.settings.Sandbox
	mode := sandbox.Mode(cmp.Or(given.Mode, string(sandbox.Auto)))
	if !slices.Contains([]sandbox.Mode{sandbox.Auto, sandbox.On, sandbox.Off}, mode) {
		return nil, fault.New(fault.Invalid, `the setting sandbox.mode is %q. Set it to "auto", "on" or "off".`, mode)
	}
	if p.in.set.Changed("sandbox") {
		mode = sandbox.Mode(p.in.sandbox)
	}
	var writable []string
	for _, folder := range given.Writable {
		if strings.TrimSpace(folder) == "" || strings.ContainsAny(folder, "*$") {
			return nil, fault.New(fault.Invalid, `the setting sandbox.writable has a bad entry, %q. Name a folder without wildcards or variables, such as "~/.cache/bazel".`, folder)
		}
		folder = workspace.ExpandHome(p.in.home, folder)
		if !filepath.IsAbs(folder) {
			folder = filepath.Join(files.Root, folder)
		}
		writable = append(writable, filepath.Clean(folder))
	}
	options := proc.Options{Dir: files.Root, Env: os.Environ(), Secret: secretVariables(), Sandbox: sandbox.New(sandbox.Options{
		Mode: mode, Offline: given.Offline, Roots: files.Roots(), Writable: writable,
		Own: p.ownFolders(), Home: p.in.home, Getenv: os.Getenv,
	})}
	options.Undecided = secrets.Undecided
	if self, err := os.Executable(); err == nil {
		options.Sweeper = []string{self, sweepName}
	}
	return proc.NewRunner(options), nil
}

func (p *project) checkSandbox() headless.Check {
	detail, whole := p.Runner.Sandbox.Describe()
	if !whole {
		return headless.Limited("sandbox", "%s", detail)
	}
	return headless.Passed("sandbox", "%s", detail)
}

const sweepName = "__sweep"

// sweepCommand is what the runner's guard starts after tend was killed.
func sweepCommand() *cobra.Command {
	return &cobra.Command{Use: sweepName, Hidden: true, Run: func(_ *cobra.Command, groups []string) { proc.Sweep(groups) }}
}
