// Package executor is the one place where a call becomes an act. Every front
// end and every tool goes through the same six steps:
//
//  1. Look the tool up, apply the first gate and validate the arguments.
//  2. Let the tool plan. A pure read ends here with its result.
//  3. Check the effect's paths, and ask policy about it.
//  4. Put it to the person, if policy says so.
//  5. Act: files through the journal, commands through the runner.
//  6. Replace secrets, and bound the result's text.
package executor

import (
	"context"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/client/remote"
	"tend/internal/config"
	"tend/internal/executor/event"
	"tend/internal/executor/policy"
	"tend/internal/files/revision"
	"tend/internal/files/workspace"
	"tend/internal/journal"
	"tend/internal/process/proc"
	"tend/internal/process/secret"
	"tend/internal/store/artifact"
	"tend/internal/tool"
)

// Project is what all calls in one project share.
type Project struct {
	Journal   *journal.Journal
	Runner    *proc.Runner
	Artifacts *artifact.Store
	Machines  *remote.Machines
	Schemes   map[string]tool.Scheme
	Cache     string
	// Saved takes the answers that last.
	Saved config.Saved
	// Secrets may be nil.
	Secrets *secret.Redactor
	// Hooks may be nil.
	Hooks *Hooks
	// Review may be nil.
	Review Review
	// DryRun returns previews in place of acting. It needs no gate or approval.
	DryRun bool
}

// Conversation is what one conversation's calls are granted and have learnt.
type Conversation struct {
	// Workspace has the roots, and the folders beyond them that were granted.
	Workspace *workspace.Workspace
	Toolset   *tool.Toolset
	Policy    *policy.Policy
	Revisions *revision.Ledger
	// Delegate is nil where no child agent can be started.
	Delegate Delegate
	// Window is the model's context window in tokens, or 0 if it is not known.
	Window int
}

// FrontEnd is how calls reach the person.
type FrontEnd struct {
	// Emit must accept events from several goroutines.
	Emit event.Sink
	// Approver is nil when nobody is there to ask.
	Approver policy.Approver
	// Inquirer is nil when nobody is there to answer a model's question.
	Inquirer tool.Inquirer
	// AsksBetweenTurns is set if Approver may be called while no turn runs, as for a job.
	AsksBetweenTurns bool
}

// Executor carries out calls, one turn at a time. A turn that runs beside
// another has an executor of its own, on the same Project.
type Executor struct {
	Project
	Conversation
	FrontEnd

	turn      journal.Author
	turnBegan time.Time
	// inTurn holds a context that ends with the turn.
	inTurn atomic.Pointer[turnContext]
	// halt is why a hook has ended the turn.
	halt atomic.Pointer[fault.Error]
	// asking keeps the questions of parallel calls apart.
	asking sync.Mutex
	// acting keeps the changes and commands of child agents apart.
	acting sync.Mutex
	lineage
}

type turnContext struct {
	context.Context
	end context.CancelFunc
}

// BeginTurn starts a group of changes that is undone as one. It counts as a
// message from the user. No call may be running.
func (e *Executor) BeginTurn(author journal.Author) {
	e.BeginGuestTurn(author)
	e.Policy.UserSpoke()
}

// BeginGuestTurn is [Executor.BeginTurn] for someone who cannot lift what the user denied.
func (e *Executor) BeginGuestTurn(author journal.Author) {
	const maxTitle = 100
	author.Turn = journal.NewID()
	author.Title = text.Clip(author.Title, maxTitle)
	e.turn = author
	e.halt.Store(nil)
	e.turnBegan = time.Now()
	ctx, end := context.WithCancel(context.Background())
	e.inTurn.Store(&turnContext{ctx, end})
}

// EndTurn ends the grants that last for a turn.
func (e *Executor) EndTurn() {
	e.Policy.TurnEnded()
	if turn := e.inTurn.Swap(nil); turn != nil {
		turn.end()
	}
	e.Journal.RecordJobs()
}

// Budget returns how many bytes of text a result may have: at most a quarter of
// the window, at a cautious three bytes a token.
func (e *Executor) Budget() int {
	const bytesPerToken, least = 3, 512
	if e.Window == 0 {
		return tool.MaxText
	}
	return min(tool.MaxText, max(least, e.Window/4*bytesPerToken))
}

// bound is the net under tools that do not page, and under errors.
func (e *Executor) bound(result *tool.Result) {
	headerAndFooter := e.Budget()/64 + 192
	result.Text = text.Valid(result.Text)
	if len(result.Text) <= e.Budget()+min(headerAndFooter, 1024) {
		return
	}
	capture := e.Artifacts.Capture(e.Budget())
	_, _ = io.WriteString(capture, result.Text)
	result.Text, _ = capture.Finish()
	if result.Error != nil {
		result.Error.Message = strings.TrimPrefix(result.Text, (&fault.Error{Code: result.Error.Code}).Text())
	}
}
