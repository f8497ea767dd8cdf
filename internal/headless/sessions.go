package headless

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"tend/internal/agent"
	"tend/internal/fault"
	"tend/internal/session"
	"tend/internal/text"
	"tend/internal/tool"
)

// ListSessions prints one line for each conversation.
func ListSessions(streams Streams, infos []session.Info, withProject bool) {
	if streams.JSON {
		streams.PrintJSON(infos)
		return
	}
	for _, info := range infos {
		line := fmt.Sprintf("%s  %s  %s", info.ID, info.Updated.Local().Format(time.DateTime), info.Title)
		if withProject {
			line += "  in " + info.Project
		}
		streams.PrintLine(text.VisibleLine(line))
	}
	if len(infos) == 0 {
		streams.Print("No conversations yet.\n")
	}
}

type sessionRecord struct {
	session.Info
	Entries []session.Entry `json:"entries"`
}

// ShowSession prints a conversation as Markdown.
func ShowSession(streams Streams, info session.Info, full bool) error {
	transcript, err := info.Transcript()
	if err != nil {
		return err
	}
	if streams.JSON {
		streams.PrintJSON(sessionRecord{info, append([]session.Entry{}, transcript...)})
	} else {
		streams.Print(session.Markdown(info, transcript, full))
	}
	return nil
}

// DeleteSessions deletes conversations in order, and stops at one that is in use.
func DeleteSessions(streams Streams, infos []session.Info) error {
	var deleted []string
	for _, info := range infos {
		if slices.Contains(deleted, info.ID) {
			continue
		}
		if err := info.Delete(); err != nil {
			return err
		}
		if deleted = append(deleted, info.ID); !streams.JSON {
			streams.PrintLine(text.VisibleLine("Deleted " + info.ID + ": " + info.Title))
		}
	}
	if streams.JSON {
		streams.PrintJSON(tool.Result{OK: true, Text: "Deleted " + strings.Join(deleted, ", ") + ".", Data: deleted})
	}
	return nil
}

const sessionHelp = `/new starts afresh, /resume [ID] lists conversations or goes on with one, /rewind [N [files]] goes back.
/context shows where the tokens go, /compact [FOCUS] makes room.`

// sessionCommand runs a slash command that is about the conversation itself, if line is one.
func sessionCommand(ctx context.Context, a *agent.Agent, printer *Printer, line string) (known bool, err error) {
	name, argument, _ := strings.Cut(line, " ")
	switch argument = strings.TrimSpace(argument); name {
	case "/new":
		a.Reset()
		printer.Say("This is a new conversation.")
	case "/resume":
		err = resume(a, printer, argument)
	case "/rewind":
		err = rewind(ctx, a, printer, strings.Fields(argument))
	case "/compact":
		_, err = a.Compact(ctx, argument)
	case "/context":
		showContext(printer.Streams, a.Context())
	default:
		return false, nil
	}
	return true, err
}

func resume(a *agent.Agent, printer *Printer, prefix string) error {
	if prefix == "" {
		infos, err := a.Store.List()
		ListSessions(printer.Streams, infos, false)
		return err
	}
	info, err := a.Resume(prefix)
	if err == nil {
		printer.Say("Going on with %s: %s", info.ID, info.Title)
	}
	return err
}

func rewind(ctx context.Context, a *agent.Agent, printer *Printer, arguments []string) error {
	prompts, err := a.Prompts()
	if err != nil {
		return err
	} else if len(prompts) == 0 {
		return fault.New(fault.NotFound, "there is no message to go back to. Send one first.")
	}
	if len(arguments) == 0 {
		for i, prompt := range prompts {
			printer.Say("%3d  %s", i+1, text.VisibleLine(text.Clip(prompt.Message.Typed, 100)))
		}
		printer.Say("/rewind N goes back to before message N. /rewind N files also undoes the changes since.")
		return nil
	}
	number, _ := strconv.Atoi(arguments[0])
	files := slices.Equal(arguments[1:], []string{"files"})
	if number < 1 || number > len(prompts) || len(arguments) > 1 && !files {
		return fault.New(fault.Invalid, "/rewind takes a number from 1 to %d, and then the word files if they are to go back too.", len(prompts))
	}
	rewound, err := a.Rewind(ctx, prompts[number-1].ID, files)
	if err != nil {
		return err
	}
	for _, flipped := range rewound.Flipped {
		ShowFlipped(printer.Streams, a.Executor.Journal, flipped)
	}
	printer.Say("Went back to before: %s", rewound.Message.Text)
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
