package dap

import (
	"cmp"
	"context"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tend/internal/base/fault"
	"tend/internal/config"
	"tend/internal/process/proc"
)

const (
	installDelve   = "Install it with `go install github.com/go-delve/delve/cmd/dlv@latest`."
	installDebugpy = "Install it with `pip install debugpy`."
)

// table is a launch request's free-form arguments.
type table = map[string]any

// Program is what to debug.
type Program struct {
	// Path is a resolved file or folder. Module is a Python module in its place.
	Path, Module string
	Args         []string
	Env          map[string]string
	// Dir is where it runs; empty for the adapter's choice.
	Dir string
}

// Adapter is a debugger that tend can start.
type Adapter struct {
	Name string
	config.DebugAdapter
	// Dir and Env are for the adapter's own process.
	Dir string
	Env []string

	install string
	// find returns the command of a built-in adapter, or nil.
	find func(ctx context.Context, programs proc.Guard, root string) []string
	// tailor adds what this adapter needs to a launch request. scratch is a folder for what it builds.
	tailor func(request table, program Program, root, scratch string)
	// prelude holds requests that follow the launch, and may fail.
	prelude map[string]table
	// listens is set for an adapter that prints an address in place of using its pipes.
	listens bool
}

func builtIn() []Adapter {
	return []Adapter{{
		Name: "delve", DebugAdapter: config.DebugAdapter{Extensions: []string{".go"}},
		install: "dlv is not on PATH. " + installDelve, find: findDelve, tailor: tailorDelve, listens: true,
	}, {
		Name: "debugpy", DebugAdapter: config.DebugAdapter{Extensions: []string{".py"}}, Env: []string{"PYTHONDONTWRITEBYTECODE=1"},
		install: "Python has no debugpy. " + installDebugpy, find: findDebugpy, tailor: tailorDebugpy,
		// A condition that fails would otherwise count as false, in silence.
		prelude: map[string]table{"setDebuggerProperty": {"skipSuspendOnBreakpointException": []string{}, "skipPrintBreakpointException": []string{}}},
	}}
}

// catalogue returns the configured adapters and then the built-in ones. A
// setting with a built-in's name replaces the fields that it gives.
func catalogue(configured map[string]config.DebugAdapter) []Adapter {
	known := builtIn()
	var own []Adapter
	for _, name := range slices.Sorted(maps.Keys(configured)) {
		given, adapter := configured[name], Adapter{Name: name, install: "debug.adapters." + name + " has no command. Give it one in the settings."}
		if i := slices.IndexFunc(known, func(a Adapter) bool { return a.Name == name }); i >= 0 {
			adapter, known = known[i], slices.Concat(known[:i], known[i+1:])
		}
		if given.Extensions == nil {
			given.Extensions = adapter.Extensions
		}
		adapter.DebugAdapter = given
		own = append(own, adapter)
	}
	return append(own, known...)
}

func (a Adapter) handles(program Program) bool {
	if program.Module != "" {
		return a.Name == "debugpy"
	}
	names := []string{program.Path}
	if entries, err := os.ReadDir(program.Path); err == nil {
		names = nil
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
	}
	return slices.ContainsFunc(names, func(name string) bool {
		return slices.ContainsFunc(a.Extensions, func(known string) bool {
			return strings.EqualFold(strings.TrimLeft(known, "*."), strings.TrimPrefix(filepath.Ext(name), "."))
		})
	})
}

// resolved returns the adapter with a command that is installed.
func (a Adapter) resolved(ctx context.Context, programs proc.Guard, root string) (Adapter, error) {
	if len(a.Command) == 0 && a.find != nil {
		a.Command = a.find(ctx, programs, root)
	}
	if len(a.Command) == 0 {
		return a, fault.New(fault.Unavailable, "%s", a.install)
	}
	program, err := exec.LookPath(a.Command[0])
	if err != nil {
		return a, fault.New(fault.Unavailable, "%s is not on PATH. Install it, or correct debug.adapters.%s.command in the settings.", a.Command[0], a.Name)
	}
	if slices.Contains(a.Command, "debugpy.adapter") && filepath.IsAbs(program) {
		a.Dir = filepath.Dir(program) // in the project, a file such as queue.py would replace Python's own
	}
	return a, nil
}

