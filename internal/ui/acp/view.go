package acp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"tend/internal/app"
	"tend/internal/base/text"
	"tend/internal/executor/event"
	"tend/internal/files/change"
	"tend/internal/tool"
)

const (
	// An update replaces all of a call's content, so running output is sent as its end, now and then.
	outputTail  = 8 << 10
	outputEvery = 100 * time.Millisecond
)

// view turns a conversation's events into the editor's updates.
type view struct {
	*server
	id      sdk.SessionId
	project *app.Project
	// agent is the same for the whole session, as the editor switches conversations itself.
	agent *app.Conversation

	greeting sync.Once

	showing sync.Mutex
	// early are the notices from before the editor knew the session.
	early   []string
	greeted bool
	calls   map[string]*shownCall
	// changed adds up the turn, for its receipt.
	changed change.Tally
}

// shownCall is a call that has no result yet.
type shownCall struct {
	// effects show what was approved, and stay above the call's output and result.
	effects []sdk.ToolCallContent
	// changes is set if those say all that the result would.
	changes bool
	output  string
	// due sends the output that the editor does not have yet.
	due *time.Timer
}

// send goes on after a cancel, so that every call gets its end. A lost connection ends the turn by itself.
func (v *view) send(update sdk.SessionUpdate) {
	_ = v.editor.SessionUpdate(context.Background(), sdk.SessionNotification{SessionId: v.id, Update: update})
}

// greet sends, once, what had to wait until the editor knew the session.
func (v *view) greet() {
	v.greeting.Do(func() {
		// Reading the commands may give notices, which take the lock.
		commands := slices.Concat(v.project.Commands(), v.project.CustomCommands())
		v.showing.Lock()
		defer v.showing.Unlock()
		v.greeted = true
		v.send(availableCommands(commands))
		for _, notice := range v.early {
			v.notify(notice)
		}
	})
}

// notify quotes tend's own words, to set them apart from the model's.
func (v *view) notify(notice string) {
	if !v.greeted {
		v.early = append(v.early, notice)
		return
	}
	v.send(sdk.UpdateAgentMessageText("\n\n> " + strings.ReplaceAll(text.Visible(notice), "\n", "\n> ") + "\n\n"))
}

// emit implements [event.Sink].
func (v *view) emit(happened event.Event) {
	v.showing.Lock()
	defer v.showing.Unlock()
	switch e := happened.(type) {
	case event.Text:
		if e.Delta != "" {
			v.send(sdk.UpdateAgentMessageText(e.Delta))
		}
	case event.Reasoning:
		v.send(sdk.UpdateAgentThoughtText(e.Delta))
	case event.Notice:
		v.notify(e.Text)
	case event.Retry:
		v.notify(e.String())
	case event.ToolCall:
		v.calls[e.ID] = &shownCall{}
		v.send(v.announce(e))
	case event.Approval:
		v.showApproval(e)
	case event.Output:
		v.showOutput(e.CallID, func(before string) string { return text.Tail(before+e.Text, outputTail) })
	case event.Progress:
		v.showOutput(e.CallID, func(string) string { return describeProgress(e) })
	case event.ToolResult:
		v.showResult(e)
	}
}

func (v *view) announce(call event.ToolCall) sdk.SessionUpdate {
	title := event.Labelled(call.Agent, strings.TrimSpace(text.VisibleLine(text.Clip(call.Name, 80))+" "+call.Subject))
	options := []sdk.ToolCallStartOpt{sdk.WithStartKind(sdk.ToolKindOther), sdk.WithStartStatus(sdk.ToolCallStatusPending)}
	if json.Valid([]byte(call.Arguments)) && len(call.Arguments) <= maxNativeDiff {
		options = append(options, sdk.WithStartRawInput(json.RawMessage(call.Arguments)))
	}
	if t, err := v.agent.Executor.Toolset.Find(call.Name); err == nil {
		options = append(options, sdk.WithStartKind(kindOf(t)), sdk.WithStartLocations(locate(v.agent.Executor.Workspace, call.Arguments)))
	}
	return sdk.StartToolCall(sdk.ToolCallId(call.ID), title, options...)
}

