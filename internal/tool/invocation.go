package tool

import (
	"context"
	"io"
	"time"

	"tend/internal/process/proc"
)

// InvocationKind is the way in which a command runs.
type InvocationKind int

// The kinds. Undo covers Foreground and Code.
const (
	// Foreground runs until it exits. Without Then it has no input, and the executor words its result.
	Foreground InvocationKind = iota
	// Background is a job, which keeps running after the call.
	Background
	// Terminal is a job in a terminal of its own.
	Terminal
	// Server is a process that a tool starts in order to talk to it.
	Server
	// Code is evaluated by a lasting process.
	Code
	// Keys are typed into a terminal.
	Keys
)

// Invocation is a command that a tool proposes.
type Invocation struct {
	Kind InvocationKind
	// Script is what the person is shown and what the rules see: shell, or the code or keys.
	Script string
	// Program is what starts. Without Argv, the shell gets Script unchanged.
	Program proc.Spec
	// Receiver, if set, is a running process that gets the code or keys, and nothing is started.
	Receiver *proc.Process
	// Resumes is set where the Receiver gets no code, and only goes on with what was approved.
	Resumes bool
	// ReceiverName says where code or keys go, such as "Python".
	ReceiverName string
	// Then is the rest of the call. It is called once the process runs, and what it
	// proposes goes through the executor like any proposal. A Foreground process is
	// closed when Then returns or its time is up; any other is the tool's to keep or close.
	Then func(context.Context, Running) (Proposal, error)
	// Timeout bounds the command, or Then. Zero is no limit.
	Timeout time.Duration
	// Unsandboxed asks a person to let it run outside the sandbox.
	Unsandboxed bool
	// Body is whole lines that the question shows below the script.
	Body string
	// Leads are scripts that this one is known to run. Deny rules and warnings see them too.
	Leads []string
}

// Running is what an invocation's Then works with.
type Running struct {
	Process *proc.Process
	// Output is shown as it is written, and goes before the text of the result or after that of a failure.
	Output io.Writer
}

// CommandData is the data of every command.
type CommandData struct {
	Exit     *int     `json:"exit,omitempty" jsonschema:"the exit status; 128 plus the number of a fatal signal"`
	Preview  string   `json:"preview" jsonschema:"the command"`
	Artifact string   `json:"artifact,omitempty" jsonschema:"where the whole output is, if the text was cut"`
	Changed  []string `json:"changed,omitempty" jsonschema:"the paths that changed while it ran"`
	Confined bool     `json:"confined,omitempty" jsonschema:"it ran in the sandbox"`
	Job      int      `json:"job,omitempty" jsonschema:"the id of the job that was started"`
	DryRun   bool     `json:"dry_run,omitempty"`
}
