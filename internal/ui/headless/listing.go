package headless

import (
	"fmt"
	"slices"
	"strings"

	"tend/internal/tool"
)

const capabilitiesVersion = 1

// ListTools prints the tools that can run now.
func ListTools(streams Streams, toolset *tool.Toolset) {
	descriptors := slices.DeleteFunc(toolset.Descriptors(), func(d tool.Descriptor) bool { return !d.UI.Executable })
	if streams.JSON {
		streams.PrintJSON(descriptors)
		return
	}
	for _, d := range descriptors {
		sentence, _, _ := strings.Cut(d.Description, ". ")
		streams.Print(fmt.Sprintf("%-18s %-8s %s\n", d.Name, d.Policy, strings.TrimRight(sentence, ".:")))
	}
}

// ListCapabilities prints every tool with its health and gate.
func ListCapabilities(streams Streams, toolset *tool.Toolset) {
	descriptors := toolset.Descriptors()
	if streams.JSON {
		streams.PrintJSON(struct {
			Version      int               `json:"version"`
			Capabilities []tool.Descriptor `json:"capabilities"`
		}{capabilitiesVersion, descriptors})
		return
	}
	for _, d := range descriptors {
		remark := d.Health.Detail
		if remark == "" && d.UI.Closed != "" {
			remark = "closed: " + d.UI.Closed
		}
		streams.Print(strings.TrimSpace(fmt.Sprintf("%-18s %-12s %-8s %-12s %s", d.Name, d.Family, d.Policy, d.Health.State, remark)) + "\n")
	}
}
