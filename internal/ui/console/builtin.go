package console

import (
	"context"
	"fmt"
	"slices"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/executor/policy"
	"tend/internal/journal"
	"tend/internal/ui/console/look"
	"tend/internal/ui/console/show"
)

func (c *Console) ownCommands() []Command {
	return []Command{
		{Name: "plan", Usage: "[TASK]", Summary: "switch read-only mode on or off", Anytime: true, instant: (*screen).togglePlan},
		{Name: "diff", Summary: "show all that this conversation changed", Anytime: true, Run: bare(c.diff)},
		{Name: "undo", Summary: "take back the last turn that changed files", Run: bare(c.reverse(journal.Undo))},
		{Name: "redo", Summary: "put back what was undone", Run: bare(c.reverse(journal.Redo))},
		{Name: "history", Summary: "list what changed here, turn by turn", Anytime: true, Run: bare(c.history)},
		{Name: "rewind", Summary: "go back to an earlier message", Run: bare(c.rewind)},
		{Name: "context", Summary: "show where the tokens go", Anytime: true, Run: bare(c.context)},
		{Name: "compact", Usage: "[FOCUS]", Summary: "summarise the conversation to make room", Run: c.compact},
		{Name: "resume", Usage: "[ID]", Summary: "go on with an earlier conversation", Run: c.resume},
		{Name: "new", Summary: "start a new conversation", Run: bare(c.renew)},
		{Name: "tools", Summary: "list the tools, with their health and gates", Anytime: true, Run: bare(c.tools)},
		{Name: "help", Summary: "list the commands and keys", Anytime: true, Run: bare(c.help)},
		{Name: "quit", Summary: "leave", Anytime: true, instant: func(s *screen, _ outgoing) { s.leave() }},
	}
}

// bare refuses an argument, so that "/undo 3" does not undo something else than was meant.
func bare(run func(context.Context) (Reply, error)) func(context.Context, string) (Reply, error) {
	return func(ctx context.Context, argument string) (Reply, error) {
		if argument != "" {
			return Reply{}, fault.New(fault.Invalid, "this command takes no argument, so nothing was done. Type its name alone.")
		}
		return run(ctx)
	}
}

// togglePlan never leaves plan mode for a task: that is one to be planned.
func (s *screen) togglePlan(task outgoing) {
	hasTask := task.draft.Text != ""
	s.changeMode(func(mode *policy.Mode) { mode.Plan = !mode.Plan || hasTask })
	said := "Plan mode is off."
	if s.status.mode.Plan {
		said = "Plan mode is on: tend only reads, until you leave it with /plan or shift+tab."
	}
	s.out.add(block, show.Remark(said, s.width))
	if hasTask {
		s.send(task)
	}
}

func (c *Console) showable(abs string) bool { return !c.Agent().Executor.Workspace.IsPrivate(abs) }

func (c *Console) diff(context.Context) (Reply, error) {
	a := c.Agent()
	preview, err := a.Executor.Journal.NetChange(a.Owns, c.showable)
	if err != nil {
		return Reply{}, err
	} else if len(preview.Diffs)+len(preview.Table.Rows) == 0 {
		return Reply{Text: "This conversation has changed nothing."}, nil
	}
	return Reply{lines: show.Preview(preview, c.columns())}, nil
}

func (c *Console) reverse(action journal.Action) func(context.Context) (Reply, error) {
	return func(ctx context.Context) (Reply, error) {
		reversed, err := c.Agent().Reverse(ctx, action)
		if err != nil {
			return Reply{}, err
		}
		return Reply{lines: show.Reversed(reversed, c.Agent().Executor.Journal, c.columns())}, nil
	}
}

func (c *Console) history(context.Context) (Reply, error) {
	const most = 10
	turns, err := journal.Timeline([]*journal.Journal{c.Agent().Executor.Journal})
	if err != nil {
		return Reply{}, err
	} else if len(turns) == 0 {
		return Reply{Text: "No changes yet."}, nil
	}
	if len(turns) > most {
		c.Say(fmt.Sprintf("`tend history` also shows %s.", text.Count(len(turns)-most, "earlier turn")))
	}
	var lines []look.Line
	for _, turn := range slices.Backward(turns[:min(len(turns), most)]) {
		lines = append(append(lines, nil), show.Turn(turn, c.columns())...)
	}
	return Reply{lines: lines[1:]}, nil
}

func (c *Console) context(context.Context) (Reply, error) {
	return Reply{lines: show.Context(c.Agent().Context(), c.columns())}, nil
}

func (c *Console) compact(ctx context.Context, focus string) (Reply, error) {
	used, err := c.Agent().Compact(ctx, focus)
	c.post(func(s *screen) { s.status.settle(used) })
	return Reply{}, err
}

func (c *Console) tools(context.Context) (Reply, error) {
	return Reply{lines: show.Tools(c.Agent().Executor.Toolset.Descriptors(), c.columns())}, nil
}

func (c *Console) help(ctx context.Context) (Reply, error) {
	var pairs []show.Pair
	for _, command := range slices.Concat(c.commands, c.listed(ctx)) {
		pairs = append(pairs, show.Pair{Term: command.term().With(look.Accent), About: look.Plain.Of(command.Summary)})
	}
	pairs = append(pairs, show.Pair{})
	for _, key := range [][2]string{
		{"@path", "attach a file, a folder's listing or an image"},
		{"ctrl+v", "attach the clipboard's image"},
		{"ctrl+j", `a new line; also shift+enter, or \ and enter`},
		{"ctrl+g", "write the message in your editor"},
		{"up, ctrl+r", "earlier messages; those that contain the draft"},
		{"ctrl+o", "expand calls, or scroll through a question"},
		{"shift+tab", "ask first, approve edits, or plan"},
		{"esc", "stop the turn"},
		{"ctrl+d", "leave"},
	} {
		pairs = append(pairs, show.Pair{Term: look.Accent.Of(key[0]), About: look.Plain.Of(key[1])})
	}
	return Reply{lines: show.Pairs(pairs, c.columns())}, nil
}