// request returns the arguments of the launch request.
func (a Adapter) request(program Program, root, scratch string) table {
	request := table{"request": "launch", "type": a.Name, "cwd": cmp.Or(program.Dir, root), "args": append([]string{}, program.Args...)}
	if program.Module != "" {
		request["module"] = program.Module
	} else {
		request["program"] = program.Path
	}
	if len(program.Env) > 0 {
		request["env"] = program.Env
	}
	if a.tailor != nil {
		a.tailor(request, program, root, scratch)
	}
	maps.Copy(request, a.Launch)
	return request
}

// onPath returns the first of these programs that is installed, or "".
func onPath(names ...string) string {
	for _, name := range names {
		if _, err := exec.LookPath(name); err == nil {
			return name
		}
	}
	return ""
}

func findDelve(context.Context, proc.Guard, string) []string {
	if onPath("dlv") == "" {
		return nil
	}
	return []string{"dlv", "dap"}
}

func tailorDelve(request table, program Program, _, scratch string) {
	folder, mode := filepath.Dir(program.Path), "debug"
	switch info, err := os.Stat(program.Path); {
	case err == nil && info.IsDir():
		folder = program.Path
		if slices.ContainsFunc(program.Args, func(arg string) bool { return strings.HasPrefix(arg, "-test.") }) {
			mode = "test"
		}
	case strings.HasSuffix(program.Path, "_test.go"):
		mode = "test"
	case filepath.Ext(program.Path) != ".go":
		mode = "exec"
	}
	if mode == "test" {
		request["cwd"] = cmp.Or(program.Dir, folder)
	}
	// A file stands for its package, unless it is a script outside any module.
	if mode != "exec" && inModule(folder) {
		request["program"] = folder
	}
	maps.Copy(request, table{
		"mode": mode, "dlvCwd": folder, "output": filepath.Join(scratch, "program.exe"),
		"outputMode": "remote", "stdinFrom": os.DevNull, "hideSystemGoroutines": true,
		"buildFlags": "-trimpath=false", // GOFLAGS may have it, and then no breakpoint finds its file
	})
}

func inModule(folder string) bool {
	if _, err := os.Stat(filepath.Join(folder, "go.mod")); err == nil {
		return true
	}
	return filepath.Dir(folder) != folder && inModule(filepath.Dir(folder))
}

// evidentDebugpy finds debugpy without running anything.
func evidentDebugpy(root string) []string {
	if python := proc.ProjectPython(root); python != "" && onPath(filepath.Join(filepath.Dir(python), "debugpy")) != "" {
		return []string{python, "-m", "debugpy.adapter"}
	}
	if onPath("debugpy-adapter") != "" {
		return []string{"debugpy-adapter"}
	}
	return nil
}

func findDebugpy(ctx context.Context, programs proc.Guard, root string) []string {
	python := onPath("python3", "python")
	if command := evidentDebugpy(root); command != nil || python == "" {
		return command
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	// Nobody has approved anything yet, so the current folder is taken off the search path first.
	const probe = "import sys; sys.path = [p for p in sys.path if p]; import importlib.util as u; sys.exit(not u.find_spec('debugpy'))"
	if err := programs.Query(ctx, python, "-B", "-c", probe).Run(); err != nil {
		return nil
	}
	return []string{python, "-m", "debugpy.adapter"}
}

func tailorDebugpy(request table, program Program, root, _ string) {
	env := map[string]string{"PYTHONDONTWRITEBYTECODE": "1", "PYDEVD_DISABLE_FILE_VALIDATION": "1"}
	if program.Module == "pytest" {
		env["PYTEST_ADDOPTS"] = strings.TrimSpace(os.Getenv("PYTEST_ADDOPTS") + " -p no:cacheprovider")
	}
	maps.Copy(env, program.Env)
	if python := cmp.Or(proc.ProjectPython(root), onPath("python3", "python")); python != "" {
		request["python"] = python
	}
	maps.Copy(request, table{
		"env": env, "console": "internalConsole", "subProcess": false, "showReturnValue": true,
		"variablePresentation": table{"special": "hide", "function": "hide", "class": "hide", "protected": "inline"},
	})
}
