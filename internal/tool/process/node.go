package process

import (
	_ "embed"

	"tend/internal/process/sandbox"
	"tend/internal/tool"
)

//go:embed driver.js
var nodeDriver string

func nodeTool(box *sandbox.Sandbox) *tool.Tool {
	node := &interpreter{locate: func(string) (string, []string) { return "Node", []string{"node", "-e", nodeDriver} }}
	return tool.Actor[evalInput, tool.CommandData](tool.Spec{
		Name: "node_eval", Health: confinedBy(box, tool.NeedsProgram("node", "Install Node.js.")),
		Description: "Run JavaScript in a Node process whose variables last between calls. It has require, import() and top-level await, and shows the last value.",
	}, node.plan)
}
