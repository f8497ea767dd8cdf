package headless

import (
	"fmt"
	"slices"
	"strings"

	"tend/internal/app"
	"tend/internal/tool"
)

const capabilitiesVersion = 1

// ListTools prints the tools that can run now.
func ListTools(streams Streams, descriptors []tool.Descriptor) {
	descriptors = slices.DeleteFunc(descriptors, func(d tool.Descriptor) bool { return !d.UI.Executable })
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
func ListCapabilities(streams Streams, descriptors []tool.Descriptor) {
	if streams.JSON {
		streams.PrintJSON(struct {
			Version      int               `json:"version"`
			Capabilities []tool.Descriptor `json:"capabilities"`
		}{capabilitiesVersion, descriptors})
		return
	}
	streams.Print(app.Tools(descriptors).String())
}
