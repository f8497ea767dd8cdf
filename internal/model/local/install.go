package local

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"tend/internal/base/fault"
)

const programName = "llama-server"

// Program returns the path of llama-server, or an error that says how to install it.
func Program(ctx context.Context, cacheDir string, getenv func(string) string) (string, error) {
	return findProgram(ctx, Options{CacheDir: cacheDir, Getenv: getenv})
}

// findProgram returns the path of llama-server, installing it if a person agrees.
func findProgram(ctx context.Context, o Options) (string, error) {
	prefix := filepath.Join(o.CacheDir, "llama.cpp")
	if program := installed(prefix, o.Getenv); program != "" {
		return program, nil
	}
	command := installCommand(prefix)
	if command == nil {
		return "", missingProgram(suggestedCommand())
	}
	shown := commandLine(command)
	if o.Confirm == nil || !o.Confirm(ctx, "--local needs llama.cpp, which is not installed. Install it with `"+shown+"`?") {
		return "", missingProgram(shown)
	}
	if err := os.MkdirAll(o.CacheDir, 0o700); err != nil {
		return "", err
	}
	installer := o.Environment.Command(ctx, command[0], command[1:]...)
	installer.Stdout, installer.Stderr = o.Progress, o.Progress
	err := installer.Run()
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	if err != nil {
		return "", fault.New(fault.Failed, "`%s` failed (%v). Install llama.cpp another way, so that %s is on PATH.", shown, err, programName)
	}
	if program := installed(prefix, o.Getenv); program != "" {
		return program, nil
	}
	return "", fault.New(fault.Unavailable, "llama.cpp was installed, but %s is not on PATH yet. Open a new terminal and run tend again.", programName)
}

func installed(prefix string, getenv func(string) string) string {
	for _, place := range []string{
		programName,
		filepath.Join(prefix, "bin", programName),
		filepath.Join(prefix, "Library", "bin", programName),                               // conda on Windows
		filepath.Join(getenv("LOCALAPPDATA"), "Microsoft", "WinGet", "Links", programName), // not on PATH until the next terminal
	} {
		// Never a relative place: that would run a program from the project.
		if program, err := exec.LookPath(place); err == nil && filepath.IsAbs(program) {
			return program
		}
	}
	return ""
}

// installCommand uses the first package manager that is present. None of them
// needs root, and the conda family gets an environment of its own.
func installCommand(prefix string) []string {
	conda := []string{"create", "--yes", "--prefix", prefix, "--override-channels", "--channel", "conda-forge", "llama.cpp"}
	for _, command := range [][]string{
		{"brew", "install", "llama.cpp"},
		{"winget", "install", "--exact", "--id", "ggml.llamacpp"},
		append([]string{"micromamba"}, conda...),
		append([]string{"mamba"}, conda...),
		append([]string{"conda"}, conda...),
		{"pixi", "global", "install", "llama.cpp"},
	} {
		if _, err := exec.LookPath(command[0]); err == nil {
			return command
		}
	}
	return nil
}

func suggestedCommand() string {
	if runtime.GOOS == "windows" {
		return "winget install --exact --id ggml.llamacpp"
	}
	return "brew install llama.cpp"
}

func missingProgram(command string) error {
	return fault.New(fault.Unavailable, "--local needs %s, which is not on PATH. Install it with `%s`, "+
		"or unpack a release from https://github.com/ggml-org/llama.cpp/releases into a folder on PATH.", programName, command)
}

func commandLine(command []string) string {
	words := make([]string, len(command))
	for i, word := range command {
		words[i] = word
		if strings.ContainsAny(word, " '&;()") {
			words[i] = strconv.Quote(word)
		}
	}
	return strings.Join(words, " ")
}
