package headless

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"tend/internal/base/text"
	"tend/internal/store/session"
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
	transcript, err := info.TranscriptWithSummaries()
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
		deleted = append(deleted, info.ID)
		if !streams.JSON {
			streams.PrintLine(text.VisibleLine("Deleted " + info.ID + ": " + info.Title))
		}
	}
	if streams.JSON {
		streams.PrintJSON(tool.Result{OK: true, Text: "Deleted " + strings.Join(deleted, ", ") + ".", Data: deleted})
	}
	return nil
}
