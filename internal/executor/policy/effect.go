// Package policy decides, from a call's effect alone, whether it goes ahead,
// is put to a person or is refused. It changes nothing and knows no tool by name.
//
// The order is always the same, and the first that applies decides:
//
//  1. A closed gate or plan mode refuses.
//  2. A deny rule, or what was denied since the user's last message, refuses.
//  3. An ask rule, a recent no, `unsandboxed` or a change beyond undo needs a person.
//  4. A flag, a grant or an allow rule approves.
//  5. Anything else is asked.
package policy

import (
	"context"

	"tend/internal/base/text"
	"tend/internal/files/change"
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

// ToolUse is a call that has no effect to show, of a tool that a rule asks about.
type ToolUse struct{ Name, Arguments string }

// Summary implements [Effect].
func (u ToolUse) Summary() string { return "call " + text.VisibleLine(u.Name) }

// Detail implements [Effect].
func (u ToolUse) Detail() string { return u.Name + " " + u.Arguments + "\n" }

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
	Save      Key = "s"
	// GoUndoable changes the mode to [Undoable].
	GoUndoable Key = "u"
	No         Key = "n"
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
	// Why is a sentence on what makes this need a person, or empty. It is safe for a terminal.
	Why string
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
