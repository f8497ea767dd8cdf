package proc

import (
	"os"
	"os/exec"
	"path/filepath"
	"sync"
)

// SystemShell returns the shell that runs commands.
func SystemShell() Shell { return systemShell() }

var systemShell = sync.OnceValue(findShell)

// findShell never takes the bash on PATH. That is often WSL's launcher, whose
// commands would run in another system, with other paths.
func findShell() Shell {
	for _, folder := range gitFolders() {
		if !filepath.IsAbs(folder) { // its variable is not set
			continue
		}
		if _, err := os.Stat(filepath.Join(folder, `cmd\git.exe`)); err != nil {
			continue
		}
		if bash, err := exec.LookPath(filepath.Join(folder, `bin\bash.exe`)); err == nil {
			return Shell{bash, GitBash}
		}
	}
	if pwsh, err := exec.LookPath("pwsh.exe"); err == nil {
		return Shell{pwsh, PowerShell}
	}
	return Shell{filepath.Join(os.Getenv("SystemRoot"), `System32\WindowsPowerShell\v1.0\powershell.exe`), WindowsPowerShell}
}

// gitFolders returns where Git for Windows may be installed, the one on PATH first.
func gitFolders() []string {
	var folders []string
	if git, err := exec.LookPath("git"); err == nil {
		// It is in cmd, bin or mingw64\bin, or is one of Scoop's shims.
		above := filepath.Dir(filepath.Dir(git))
		folders = []string{above, filepath.Dir(above), filepath.Join(above, `apps\git\current`)}
	}
	return append(folders, filepath.Join(os.Getenv("ProgramFiles"), "Git"), filepath.Join(os.Getenv("LocalAppData"), `Programs\Git`))
}
