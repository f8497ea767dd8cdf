package console

import (
	"cmp"
	"slices"
	"strings"

	"tend/internal/base/text"
	"tend/internal/executor/event"
	"tend/internal/executor/policy"
	"tend/internal/tool"
	"tend/internal/ui/console/look"
	"tend/internal/ui/console/markdown"
	"tend/internal/ui/console/show"
)

const (
	// keptOutput is the bytes of a running command's output that its tail is taken from.
	keptOutput = 8 << 10
	tailRows   = 6
	// keptCalls is how many finished calls can be expanded.
	keptCalls = 100
	// widestProse keeps lines readable in a very wide window.
	widestProse = 120
)

// activity is what is unfinished in a turn.
type activity struct {
	answer    markdown.Stream
	reasoning string
	draft     *show.Draft
	running   []*runningCall
	// progress is that of a copy outside any call, such as an undo.
	progress event.Progress
	// step is the item of the model's checklist that it works on.
	step string
	// finished are the latest calls, and changed sums up those of this turn.
	finished []event.ToolResult
	changed  show.Tally
}

type runningCall struct {
	event.ToolCall
	output   string
	progress event.Progress
	// seen is set once the person has been shown the call's effect.
	seen bool
	// effect is what was last approved for it.
	effect policy.Effect
}

func (a *activity) call(id string) *runningCall {
	if at := slices.IndexFunc(a.running, func(call *runningCall) bool { return call.ID == id }); at >= 0 {
		return a.running[at]
	}
	return &runningCall{} // an event that outlasts its call changes nothing
}

func (a *activity) label() string {
	if a.reasoning != "" {
		return "Thinking"
	}
	return cmp.Or(a.step, "Working")
}

func (s *screen) proseWidth() int { return min(s.width, widestProse) }

func (s *screen) happened(e event.Event) {
	a := &s.activity
	switch e := e.(type) {
	case event.Text:
		a.reasoning = ""
		s.out.add(prose, a.answer.Write(e.Delta, s.proseWidth()))
	case event.Reasoning:
		a.reasoning = text.Tail(a.reasoning+e.Delta, 2<<10)
	case event.Arguments:
		if a.draft == nil || a.draft.Index != e.Index {
			a.draft = &show.Draft{Index: e.Index}
			a.reasoning = ""
		}
		a.draft.Write(e.CallDelta)
	case event.Retry:
		s.endAnswer()
		s.out.add(block, show.Notice(e.String(), s.width))
	case event.Response:
		s.endAnswer()
		s.status.turn = s.status.turn.Plus(e.Usage)
		s.measureContext()
	case event.UserMessage:
		if len(s.steered) > 0 {
			s.echo(s.steered[0])
			s.steered = s.steered[1:]
		}
	case event.ToolCall:
		a.running = append(a.running, &runningCall{ToolCall: e})
	case event.Approval:
		call := a.call(e.CallID)
		call.seen = e.Because == ""
		call.effect = e.Effect
		s.readMode()
		if e.Because != "" {
			s.out.add(row, show.AutoApproved(e, s.width))
			s.out.last = row
		}
	case event.Output:
		call := a.call(e.CallID)
		call.output = text.Tail(call.output+e.Text, keptOutput)
	case event.Progress:
		a.call(e.CallID).progress = e
		if e.CallID == "" {
			a.progress = e
		}
	case event.ToolResult:
		s.callEnded(e)
		s.checkJobs()
	case event.Notice:
		s.out.add(block, show.Notice(e.Text, s.width))
		if e.Change != nil {
			a.changed.Add(*e.Change)
		}
	}
}

// endAnswer prints what is left of the model's message.
func (s *screen) endAnswer() {
	a := &s.activity
	s.out.add(prose, a.answer.Close(s.proseWidth()))
	if s.out.last == prose {
		s.out.last = block
	}
	a.reasoning = ""
	a.draft = nil
}

func (s *screen) callEnded(done event.ToolResult) {
	a := &s.activity
	call := a.call(done.Call.ID)
	a.running = slices.DeleteFunc(a.running, func(other *runningCall) bool { return other == call })
	s.out.add(row, finished(done, call.seen, s.width))
	if done.Result.Change != nil {
		a.changed.Add(*done.Result.Change)
		a.changed.Lasting = a.changed.Lasting || beyondUndo(call.effect)
	}
	if list, ok := done.Result.Data.(tool.Checklist); ok && done.Call.Agent == "" {
		a.step = ""
		if at := slices.IndexFunc(list.Steps, func(step tool.Step) bool { return step.Status == tool.InProgress }); at >= 0 {
			a.step = list.Steps[at].Text
		}
	}
	a.finished = append(a.finished[max(len(a.finished)-keptCalls+1, 0):], done)
	s.measureContext()
}

func beyondUndo(effect policy.Effect) bool {
	switch effect := effect.(type) {
	case policy.FileChange:
		return effect.Irreversible
	case policy.Action:
		return !effect.Proposed.Local
	default:
		return false
	}
}

// activityRows are spaced as they will be in the transcript, so nothing jumps when they get there.
func (s *screen) activityRows() []look.Line {
	if s.job == nil || s.dialogShown() {
		return nil
	}
	a := &s.activity
	future := transcript{last: s.out.last}
	future.add(prose, a.answer.Live(s.proseWidth()))
	if thought := strings.TrimSpace(a.reasoning); thought != "" {
		future.add(block, look.Last(look.Paragraph(look.Spaces(2), s.proseWidth(), (look.Faint|look.Italic).Lines(thought)...), 3))
	}
	mark := look.Accent.Of("•")
	for _, call := range a.running {
		lines := []look.Line{show.Call(mark, call.ToolCall, show.Progress(call.progress), s.width)}
		if output := strings.TrimRight(call.output, "\n"); output != "" {
			tail := strings.Split(output, "\n")
			lines = append(lines, show.Output(tail[max(len(tail)-tailRows, 0):], s.width)...)
		}
		future.add(row, lines)
	}
	if a.draft != nil {
		future.add(row, a.draft.Lines(mark, s.width))
	}
	if bar := show.Progress(a.progress); bar != nil {
		future.add(block, []look.Line{bar})
	}
	return future.pending
}
