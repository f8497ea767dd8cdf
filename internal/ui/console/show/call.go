package show

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/executor/event"
	"tend/internal/files/change"
	"tend/internal/tool"
	"tend/internal/ui/console/look"
)

// How many lines of each kind of result follow a call's line.
const (
	outputLines = 4
	changeLines = 14
	errorLines  = 3
)

// Call returns a call's one line: a mark, the tool, its main argument and a remark.
func Call(mark look.Line, call event.ToolCall, remark look.Line, width int) look.Line {
	head := look.Join(mark, look.Spaces(1), Agent(call.Agent), look.Bold.Of(text.Clip(call.Name, 40)))
	if subject := subjectOf(call); subject != "" {
		room := max(width-head.Width()-remark.Width()-4, 12)
		head = look.Join(head, look.Spaces(1), look.Plain.Of(subject).Clip(room))
	}
	return look.Dotted(head, remark).Clip(width)
}

// subjectOf leaves out a main argument that is a structure, as JSON helps nobody at a glance.
func subjectOf(call event.ToolCall) string {
	var names []string
	if json.Unmarshal([]byte(call.Subject), &names) == nil {
		return strings.Join(names, ", ")
	}
	if strings.HasPrefix(call.Subject, "[{") || strings.HasPrefix(call.Subject, `{"`) {
		return ""
	}
	return call.Subject
}

// Finished renders a call that has ended: its line, and a glimpse of what
// matters in its result. seen says that the person has been shown its effect.
func Finished(done event.ToolResult, seen bool, width int) []look.Line {
	result := done.Result
	lines := []look.Line{headline(done, width)}
	if data, ok := result.Data.(tool.CommandData); ok {
		output := strings.Split(strings.TrimSuffix(result.Text, "\n"), "\n")
		if data.Exit != nil && output[len(output)-1] == fmt.Sprintf("[exit %d]", *data.Exit) {
			output = output[:len(output)-1]
		}
		if result.Change != nil { // its diff follows
			output = slices.DeleteFunc(output, func(line string) bool { return strings.HasPrefix(line, "[files: ") })
		}
		if hidden := len(output) - outputLines; hidden > 1 {
			lines = append(lines, more(hidden, "earlier line"))
			output = output[hidden:]
		}
		lines = append(lines, Output(output, width)...)
		seen = false
	}
	if list, ok := result.Data.(tool.Checklist); ok {
		return append(lines, checklist(list, width)...)
	}
	if !result.OK && (!seen || result.Error.Code != fault.Denied) {
		message := look.Paragraph(look.Spaces(2), width, look.Faint.Lines(text.Clip(result.Error.Message, 2000))...)
		lines = append(lines, glimpse(message, errorLines)...)
		seen = false
	}
	if result.Change != nil && !seen {
		lines = append(lines, glimpse(changeBody(done, width), changeLines)...)
	}
	return lines
}

// changeBody does not repeat a name that the call's line has.
func changeBody(done event.ToolResult, width int) []look.Line {
	preview := *done.Result.Change
	if len(preview.Diffs) == 1 && len(preview.Table.Rows) == 0 && preview.Diffs[0].To == done.Call.Subject {
		return slices.Concat(diffBody(preview.Diffs[0], width, changeLines), remarks(preview.Warnings, preview.Notes, width))
	}
	return Preview(preview, width)
}

// Expanded renders all of a call: its arguments, the text that the model got, and its change.
func Expanded(done event.ToolResult, width int) []look.Line {
	lines := []look.Line{headline(done, width)}
	if data, ok := done.Result.Data.(tool.CommandData); ok {
		lines = append(lines, script(data.Preview, width)...)
	} else if done.Result.Change == nil {
		lines = append(lines, look.Indent(look.Spaces(2), look.Faint.Of(done.Call.Arguments).Fold(width-2))...)
	}
	if done.Result.Change != nil {
		lines = append(gap(lines), Preview(*done.Result.Change, width)...)
	}
	lines = gap(lines)
	for _, line := range look.Plain.Lines(done.Result.Text) {
		lines = append(lines, look.Indent(look.Spaces(2), line.Fold(width-2))...)
	}
	return lines
}

