//go:build unix

package proc

// SystemShell returns the shell that runs commands.
func SystemShell() Shell { return Shell{"bash", Bash} }
