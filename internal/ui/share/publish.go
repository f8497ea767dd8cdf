package share

import (
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/executor/event"
	"tend/internal/executor/policy"
	"tend/internal/model"
	"tend/internal/store/session"
	"tend/internal/tool"
)

// Emit implements [event.Sink]. Guests get about what the host sees: no reasoning, and not the text of what was read.
func (h *Host) Emit(happened event.Event) {
	switch e := happened.(type) {
	case event.UserMessage:
		h.feed.add(Frame{Kind: Message, Name: e.Guest, Text: e.Text})
	case event.Text:
		h.stream(Text, e.Delta)
	case event.Output:
		h.stream(Output, e.Text)
	case event.Notice:
		h.feed.add(Frame{Kind: Notice, Text: e.Text})
	case event.Retry:
		h.feed.add(Frame{Kind: Notice, Text: e.String()})
	case event.ToolCall:
		h.feed.add(Frame{Kind: Call, Text: event.Labelled(e.Agent, strings.TrimSpace(text.VisibleLine(text.Clip(e.Name, 80))+" "+e.Subject))})
	case event.Approval:
		h.feed.add(Frame{Kind: Notice, Text: describeApproval(e)})
	case event.ToolResult:
		if said := describeResult(e.Result); said != "" {
			h.feed.add(Frame{Kind: Result, Text: event.Labelled(e.Call.Agent, said)})
		}
	}
}

func (h *Host) stream(kind Kind, more string) {
	for more != "" {
		piece := text.Head(more, maxText)
		h.feed.add(Frame{Kind: kind, Text: piece})
		more = more[len(piece):]
	}
}

func describeApproval(e event.Approval) string {
	_, changesFiles := e.Effect.(policy.FileChange)
	switch {
	case e.Because != "" && changesFiles:
		return e.Line() + "\n" + e.Effect.Detail()
	case e.Because != "":
		return e.Line()
	case e.Approved:
		return "The host said yes."
	default:
		return "The host said no."
	}
}

func describeResult(result tool.Result) string {
	first, _, _ := strings.Cut(result.Text, "\n")
	switch data := result.Data.(type) {
	case tool.Checklist:
		return strings.Join(data.Lines(), "\n")
	case tool.Reply, tool.ChangeData:
		return first
	case tool.CommandData:
		return result.Text[strings.LastIndexByte(result.Text, '\n')+1:]
	}
	if result.OK {
		return ""
	}
	return text.Clip(first, 300)
}

// Asked shows guests a question that waits for the host.
func (h *Host) Asked(question string) {
	h.feed.add(Frame{Kind: Question, Text: strings.TrimRight(question, "\n")})
}

// TurnEnded tells guests that the model has stopped, and why if it was early.
func (h *Host) TurnEnded(err error) {
	if err != nil {
		h.feed.add(Frame{Kind: Notice, Text: fault.From(err).Message})
	}
	h.feed.add(Frame{Kind: Idle})
}

// Recall shows guests what was said before the sharing began.
func (h *Host) Recall(transcript []session.Entry, toolset *tool.Toolset) {
	for _, entry := range transcript {
		switch message := entry.Message; message.Role {
		case model.User:
			h.Emit(event.UserMessage{Text: message.Typed})
		case model.Assistant:
			h.Emit(event.Text{Delta: message.Text})
			for _, call := range message.Calls {
				h.Emit(event.Announce(toolset, call))
			}
		case model.ToolResult:
			h.Emit(event.ToolResult{Result: tool.Result{OK: !message.IsError, Text: message.Text}})
		}
	}
}
