package session

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"tend/internal/base/text"
	"tend/internal/model"
)

// Markdown renders a transcript. Unless it is to be full, a call and its result get a line each.
func Markdown(info Info, transcript []Entry, full bool) string {
	var out strings.Builder
	fmt.Fprintf(&out, "# %s\n\nConversation %s in %s, begun %s with %s.\n", info.Title, info.ID, info.Project, info.Created.Local().Format(time.DateTime), info.Model)
	calls := map[string]model.Call{}
	answering := false
	for _, entry := range transcript {
		m := entry.Message
		if m.Digest != nil {
			answering = false
			fmt.Fprintf(&out, "\n## Summary, %s\n\nThe conversation was compacted, and the model went on from these notes:\n\n%s\n", entry.Time.Local().Format(time.DateTime), strings.TrimSpace(m.Digest.Summary))
			continue
		}
		switch m.Role {
		case model.User:
			answering = false
			fmt.Fprintf(&out, "\n## You, %s\n\n%s\n", entry.Time.Local().Format(time.DateTime), strings.TrimSpace(m.Typed))
		case model.Assistant:
			if !answering {
				answering = true
				out.WriteString("\n## tend\n")
			}
			if said := strings.TrimSpace(m.Text); said != "" {
				out.WriteString("\n" + said + "\n")
			}
			for _, call := range m.Calls {
				calls[call.ID] = call
			}
		case model.ToolResult:
			out.WriteString("\n" + Fenced("", describeCall(calls[m.CallID], m.Text, full)))
		}
		if len(m.Images) > 0 {
			fmt.Fprintf(&out, "\n(%s)\n", text.Count(len(m.Images), "image"))
		}
	}
	return out.String()
}

func describeCall(call model.Call, result string, full bool) string {
	const width = 160
	asked := cmp.Or(call.Name, "(a lost call)") + " " + call.Arguments
	if !full {
		first, _, _ := strings.Cut(result, "\n")
		asked, result = text.VisibleLine(text.Clip(asked, width)), text.Clip(first, width)
	}
	return "> " + asked + "\n" + strings.TrimSuffix(result, "\n")
}

// Fenced returns a block of code in Markdown, with a fence that nothing in the content can close.
func Fenced(language, content string) string {
	longest, run := 2, 0
	for i := range len(content) {
		run++
		if content[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + language + "\n" + content + "\n" + fence + "\n"
}
