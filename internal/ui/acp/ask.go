package acp

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"tend/internal/base/text"
	"tend/internal/executor/event"
	"tend/internal/executor/policy"
	"tend/internal/tool"
)

// approve implements [policy.Approver]. An option's id is the key that gives the same answer in a terminal.
func (c *conversation) approve(ctx context.Context, question policy.Question) (policy.Answer, error) {
	shown := showEffect(c.agent.Executor.Workspace, question.Effect)
	if question.Why != "" {
		shown.content = append(shown.content, plain("", question.Why))
	}
	request := sdk.RequestPermissionRequest{SessionId: c.id, ToolCall: sdk.ToolCallUpdate{
		ToolCallId: sdk.ToolCallId(question.CallID),
		Title:      sdk.PatchSet(event.Labelled(question.Agent, text.Clip(question.Effect.Summary(), 200))),
		Content:    sdk.PatchSet(shown.content),
	}}
	if shown.locations != nil {
		request.ToolCall.Locations = sdk.PatchSet(shown.locations)
	}
	for _, choice := range question.Choices {
		option := sdk.PermissionOption{OptionId: sdk.PermissionOptionId(choice.Key), Name: choice.Label, Kind: sdk.PermissionOptionKindAllowAlways}
		switch choice.Key {
		case policy.Once:
			option.Kind = sdk.PermissionOptionKindAllowOnce
		case policy.No:
			option.Kind = sdk.PermissionOptionKindRejectOnce
		default:
		}
		request.Options = append(request.Options, option)
	}
	response, err := c.editor.RequestPermission(ctx, request)
	if err == nil && response.Outcome.Selected == nil {
		c.stop() // the editor is cancelling the turn
	}
	err = cmp.Or(ctx.Err(), err)
	if err != nil {
		return policy.Answer{}, err
	}
	key := policy.Key(response.Outcome.Selected.OptionId)
	if key == policy.GoUndoable && slices.ContainsFunc(question.Choices, func(choice policy.Choice) bool { return choice.Key == key }) {
		c.send(sdk.SessionUpdate{CurrentModeUpdate: &sdk.SessionCurrentModeUpdate{CurrentModeId: sdk.SessionModeId(policy.Undoable)}})
	}
	return policy.Answer{Key: key}, nil
}

// inquire implements [tool.Inquirer]. The choices are only listed, as the person may answer in their own words.
func (c *conversation) inquire(ctx context.Context, inquiry tool.Inquiry) (string, error) {
	const field = "answer"
	message := event.Labelled(inquiry.Agent, "The agent asks: ") + inquiry.Question
	for i, choice := range inquiry.Choices {
		message += fmt.Sprintf("\n%s. %s", inquiry.Key(i), choice)
	}
	response, err := c.editor.CreateElicitation(ctx, sdk.CreateElicitationRequest{Form: &sdk.CreateElicitationForm{
		Mode: "form", Message: text.Visible(message), Session: &sdk.ElicitationSessionScope{SessionId: c.id},
		RequestedSchema: sdk.ElicitationSchema{Type: "object", Properties: map[string]sdk.ElicitationPropertySchema{
			field: {String: &sdk.ElicitationPropertySchemaString{Type: "string", Title: new("Answer")}},
		}},
	}})
	if err != nil || response.Accept == nil || response.Accept.Content[field].String == nil {
		return "", cmp.Or(ctx.Err(), err)
	}
	return string(*response.Accept.Content[field].String), nil
}
