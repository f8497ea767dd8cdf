package app

import (
	"context"
	"fmt"
	"strings"

	"tend/internal/tool"
)

var toolsCommand = Command{Name: "tools", Summary: "list the tools, with their health and gates", Anytime: true, Run: listTools}

// Tools is the reply to /tools.
type Tools []tool.Descriptor

func (t Tools) String() string {
	var out strings.Builder
	for _, d := range t {
		remark := d.Health.Detail
		if remark == "" && d.UI.Closed != "" {
			remark = "closed: " + d.UI.Closed
		}
		out.WriteString(strings.TrimSpace(fmt.Sprintf("%-18s %-12s %-8s %-12s %s", d.Name, d.Family, d.Policy, d.Health.State, remark)) + "\n")
	}
	return out.String()
}

func listTools(_ context.Context, c *Conversation, _ string) (Reply, error) {
	return Tools(c.Executor.Toolset.Descriptors()), nil
}
