package headless

import (
	"strings"

	"tend/internal/app"
	"tend/internal/base/text"
	"tend/internal/tool"
)

const plainKeys = "Type a message and press Enter. Ctrl+C stops a turn; /quit or Ctrl+D leaves."

// showReply prints what a slash command found on standard output, and what it says on standard error.
func showReply(streams Streams, reply app.Reply) {
	switch reply := reply.(type) {
	case nil, app.Prompt:
	case app.Help:
		streams.Say("%s%s", reply, plainKeys)
	case app.Tools:
		ListCapabilities(streams, reply)
	case app.History:
		ShowHistory(streams, reply, HistoryOptions{Limit: DefaultTurns})
	case app.Sessions:
		ListSessions(streams, reply, false)
	case app.Reversed:
		ShowReversed(streams, reply)
	case app.Diff:
		showDiff(streams, reply)
	case app.Rewound:
		for _, undone := range reply.Undone {
			ShowReversed(streams, undone)
		}
		streams.Say("%s", reply)
	default:
		if said := strings.TrimRight(reply.String(), "\n"); said != "" {
			streams.Say("%s", said)
		}
	}
}

func showDiff(streams Streams, diff app.Diff) {
	shown := text.Valid(diff.String())
	if streams.JSON {
		streams.PrintJSON(tool.Result{OK: true, Text: shown})
	} else {
		streams.PrintLine(shown)
	}
}
