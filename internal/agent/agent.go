// Package agent is the turn loop: send the conversation, run the calls that
// come back, and repeat until the model answers.
//
// Between compactions the history only grows, and the system prompt and the list of
// tools stay as they are, so that each request starts with the bytes of the one before and
// prompt caches hit.
package agent

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/executor"
	"tend/internal/executor/event"
	"tend/internal/journal"
	"tend/internal/model"
	"tend/internal/store/session"
)

// Agent is one conversation. Set its fields before the first turn. Only Steer,
// TakeUndelivered and Context may be called while another method runs.
type Agent struct {
	Provider model.Provider
	Info     model.Info
	Effort   model.Effort
	// OpenModel connects to the model that a delegated task names. It may be nil.
	OpenModel func(ctx context.Context, id string) (model.Provider, model.Info, error)
	Executor  *executor.Executor
	// Session is the conversation's id, and FrontEnd names who drives it.
	Session, FrontEnd string
	MaxSteps          int
	// Mention reads an @path. It reaches outside the roots, so only an agent
	// whose messages a person writes may have one.
	Mention Mentioner
	// Store keeps the conversation. Without it, there is no log.
	Store *session.Store
	// Pinned is text that must stay before the model, such as its todo list. Compaction
	// keeps it word for word, and it is saved, resumed and rewound with the conversation.
	Pinned string
	Skills Skills
	// OwnInstructions are where the user's own may be. The first that exists counts.
	OwnInstructions []string
	// Notes says, in so many bytes, what is remembered from earlier conversations. It may be nil.
	Notes func(budget int) (string, error)
	// JobsRunning reports whether a background command runs, which the model may be waiting for. It may be nil.
	JobsRunning func() bool
	// Began is how the conversation came to be, until the SessionStart hooks have been told.
	Began string
	// Goal is a command that must pass before the next turn ends. It lasts for that turn.
	Goal string

	inbox    inbox
	children childBudget
	// isChild is set for a child agent, answered while an answer of the user's is on its way to the model.
	isChild, answered bool
	gauge             gauge

	// spent is what the turn's requests have used, those for summaries too.
	spent model.Usage
	trail trail
	piped piped

	subfolders subfolders

	log *session.Log
	position
}

// position is where the conversation stands. Resuming and rewinding build a new one.
type position struct {
	history []session.Message
	// sent is the start of the history as requests carry it, so that a step copies only what is new.
	sent []model.Message
	// prefix is nil before the first message. restored is set while it may be out of date.
	prefix   *session.Prefix
	restored bool
	// told is what the model was last told that it may do.
	told string
	// news is what happened between turns. It goes out with the next message.
	news []string
	// awaited are the tools of a resumed conversation whose server has not started yet.
	awaited []string
	// stuckAt is the size below which compacting again would gain nothing.
	stuckAt int
	// saved is the state that the log has, unless unsaved says that a write failed.
	saved   session.State
	unsaved bool
}

// Message is what the user sends.
type Message struct {
	Text   string
	Images []model.Image
	// Literal are the pasted byte ranges of Text, in which an @ means nothing.
	Literal []text.Span
	// Attached follows the text, and is not the user's own words.
	Attached string
	// Piped is data that came beside the text. It is attached as far as it fits.
	Piped string
	// FromStdin is set if Text was piped in, so that anyone may have written it. Its @paths reach only the roots.
	FromStdin bool
	// Guest names the sender, if that is not the user. Such a message attaches no file and lifts no denial.
	Guest string
}

// StopReason is why a turn ended.
type StopReason string

// The reasons.
const (
	Done        StopReason = "done"
	Interrupted StopReason = "interrupted"
	MaxSteps    StopReason = "max_steps"
	Length      StopReason = "length"
	Failed      StopReason = "error"
)

// Outcome is how a turn ended.
type Outcome struct {
	// Text is the model's last message.
	Text string
	Stop StopReason
	// Err says what went wrong unless Stop is Done.
	Err      error
	Refusals []Refusal
	Usage    model.Usage
}

// Refusal is a call that tend declined.
type Refusal struct {
	Tool string `json:"tool"`
	*fault.Error
}

