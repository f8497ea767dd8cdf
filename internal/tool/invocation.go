package tool

import "time"

// InvocationKind is the way in which a command runs.
type InvocationKind int

// The kinds. Undo covers Foreground and Code.
const (
	// Foreground runs until it exits.
	Foreground InvocationKind = iota
	// Background keeps running after the call.
	Background
	// Terminal is Background in a terminal of its own.
	Terminal
	// Code is evaluated by a lasting process.
	Code
	// Keys are typed into a terminal.
	Keys
)

// Invocation is a command that a tool proposes.
type Invocation struct {
	Kind InvocationKind
	// Script is shown to the person and given to the shell, unchanged.
	Script  string
	Timeout time.Duration
	// Unsandboxed asks a person to let it run outside the sandbox.
	Unsandboxed bool
	// Body is whole lines that the question shows below the script.
	Body string
	// Leads are scripts that this one is known to run. Deny rules and warnings see them too.
	Leads []string
}

// CommandData is the data of every command.
type CommandData struct {
	Exit     *int   `json:"exit,omitempty" jsonschema:"the exit status; 128 plus the number of a fatal signal"`
	Preview  string `json:"preview" jsonschema:"the command"`
	Artifact string `json:"artifact,omitempty" jsonschema:"where the whole output is, if the text was cut"`
	DryRun   bool   `json:"dry_run,omitempty"`
}
