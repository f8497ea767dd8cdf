package agent

import (
	"strings"

	"tend/internal/tool"
)

// recordResult takes from a result what must outlast it, and returns the user's own
// words in it, which compaction keeps as it does their messages.
func (a *Agent) recordResult(result tool.Result) (typed string) {
	var replies []tool.Reply
	switch data := result.Data.(type) {
	case tool.Checklist:
		a.Pinned = data.String()
	case tool.Reply:
		if data.Answer != "" {
			// An answer to one child is no reason to lift what was denied to another.
			replies = []tool.Reply{data}
			a.answered = !a.isChild
		}
	case tool.Delegation:
		for _, report := range data.Reports {
			replies = append(replies, report.Replies...)
		}
	}
	if !result.OK && result.Error.Code.IsRefusal() {
		a.answered = false // the refusal is the later word
	}
	lines := make([]string, len(replies))
	for i, reply := range replies {
		lines[i] = reply.String()
	}
	return strings.Join(lines, "\n")
}
