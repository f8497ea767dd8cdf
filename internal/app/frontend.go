package app

import (
	"context"
	"errors"
	"io"

	"tend/internal/agent"
	"tend/internal/executor"
	"tend/internal/executor/event"
)

// FrontEnd is what a project may use to reach the person. Only Emit is needed.
type FrontEnd struct {
	executor.FrontEnd
	// Name is the author of its turns in the history, such as "tend run".
	Name string
	// Progress gets the reports of slow work, such as a download. Redraws is set if it can rewrite a line.
	Progress io.Writer
	Redraws  bool
	// Confirm asks for a yes or a no about tend itself.
	Confirm func(ctx context.Context, question string) bool
	// Dialog is nil where there are no lists to choose from.
	Dialog Dialog
	// Reviewer is nil where changes cannot be gone through one by one.
	Reviewer Reviewer
	// Sharing is nil where a conversation cannot be shared.
	Sharing Sharing
	// KeepsConversations is set if it opens, shows and closes conversations itself, as an editor does.
	KeepsConversations bool
}

// Dialog puts tend's own questions. One that the person closes fails with [ErrDismissed].
type Dialog interface {
	Say(message string)
	// Choose returns the index of the person's choice.
	Choose(ctx context.Context, question string, choices []Choice) (int, error)
	// Suggest returns the label of the person's choice or, if none fits, what they typed.
	Suggest(ctx context.Context, question string, choices []Choice) (string, error)
	// Input returns what the person types. A secret is not shown.
	Input(ctx context.Context, question, hint string, secret bool) (string, error)
}

// Choice is an entry of a list to choose from.
type Choice struct{ Label, About string }

// ErrDismissed is the error of a question that the person closed with Esc.
var ErrDismissed = errors.New("the question was closed without an answer")

// Sharing shows a conversation to guests. It is safe for concurrent use.
type Sharing interface {
	// Share sets what guests may do, and describes how things then stand.
	Share(ctx context.Context, c *Conversation, access Access) (string, error)
	TurnBegan(agent.Message)
	TurnEnded(agent.Outcome)
}

// Attach hands the project to another front end. Call it before [Project.Start].
func (p *Project) Attach(front FrontEnd) { p.front = front }

// Notify tells the person something.
func (p *Project) Notify(message string) { p.front.Emit(event.Notice{Text: message}) }