func kindOf(t *tool.Tool) sdk.ToolKind {
	switch {
	case t.Policy == tool.Write:
		return sdk.ToolKindEdit
	case t.Policy == tool.Command:
		return sdk.ToolKindExecute
	case t.Policy == tool.Network:
		return sdk.ToolKindFetch
	case t.Policy == tool.State:
		return sdk.ToolKindThink
	case t.Family == "search":
		return sdk.ToolKindSearch
	default:
		return sdk.ToolKindRead
	}
}

func (v *view) showApproval(e event.Approval) {
	if e.Because != "" {
		fmt.Fprintln(v.log, text.Visible(e.Line()))
	}
	call := v.calls[e.CallID]
	if call == nil || !e.Approved {
		return
	}
	shown := showEffect(v.agent.Executor.Workspace, e.Effect)
	call.effects = append(call.effects, shown.content...)
	call.changes = shown.changes
	v.send(sdk.UpdateToolCall(sdk.ToolCallId(e.CallID),
		sdk.WithUpdateStatus(sdk.ToolCallStatusInProgress), sdk.WithUpdateContent(call.effects), sdk.WithUpdateLocations(shown.locations)))
}

func describeProgress(e event.Progress) string {
	if e.Done == e.Total {
		return ""
	}
	return "copied " + text.Size(e.Done) + " of " + text.Size(e.Total)
}

func (v *view) showOutput(id string, extend func(before string) string) {
	call := v.calls[id]
	if call == nil {
		return
	}
	call.output = extend(call.output)
	if call.due != nil {
		return
	}
	call.due = time.AfterFunc(outputEvery, func() {
		v.showing.Lock()
		defer v.showing.Unlock()
		call.due = nil
		if v.calls[id] == call && call.output != "" {
			v.send(sdk.UpdateToolCall(sdk.ToolCallId(id), sdk.WithUpdateContent(append(slices.Clip(call.effects), plain("", call.output)))))
		}
	})
}

func (v *view) showResult(e event.ToolResult) {
	call := cmp.Or(v.calls[e.Call.ID], &shownCall{})
	delete(v.calls, e.Call.ID)
	if e.Result.Change != nil {
		v.changed.Add(*e.Result.Change)
	}
	status := sdk.ToolCallStatusCompleted
	content := call.effects
	if !e.Result.OK {
		status = sdk.ToolCallStatusFailed
	}
	switch said := plain("", e.Result.Text); {
	case !call.changes:
		content = append(content, said)
	case !e.Result.OK:
		content = []sdk.ToolCallContent{said} // a diff would pass for one that was made
	}
	if !call.changes && e.Result.Change != nil {
		content = append(content, showObserved(*e.Result.Change)...)
	}
	for _, image := range e.Result.Images {
		content = append(content, sdk.ToolContent(imageBlock(image)))
	}
	v.send(sdk.UpdateToolCall(sdk.ToolCallId(e.Call.ID), sdk.WithUpdateStatus(status), sdk.WithUpdateContent(content)))
	if list, ok := e.Result.Data.(tool.Checklist); ok && e.Call.Agent == "" {
		entries := make([]sdk.PlanEntry, len(list.Steps))
		for i, step := range list.Steps {
			entries[i] = sdk.PlanEntry{Content: step.Text, Priority: sdk.PlanEntryPriorityMedium, Status: sdk.PlanEntryStatus(step.Status)}
		}
		v.send(sdk.UpdatePlan(entries...))
	}
}

func (v *view) showUsage() {
	if used := v.agent.Context(); used.Window > 0 {
		v.send(sdk.SessionUpdate{UsageUpdate: &sdk.SessionUsageUpdate{Used: int64(used.Used), Size: int64(used.Window)}})
	}
}

// showReceipt ends a turn that changed files.
func (v *view) showReceipt() {
	v.showing.Lock()
	defer v.showing.Unlock()
	if !v.changed.Empty() {
		v.notify(v.changed.String() + ". /undo takes it back.")
	}
	v.changed = change.Tally{}
}
