// Package policy decides, from a call's effect alone, whether it goes ahead,
// is put to a person or is refused. It touches nothing and knows no tool by name.
package policy

import (
	"context"

	"tend/internal/change"
	"tend/internal/text"
	"tend/internal/tool"
)

// Effect is what a call would do to the world.
type Effect interface {
	// Summary says it in one line that is safe for a terminal.
	Summary() string
	// Detail shows all of it as plain text, which may hold control characters.
	Detail() string
}

// FileChange is a set of changes to files.
type FileChange struct {
	Items   []change.Item
	Preview change.Preview
	// Irreversible is set if undo could not bring everything back.
	Irreversible bool
}

// Summary implements [Effect].
func (f FileChange) Summary() string { return f.Preview.Summary() }

// Detail implements [Effect].
func (f FileChange) Detail() string { return f.Preview.String() }

// Command is a command to run.
type Command struct {
	tool.Invocation
	// Warnings say what the command may destroy, and what undo would not bring back.
	Warnings []string
}

// Summary implements [Effect].
func (c Command) Summary() string { return "run " + text.VisibleLine(c.Script) }

// Detail implements [Effect].
func (c Command) Detail() string {
	return "$ " + c.Script + "\n" + change.Preview{Warnings: c.Warnings}.Remarks()
}

// OutsideRead is reading in a folder outside the roots.
type OutsideRead struct{ Folder string }

// Summary implements [Effect].
func (r OutsideRead) Summary() string { return "read in " + text.VisibleLine(r.Folder) }

// Detail implements [Effect].
func (r OutsideRead) Detail() string {
	return text.VisibleLine(r.Folder) + " is outside the project. What is read there goes to the model.\n"
}

// Key is the letter that gives an answer.
type Key string

// The answers.
const (
	Once      Key = "y"
	Remaining Key = "r"
	Prefix    Key = "p"
	Always    Key = "a"
	No        Key = "n"
)

// Choice is an answer on offer.
type Choice struct {
	Key   Key
	Label string
}

// Question puts an effect to a person.
type Question struct {
	CallID  string
	Effect  Effect
	Choices []Choice
	// Agent names the child agent that asks, if one does.
	Agent string
}

// Answer is a person's reply.
type Answer struct {
	Key Key
	// Reason goes with No, and counts as a message from the user.
	Reason string
}

// Approver shows a question and waits for its answer, or for ctx to end.
type Approver func(ctx context.Context, question Question) (Answer, error)
