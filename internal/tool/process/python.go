package process

import (
	_ "embed"
	"path/filepath"
	"runtime"

	"tend/internal/process/proc"
	"tend/internal/process/sandbox"
	"tend/internal/tool"
)

//go:embed driver.py
var pythonDriver string

func pythonTool(box *sandbox.Sandbox) *tool.Tool {
	program := "python3"
	if runtime.GOOS == "windows" {
		program = "python"
	}
	python := &interpreter{locate: func(root string) (string, []string) {
		if path := proc.ProjectPython(root); path != "" {
			name, _ := filepath.Rel(root, path) // it lies below the root
			return "Python (" + filepath.ToSlash(name) + ")", []string{path, "-c", pythonDriver}
		}
		return "Python", []string{program, "-c", pythonDriver}
	}}
	return tool.Actor[evalInput, tool.CommandData](tool.Spec{
		Name: "python_eval", Health: confinedBy(box, tool.NeedsProgram(program, "Install Python 3.")),
		Description: "Run Python in a process whose variables last between calls. It uses the project's .venv, has top-level await, and shows the last expression's value.",
	}, python.plan)
}