// Turn sends a message and works until the model answers, ctx ends or the steps run out.
func (a *Agent) Turn(ctx context.Context, message Message) Outcome {
	begin := a.Executor.BeginTurn
	if message.Guest != "" {
		begin = a.Executor.BeginGuestTurn
	}
	begin(journal.Author{By: a.FrontEnd + " with " + a.Info.Model, Title: message.signed().Text, Session: a.Session})
	defer a.Executor.EndTurn()
	defer func() { a.Goal = "" }()
	if err := a.admit(ctx, message); err != nil {
		return Outcome{}.Stopped(ctx, Failed, err)
	}
	return a.work(ctx, message)
}

const (
	// swallowedNote stands in for the error that the call would have got, had it arrived.
	swallowedNote = "[Your call did not arrive: it was malformed, or its tool is not loaded. Call a tool that you have, or load_tools first.]"
	writtenNote   = "[Your reply has a call written as text, so nothing ran. If you meant it, make the call. If not, give your answer again.]"
	emptyNote     = "[Your reply was empty. Go on with the task or, if it is done, give your answer.]"
)

var errNoAnswer = errors.New("the model gave no answer, so the task may be unfinished. Ask it to go on, or choose another model")

// work is the loop of a turn that has begun already. A child agent calls it, as
// its changes belong to its parent's turn and its task is no word from the user.
func (a *Agent) work(ctx context.Context, message Message) Outcome {
	a.spent = model.Usage{}
	message.Attached += a.attachPiped(message.Piped)
	a.addUserMessage(ctx, message, true)
	a.loadAwaited(ctx)
	var outcome Outcome
	var kept rounds
	askedAgain := false
	for step := 1; step <= a.MaxSteps; step++ {
		a.deliver(ctx)
		response, err := a.ask(ctx)
		outcome.Usage = a.spent
		if err != nil {
			return outcome.Stopped(ctx, Failed, err)
		}
		outcome.Text = response.Message.Text
		switch {
		case len(response.Message.Calls) > 0:
			// One step is kept from the children, so that their reports can be answered.
			step += a.runWithChildren(ctx, response, a.MaxSteps-step-1, &outcome)
			askedAgain = false
			kept.idle = 0
			if err := a.Executor.Halted(); err != nil {
				return outcome.Stopped(ctx, Failed, err)
			}
			if err := a.trail.stuck(); err != nil && !a.inbox.waiting() {
				return outcome.Stopped(ctx, Failed, err)
			}
		case step < a.MaxSteps && a.inbox.waiting():
			// The user has more to say, so this is not the last word.
		case response.CutOff:
			return outcome.Stopped(ctx, Length, errors.New("the answer was cut off at the model's output limit. Ask it to go on, or for less at once"))
		case strings.TrimSpace(outcome.Text) != "" && (!response.Swallowed || askedAgain || step == a.MaxSteps):
			ends, err := a.mayEnd(ctx, outcome.Text, &kept)
			if err != nil {
				return outcome.Stopped(ctx, Failed, err)
			}
			if ends {
				outcome.Stop = Done
				return outcome
			}
		case askedAgain || step == a.MaxSteps:
			return outcome.Stopped(ctx, Failed, errNoAnswer)
		default:
			askedAgain = true
			a.askAgain(response)
		}
	}
	return outcome.Stopped(ctx, MaxSteps, fmt.Errorf("the turn reached its limit of %d model requests. Raise it with --max-steps", a.MaxSteps))
}

// askAgain answers a response that has neither an answer nor calls.
func (a *Agent) askAgain(response model.Response) {
	note := swallowedNote
	if strings.TrimSpace(response.Message.Text) != "" {
		note = writtenNote
		a.notify("The model wrote a call as text, which did not run, so it is asked again.")
	} else if !response.Swallowed {
		note = emptyNote
		a.notify("The model answered with nothing, so it is asked again.")
	}
	a.addAside(note)
}

// Stopped returns the outcome with why it ended early. An interrupt beats any other reason.
func (o Outcome) Stopped(ctx context.Context, reason StopReason, err error) Outcome {
	o.Stop = reason
	o.Err = err
	if ctx.Err() != nil {
		o.Stop = Interrupted
		o.Err = ctx.Err()
	}
	return o
}

// SetModel goes on with another model.
func (a *Agent) SetModel(provider model.Provider, info model.Info) {
	a.Provider = provider
	a.Info = info
	a.Executor.Window = info.Window
	a.gauge.forgetScale()
	a.setHistory(a.history)
}

func (a *Agent) notify(format string, args ...any) {
	a.Executor.Emit(event.Notice{Text: fmt.Sprintf(format, args...)})
}
