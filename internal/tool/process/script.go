package process

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/workspace"
	"tend/internal/process/proc"
	"tend/internal/process/scripts"
	"tend/internal/tool"
)

type scriptInput struct {
	Name   string   `json:"name,omitempty" jsonschema:"what to run; without it, the scripts are listed"`
	Args   []string `json:"args,omitempty"`
	Path   string   `json:"path,omitempty" jsonschema:"the folder, default the project root"`
	Source string   `json:"source,omitempty" enum:"package,make,just" jsonschema:"needed if several files have the name"`
	manner
}

type scriptData struct {
	tool.CommandData
	Scripts []listedScript `json:"scripts,omitempty"`
}

type listedScript struct {
	Name    string `json:"name"`
	Source  string `json:"source"`
	Command string `json:"command"`
	Body    string `json:"body"`
}

type scriptRunner struct{ jobs *proc.Jobs }

func scriptTool(jobs *proc.Jobs, health func() tool.Health) *tool.Tool {
	return tool.Actor[scriptInput, scriptData](tool.Spec{
		Name: "package_script", Health: health,
		Description: "List or run the scripts of package.json (with the project's package manager) and the targets of a Makefile or justfile.",
	}, scriptRunner{jobs}.plan)
}

func (r scriptRunner) plan(_ context.Context, env *tool.Env, in scriptInput) (tool.Proposal, error) {
	folder, err := env.Files.Existing(in.Path, workspace.Read)
	if err != nil {
		return nil, err
	} else if !folder.Info.IsDir() {
		return nil, fault.New(fault.Invalid, "%s is a file. Give the folder that holds it as path.", folder.Name)
	}
	files, broken := scripts.Read(env.Files, folder.Abs, scripts.Source(in.Source))
	if len(files) == 0 {
		return nil, cmp.Or[error](broken, fault.New(fault.NotFound, "%s has no package.json, Makefile or justfile to use. Give another path, or use bash.", folder.Name))
	}
	if in.Name == "" {
		return listScripts(files, broken), nil
	}
	file, err := fileWith(files, in.Name)
	if fault.Is(err, fault.NotFound) && broken != nil {
		return nil, broken
	} else if err != nil {
		return nil, err
	}
	if _, err := exec.LookPath(file.Program); err != nil {
		return nil, fault.New(fault.Unavailable, "%s is run by %s, which is not on PATH. Install it.", file.Name, file.Program)
	}
	command := file.Command(in.Name, in.Args)
	if folder.Abs != env.Files.Root {
		command = proc.SystemShell().InFolder(folder.Abs, command)
	}
	invocation, err := in.invocation(command, r.jobs)
	invocation.Body, invocation.Leads = file.Expand(in.Name, in.Args)
	return invocation, err
}

func fileWith(files []scripts.File, name string) (scripts.File, error) {
	var names, sources []string
	var found scripts.File
	for _, file := range files {
		names = append(names, file.Names()...)
		if file.Has(name) {
			found, sources = file, append(sources, string(file.Source))
		}
	}
	switch len(sources) {
	case 0:
		slices.Sort(names)
		return found, fault.New(fault.NotFound, "there is no script %q. The scripts are: %s.", text.Clip(name, 80), cmp.Or(text.Clip(strings.Join(slices.Compact(names), ", "), 2000), "none"))
	case 1:
		return found, nil
	}
	return found, fault.New(fault.Ambiguous, "several files have a script %q. Give source: %s.", name, strings.Join(sources, " or "))
}

func listScripts(files []scripts.File, broken error) tool.Proposal {
	const width = 160
	var data scriptData
	var lines strings.Builder
	for _, file := range files {
		fmt.Fprintf(&lines, "%s (%s), %s:\n", file.Name, file.Program, text.Count(len(file.Names()), "script"))
		for _, name := range file.Names() {
			body := file.Body(name)
			data.Scripts = append(data.Scripts, listedScript{name, string(file.Source), file.Command(name, nil), body})
			fmt.Fprintf(&lines, "  %s\n", text.VisibleLine(text.Clip(strings.TrimSpace(name+": "+strings.ReplaceAll(body, "\n", "; ")), width)))
		}
	}
	if broken != nil {
		fmt.Fprintf(&lines, "[left out: %s]\n", fault.From(broken).Message)
	}
	return answer(lines.String(), data)
}