func headline(done event.ToolResult, width int) look.Line {
	result := done.Result
	mark := look.Good.Of("✓")
	remark := look.Faint.Of(text.Count(strings.Count(strings.TrimSuffix(result.Text, "\n"), "\n")+1, "line"))
	data, isCommand := result.Data.(tool.CommandData)
	list, isList := result.Data.(tool.Checklist)
	_, isReply := result.Data.(tool.Reply)
	switch {
	case !result.OK && result.Error.Code.IsRefusal():
		mark, remark = look.Caution.Of("✗"), look.Caution.Of(strings.ReplaceAll(string(result.Error.Code), "_", " "))
	case !result.OK:
		mark, remark = look.Bad.Of("✗"), look.Bad.Of(strings.ReplaceAll(string(result.Error.Code), "_", " "))
	case isCommand && data.Exit != nil && *data.Exit != 0:
		mark, remark = look.Bad.Of("✗"), look.Bad.Of("exit "+strconv.Itoa(*data.Exit))
	case isCommand, isReply:
		remark = nil
	case result.Change != nil:
		remark = changeRemark(*result.Change)
	case isList:
		remark = look.Faint.Of(list.Progress())
	case len(result.Images) > 0:
		remark = look.Faint.Of(text.Count(len(result.Images), "image"))
	}
	return Call(mark, done.Call, remark, width)
}

func changeRemark(preview change.Preview) look.Line {
	var tally Tally
	tally.Add(preview)
	if len(preview.Diffs) == 1 && len(preview.Table.Rows) == 0 {
		return counts(tally.Added, tally.Removed)
	}
	return look.Dotted(look.Faint.Of(tally.Amount()), counts(tally.Added, tally.Removed))
}

// AutoApproved renders the line that an effect leaves if nobody was asked.
func AutoApproved(approval event.Approval, width int) []look.Line {
	because := look.Faint.Of(" [" + approval.Because + "]")
	what := look.Faint.Of("auto-approved: " + event.Labelled(approval.Agent, approval.Effect.Summary()))
	return look.Join(what.Clip(max(2*width-because.Width(), width)), because).Wrap(width)
}

// Output renders some lines that a command printed, one row each.
func Output(output []string, width int) []look.Line {
	lines := make([]look.Line, len(output))
	for i, line := range output {
		lines[i] = look.Faint.Of("  │ " + text.Clip(line, 4*width)).Clip(width)
	}
	return lines
}

func glimpse(lines []look.Line, most int) []look.Line {
	if len(lines) <= most+1 {
		return lines
	}
	return append(lines[:most:most], more(len(lines)-most, "more line"))
}

func more(n int, noun string) look.Line {
	return look.Faint.Of("  … " + text.Count(n, noun) + " · ctrl+o shows all")
}

// Progress renders how far a copy has come, unless it is over.
func Progress(progress event.Progress) look.Line {
	const cells = 16
	if progress.Done >= progress.Total {
		return nil
	}
	percent := int(100 * progress.Done / max(progress.Total, 1))
	filled := min(percent*cells/100, cells)
	return look.Join(look.Accent.Of(strings.Repeat("━", filled)), look.Faint.Of(strings.Repeat("─", cells-filled)),
		look.Faint.Of(fmt.Sprintf(" %d%% of %s", percent, text.Size(progress.Total))))
}

// Agent returns the label that goes before a child agent's line.
func Agent(name string) look.Line {
	if name == "" {
		return nil
	}
	return look.Keyword.Of("[" + name + "] ")
}

func checklist(list tool.Checklist, width int) []look.Line {
	var lines []look.Line
	for _, step := range list.Steps {
		mark := look.Faint.Of("  ○ ")
		style := look.Plain
		switch step.Status {
		case tool.Completed:
			mark = look.Good.Of("  ● ")
			style = look.Faint
		case tool.InProgress:
			mark = look.Accent.Of("  ◐ ")
			style = look.Bold
		}
		lines = append(lines, look.Paragraph(mark, width, style.Of(step.Text))...)
	}
	return lines
}
