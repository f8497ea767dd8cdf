package console

import (
	"slices"

	"tend/internal/app"
	"tend/internal/ui/console/look"
	"tend/internal/ui/console/show"
)

// render lays out a slash command's reply.
func render(reply app.Reply, width int) []look.Line {
	switch reply := reply.(type) {
	case nil, app.Prompt, app.Resumed:
		return nil
	case app.Diff:
		return show.Preview(reply.Preview, width)
	case app.Reviewed:
		return append(show.Remark(reply.Headline, width), show.Preview(reply.Preview, width)...)
	case app.Reversed:
		return show.Reversed(reply.Reversed, reply.Journal, width)
	case app.History:
		return renderHistory(reply, width)
	case app.Context:
		lines := show.Context(reply.Context, width)
		for _, loaded := range reply.Loaded {
			lines = append(lines, show.Remark(loaded, width)...)
		}
		return lines
	case app.Tools:
		return show.Tools(reply, width)
	case app.Help:
		return renderHelp(reply, width)
	case app.Rewound:
		var lines []look.Line
		for _, undone := range reply.Undone {
			lines = append(lines, render(undone, width)...)
			lines = append(lines, nil)
		}
		return append(lines, show.Remark("Went back. The message is in the draft again.", width)...)
	case app.ModeChanged:
		if reply.Mode.Plan {
			return show.Remark("Plan mode is on: tend only reads, until you leave it with /plan or shift+tab.", width)
		}
	}
	return show.Remark(reply.String(), width)
}

func renderHistory(history app.History, width int) []look.Line {
	if len(history) == 0 {
		return show.Remark(history.String(), width)
	}
	turns, note := history.Latest()
	lines := show.Remark(note, width)
	for _, turn := range slices.Backward(turns) {
		if len(lines) > 0 {
			lines = append(lines, nil)
		}
		lines = append(lines, show.Turn(turn, width)...)
	}
	return lines
}

func renderHelp(commands app.Help, width int) []look.Line {
	var pairs []show.Pair
	for _, command := range commands {
		pairs = append(pairs, show.Pair{Term: term(command).With(look.Accent), About: look.Plain.Of(command.Summary)})
	}
	pairs = append(pairs, show.Pair{})
	for _, key := range [][2]string{
		{"@path", "attach a file, a folder's listing or an image"},
		{"!command", "run it yourself; the model gets its output"},
		{"ctrl+v", "attach the clipboard's image"},
		{"ctrl+j", `a new line; also shift+enter, or \ and enter`},
		{"ctrl+g", "write the message in your editor"},
		{"up, ctrl+r", "earlier messages; those that contain the draft"},
		{"ctrl+o", "expand calls, or scroll through a question"},
		{"shift+tab", "the mode: ask, edits, undoable or plan"},
		{"esc", "stop the turn"},
		{"ctrl+d", "leave"},
	} {
		pairs = append(pairs, show.Pair{Term: look.Accent.Of(key[0]), About: look.Plain.Of(key[1])})
	}
	return show.Pairs(pairs, width)
}
