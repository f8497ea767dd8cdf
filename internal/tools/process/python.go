package process

import (
	_ "embed"
	"os/exec"
	"path/filepath"
	"runtime"

	"tend/internal/sandbox"
	"tend/internal/tool"
)

//go:embed driver.py
var pythonDriver string

func pythonTool(box *sandbox.Sandbox) *tool.Tool {
	program, inVenv := "python3", "bin/python"
	if runtime.GOOS == "windows" {
		program, inVenv = "python", "Scripts/python.exe"
	}
	python := &interpreter{locate: func(root string) (string, []string) {
		for _, name := range []string{".venv/" + inVenv, "venv/" + inVenv} {
			if path, err := exec.LookPath(filepath.Join(root, name)); err == nil {
				return "Python (" + name + ")", []string{path, "-c", pythonDriver}
			}
		}
		return "Python", []string{program, "-c", pythonDriver}
	}}
	return tool.Actor[evalInput, tool.CommandData](tool.Spec{
		Name: "python_eval", Health: confinedBy(box, tool.NeedsProgram(program, "Install Python 3.")),
		Description: "Run Python in a process whose variables last between calls. It uses the project's .venv, has top-level await, and shows the last expression's value.",
	}, python.plan)
}
