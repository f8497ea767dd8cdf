package proc

import (
	"os/exec"
	"path/filepath"
)

// ProjectPython returns the interpreter of the project's virtual environment, or "".
func ProjectPython(root string) string {
	for _, python := range []string{".venv/bin/python", "venv/bin/python", ".venv/Scripts/python", "venv/Scripts/python"} {
		if found, err := exec.LookPath(filepath.Join(root, python)); err == nil {
			return found
		}
	}
	return ""
}
