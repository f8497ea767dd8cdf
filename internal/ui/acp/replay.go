package acp

import (
	"cmp"
	"maps"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"tend/internal/executor/event"
	"tend/internal/model"
	"tend/internal/tool"
)

// replay sends a stored conversation as it once happened, compacted parts too.
func (v *view) replay() error {
	info, err := v.stored(v.id)
	if err != nil {
		return err
	}
	entries, err := info.Transcript()
	for _, entry := range entries {
		switch message := entry.Message; message.Role {
		case model.User:
			v.send(sdk.UpdateUserMessageText(cmp.Or(message.Typed, message.Text)))
			for _, image := range message.Images {
				v.send(sdk.UpdateUserMessage(imageBlock(image)))
			}
		case model.Assistant:
			v.replayAnswer(message.Message)
		case model.ToolResult:
			result := tool.Result{OK: !message.IsError, Text: message.Text, Images: message.Images}
			v.replayResult(message.CallID, result)
		}
	}
	v.showing.Lock()
	unfinished := slices.Collect(maps.Keys(v.calls))
	v.showing.Unlock()
	for _, id := range unfinished {
		v.replayResult(id, tool.Result{Text: "tend was ended before this call had a result."})
	}
	return err
}

func (v *view) replayResult(callID string, result tool.Result) {
	v.emit(event.ToolResult{Call: event.ToolCall{Call: model.Call{ID: callID}}, Result: result})
}

func (v *view) replayAnswer(message model.Message) {
	if message.Reasoning != "" {
		v.emit(event.Reasoning{Delta: message.Reasoning})
	}
	v.emit(event.Text{Delta: message.Text})
	for _, call := range message.Calls {
		v.emit(event.Announce(v.agent.Executor.Toolset, call))
	}
}
