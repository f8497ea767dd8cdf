package headless

import (
	"context"
	"slices"
	"strings"

	"tend/internal/agent"
	"tend/internal/app"
	"tend/internal/base/fault"
	"tend/internal/executor/event"
	"tend/internal/journal"
	"tend/internal/model"
	"tend/internal/tool"
)

// Task is the one message of a run.
type Task struct {
	message agent.Message
	input   *taskInput
}

// ReadTask joins a task with standard input. With wait, it reads that however long it stays silent.
func (t *Terminal) ReadTask(ctx context.Context, task string, wait bool) (Task, error) {
	input := &taskInput{stdin: t.printer.In, isTerminal: t.printer.InTerminal, emit: t.printer.Emit}
	message, err := input.message(ctx, task, wait)
	return Task{message: message, input: input}, err
}

// Empty reports whether the task says nothing.
func (t Task) Empty() bool { return strings.TrimSpace(t.message.Text) == "" }

// Run runs one turn and returns the exit status.
func (t *Terminal) Run(ctx context.Context, c *app.Conversation, task Task, images []model.Image) int {
	message := c.ExpandCommand(ctx, task.message)
	message.Images = images
	message.Piped = c.Executor.Redact(tool.Result{OK: true, Text: message.Piped}).Text
	outcome := c.Turn(ctx, message)
	if outcome.Err == nil {
		outcome.Err = task.input.missed()
	}
	return conclude(c, t.printer, outcome)
}

// NeverBegan gives scripts a last event also from a run that failed before its turn, and returns the exit status.
func (t *Terminal) NeverBegan(ctx context.Context, err error) int {
	return report(t.printer, "", agent.Outcome{}.Stopped(ctx, agent.Failed, err))
}

type turnResult struct {
	Type     string           `json:"type"`
	OK       bool             `json:"ok"`
	Text     string           `json:"text"`
	Session  string           `json:"session"`
	Stop     agent.StopReason `json:"stop_reason"`
	Refusals []agent.Refusal  `json:"refusals"`
	Usage    model.Usage      `json:"usage"`
	Error    *fault.Error     `json:"error,omitempty"`
}

// conclude reports a turn and returns the exit status. One that is otherwise
// done counts as refused if a call was blocked, except in plan mode.
func conclude(c *app.Conversation, printer *Printer, outcome agent.Outcome) int {
	first := slices.IndexFunc(outcome.Refusals, blocks)
	if first < 0 || outcome.Stop == agent.Interrupted || c.Executor.Policy.Mode().Plan {
		return report(printer, c.Session, outcome)
	}
	advice := "No flag allows it here."
	if flags := missingFlags(outcome.Refusals); len(flags) > 0 {
		advice = "Run it again with " + strings.Join(flags, " ") + "."
	}
	if outcome.Err == nil {
		outcome.Err = fault.New(outcome.Refusals[first].Code, "a call was refused, so the task may be unfinished. %s", advice)
	} else {
		printer.Emit(event.Notice{Text: "A call was refused. " + advice})
	}
	return report(printer, c.Session, outcome)
}

func blocks(refusal agent.Refusal) bool {
	return refusal.Code == fault.NotAllowed || refusal.Code == fault.NeedsApproval || refusal.Flag != ""
}

func missingFlags(refusals []agent.Refusal) (flags []string) {
	for _, refusal := range refusals {
		if refusal.Flag != "" && !slices.Contains(flags, refusal.Flag) {
			flags = append(flags, refusal.Flag)
		}
	}
	return flags
}

// report prints how a turn ended and returns the exit status.
func report(printer *Printer, session string, outcome agent.Outcome) int {
	printer.Finish()
	printer.receipt()
	result := turnResult{
		Type: "result", OK: outcome.Err == nil, Text: outcome.Text, Session: session,
		Stop: outcome.Stop, Refusals: append([]agent.Refusal{}, outcome.Refusals...), Usage: outcome.Usage,
	}
	if outcome.Err != nil {
		result.Error = fault.From(outcome.Err)
	}
	delivered := printer.deliver(func(s Streams) {
		if s.JSON {
			s.PrintJSON(result)
		} else if !s.OutTerminal && (outcome.Stop == agent.Done || outcome.Stop == agent.Length) {
			s.PrintLine(outcome.Text)
		}
	})
	if !delivered {
		return ExitFailed
	} else if result.OK {
		return ExitDone
	}
	printer.Say("tend: %s", result.Error.Message)
	switch outcome.Stop {
	case agent.Interrupted:
		return ExitInterrupted
	case agent.Done:
		return ExitFor(result.Error)
	default:
		return ExitFailed
	}
}

// Call runs one call without a model and returns the exit status.
func Call(ctx context.Context, c *app.Conversation, streams Streams, name, arguments string) int {
	turn := app.Turn{Author: journal.Author{By: "tend tool", Title: name}, FrontEnd: c.Executor.FrontEnd}
	result := c.Call(ctx, turn, model.Call{ID: "call", Name: name, Arguments: arguments})
	delivered := streams.deliver(func(s Streams) {
		switch {
		case s.JSON:
			s.PrintJSON(result)
		case result.Verbatim && !s.OutTerminal:
			s.Print(result.Text)
		default:
			s.PrintLine(result.Text)
		}
	})
	switch {
	case !delivered:
		return ExitFailed
	case result.OK:
		return ExitDone
	case ctx.Err() != nil:
		return ExitInterrupted
	default:
		return ExitFor(result.Error)
	}
}
