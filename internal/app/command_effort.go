package app

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/model"
)

var effortCommand = Command{Name: "effort", Usage: "[LEVEL]", Summary: "show or set how hard the model thinks", Run: setEffort}

func setEffort(_ context.Context, c *Conversation, level string) (Reply, error) {
	const levels = "off, low, medium, high or max"
	if level == "" {
		return Text("The effort is " + cmp.Or(string(c.Effort), "the model's usual one") + ". /effort takes " + levels + "."), nil
	}
	effort := model.Effort(strings.ToLower(level))
	if !slices.Contains(model.Efforts, effort) {
		return nil, fault.New(fault.Invalid, "there is no effort %q. Give %s.", level, levels)
	}
	c.Effort = effort
	c.project.options.Effort = string(effort) // for the conversations that follow
	return Text("The effort is " + string(effort) + "."), nil
}
