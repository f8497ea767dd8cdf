package app

import (
	"context"
	"slices"
	"strings"

	"tend/internal/base/text"
	"tend/internal/model/connect"
)

var modelCommand = Command{Name: "model", Usage: "[ID]", Summary: "go on with another model", Run: switchModel}

func switchModel(ctx context.Context, c *Conversation, id string) (Reply, error) {
	p := c.project
	if id == "" && p.front.Dialog == nil {
		return p.listModels(ctx), nil
	}
	connection, err := p.otherModel(ctx, id)
	if err != nil {
		return nil, err
	}
	reply := Text("Going on with " + connection.Info.Model + ".")
	if connection == p.model {
		return reply, nil
	}
	previous := p.model
	p.model = connection
	c.use(connection)
	return reply, p.closeModel(previous)
}

// offeredModels returns the provider's models, the one in use first.
func (p *Project) offeredModels(ctx context.Context) []Choice {
	models, _ := connect.Models(ctx, p.connected) // without a list, a name can still be typed
	others := slices.DeleteFunc(modelChoices(models), func(choice Choice) bool { return choice.Label == p.connected.Model })
	return slices.Insert(others, 0, Choice{Label: p.connected.Model, About: "in use"})
}

func (p *Project) listModels(ctx context.Context) Text {
	var out strings.Builder
	for _, choice := range p.offeredModels(ctx) {
		out.WriteString(text.VisibleLine(strings.TrimSpace(choice.Label+"  "+choice.About)) + "\n")
	}
	return Text(out.String() + "/model ID goes on with one of them.")
}

func (p *Project) otherModel(ctx context.Context, id string) (*connect.Connection, error) {
	const elsewhere = "another provider…"
	options := p.connected
	if id == "" {
		choices := slices.Insert(p.offeredModels(ctx), 1, Choice{Label: elsewhere, About: "as `tend setup` does"})
		var err error
		id, err = p.front.Dialog.Suggest(ctx, "Which model?", choices)
		if err != nil {
			return nil, err
		}
		if id == elsewhere {
			return p.setUp(ctx, options)
		}
	}
	if id == options.Model {
		return p.model, nil
	}
	options.Model = id
	return p.connectTo(ctx, options)
}
