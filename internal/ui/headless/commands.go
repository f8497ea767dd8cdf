package headless

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"tend/internal/agent"
	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/journal"
)

const plainHelp = `Type a message and press Enter. Ctrl+C stops a turn; /quit or Ctrl+D leaves.
/undo takes back the last turn that changed files, /redo puts it back, /history lists them.
/plan switches read-only mode on or off; /plan TASK switches it on and sends that. /tools lists the tools.
/share lets other terminals watch, /share send lets them send messages too, /share off ends it.
/new starts afresh, /resume [ID] lists conversations or goes on with one, /rewind [N [files]] goes back.
/context shows where the tokens go, /compact [FOCUS] makes room.`

// command runs a slash command, if name is that of one.
func (c *conversation) command(ctx context.Context, name, argument string) (known bool, err error) {
	if argument != "" && slices.Contains([]string{"/help", "/tools", "/history", "/undo", "/redo"}, name) {
		return true, fault.New(fault.Invalid, "%s takes no argument, so nothing was done. Type its name alone.", name)
	}
	switch a, streams := c.agent, c.printer.Streams; name {
	case "/help":
		streams.Say(plainHelp)
	case "/tools":
		ListCapabilities(streams, a.Executor.Toolset)
	case "/history":
		err = ShowHistory(streams, []*journal.Journal{a.Executor.Journal}, HistoryOptions{Limit: DefaultTurns})
	case "/undo", "/redo":
		var reversed journal.Reversed
		reversed, err = a.Reverse(ctx, journal.Action(name[1:]))
		if err == nil {
			ShowReversed(streams, a.Executor.Journal, reversed)
		}
	case "/new":
		a.Reset()
		streams.Say("This is a new conversation.")
	case "/resume":
		err = c.resume(argument)
	case "/rewind":
		err = c.rewind(ctx, strings.Fields(argument))
	case "/compact":
		_, err = a.Compact(ctx, argument)
	case "/context":
		showContext(streams, a.Context())
	case "/share":
		var said string
		said, err = c.guests.Share(ctx, argument)
		if err == nil {
			streams.Say("%s", said)
		}
	default:
		return false, nil
	}
	return true, err
}

// togglePlan never leaves plan mode for a task: that is one to be planned.
func (c *conversation) togglePlan(hasTask bool) {
	mode := c.agent.Executor.Policy.Mode()
	mode.Plan = !mode.Plan || hasTask
	c.agent.Executor.Policy.SetMode(mode)
	c.printer.Say("Plan mode is %s.", map[bool]string{true: "on", false: "off"}[mode.Plan])
}

func (c *conversation) resume(prefix string) error {
	if prefix == "" {
		infos, err := c.agent.Store.List()
		ListSessions(c.printer.Streams, infos, false)
		return err
	}
	info, err := c.agent.Resume(prefix)
	if err == nil {
		c.printer.Say("Going on with %s: %s", info.ID, info.Title)
	}
	return err
}

func (c *conversation) rewind(ctx context.Context, arguments []string) error {
	prompts, err := c.agent.Prompts()
	if err != nil {
		return err
	} else if len(prompts) == 0 {
		return fault.New(fault.NotFound, "there is no message to go back to. Send one first.")
	}
	if len(arguments) == 0 {
		for i, prompt := range prompts {
			c.printer.Say("%3d  %s", i+1, text.VisibleLine(text.Clip(prompt.Message.Typed, 100)))
		}
		c.printer.Say("/rewind N goes back to before message N. /rewind N files also undoes the changes since.")
		return nil
	}
	number, _ := strconv.Atoi(arguments[0])
	files := slices.Equal(arguments[1:], []string{"files"})
	if number < 1 || number > len(prompts) || len(arguments) > 1 && !files {
		return fault.New(fault.Invalid, "/rewind takes a number from 1 to %d, and then the word files if they are to go back too.", len(prompts))
	}
	rewound, err := c.agent.Rewind(ctx, prompts[number-1].ID, files)
	if err != nil {
		return err
	}
	for _, reversed := range rewound.Reversed {
		ShowReversed(c.printer.Streams, c.agent.Executor.Journal, reversed)
	}
	c.printer.Say("Went back to before: %s", rewound.Message.Text)
	return nil
}

func showContext(streams Streams, report agent.Context) {
	for _, part := range report.Parts {
		streams.Say("%8d  %s", part.Tokens, part.Name)
	}
	if report.Window == 0 {
		streams.Say("%8d  tokens, about; the window is not known (--context-window sets it)", report.Used)
	} else {
		streams.Say("%8d  tokens, about: %d%% of the window of %d", report.Used, 100*report.Used/report.Window, report.Window)
	}
}
