package proc

import (
	"strings"

	"tend/internal/process/shell"
)

// Shell is a program that runs scripts. [SystemShell] returns this machine's.
type Shell struct {
	Program string
	Kind    ShellKind
}

// ShellKind says which language a shell reads, and how it is given a script.
type ShellKind int

// The kinds.
const (
	Bash ShellKind = iota
	GitBash
	PowerShell
	// WindowsPowerShell is version 5.1, which comes with Windows.
	WindowsPowerShell
)

// IsPowerShell reports whether scripts are PowerShell of either kind.
func (s Shell) IsPowerShell() bool { return s.Kind == PowerShell || s.Kind == WindowsPowerShell }

// Advice tells a model what runs its commands, or is "" for plain bash, which it expects.
func (s Shell) Advice() string {
	switch s.Kind {
	case GitBash:
		return "Commands run in Git's bash: write paths as C:/folder."
	case PowerShell:
		return "Commands run in PowerShell 7, not bash, so a variable is $env:NAME."
	case WindowsPowerShell:
		return "Commands run in Windows PowerShell 5.1, not bash, so a variable is $env:NAME and there is no && or ||."
	default:
		return ""
	}
}

// Git's bash splits its command line by rules of its own, which differ from those of Windows on quotes and doubled backslashes.
var withoutQuotes = strings.NewReplacer(`\`, `\x5c`, `'`, `\x27`, `"`, `\x22`, "\n", `\n`)

// Left alone, PowerShell prints in the console's code page, and turns every failing status into 1.
const (
	powerShellStart = "try { [Console]::OutputEncoding = $OutputEncoding = [Text.UTF8Encoding]::new($false) } catch {}; "
	powerShellEnd   = "\n\nif (-not $?) { if ($LASTEXITCODE) { exit $LASTEXITCODE }; exit 1 }"
)

// Script returns the arguments that run a script.
func (s Shell) Script(source string) []string {
	switch {
	case s.IsPowerShell():
		return []string{s.Program, "-NoProfile", "-NonInteractive", "-Command", powerShellStart + source + powerShellEnd}
	case s.Kind == GitBash:
		source = "eval -- $'" + withoutQuotes.Replace(source) + "'"
	}
	return []string{s.Program, "-c", "--", source}
}

// PowerShell takes curly quotes for straight ones.
var doubledQuotes = strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛")

// InFolder returns a script that changes folder first. No part of it runs if that fails.
func (s Shell) InFolder(folder, source string) string {
	if s.IsPowerShell() {
		return "cd -LiteralPath '" + doubledQuotes.Replace(folder) + "' -ErrorAction Stop; " + source
	}
	if strings.ContainsAny(source, ";&|#\n") {
		source = "{ " + source + "\n}"
	}
	return "cd " + shell.Quote(folder) + " && " + source
}

// Parse reads a script for the rules. Only bash is understood, so PowerShell
// counts as partly unknown unless it is so plain that both read it alike.
func (s Shell) Parse(source string) shell.Script {
	script := shell.Parse(source)
	if s.IsPowerShell() && strings.ContainsAny(source, "\\`$@(){}<#%,‘’‚‛“”„") {
		script.Opaque = true
		script.Commands = append(script.Commands, shell.Command{Words: []shell.Word{{Text: source, Kind: shell.Unknown}}})
	}
	return script
}

// Lookup returns a script that fails unless a word of letters is something to run.
func (s Shell) Lookup(word string) string {
	if s.IsPowerShell() {
		return "Get-Command " + word
	}
	return "type " + word
}
