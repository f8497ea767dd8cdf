package chat

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tend/internal/model"
	"tend/internal/model/endpoint"
	"tend/internal/model/retry"
	"tend/internal/model/wire"
)

// reply gathers a response from its chunks.
type reply struct {
	wire.Exchange

	content      contentReader
	reasoning    strings.Builder
	calls        calls
	echo         echo
	usage        model.Usage
	finishReason string
	fromOllama   bool
}

func (r *reply) Complete(closed bool) bool { return r.finishReason != "" || closed && !r.isEmpty() }

func (r *reply) isEmpty() bool { return r.content.all.Len() == 0 && len(r.calls) == 0 }

// Add never sees a last chunk: the usage may follow the finish reason.
func (r *reply) Add(data []byte) (last bool, err error) {
	var c chunk
	if err := r.Decode(data, &c); err != nil {
		return false, err
	}
	if c.Error != "" || c.Object == "error" {
		return false, endpoint.InStream(string(data))
	}
	r.fromOllama = r.fromOllama || c.Fingerprint == ollamaFingerprint
	if r.fromOllama || c.Timings != nil {
		r.Concede(wire.LongerToolList)
	}
	if c.Usage != nil {
		// Gemini bills its thinking as output, but counts it only in the total.
		c.Usage.Output = max(c.Usage.Output, c.Usage.Total-c.Usage.Input)
		r.usage = model.Usage{Input: c.Usage.Input, Output: c.Usage.Output, Cached: c.Usage.Details.Cached, CacheWrites: c.Usage.Details.Written}
	}
	if len(c.Choices) == 0 {
		return false, nil
	}
	choice := c.Choices[0]
	if choice.Error != nil {
		return false, endpoint.InStream(`{"error":` + string(*choice.Error) + "}")
	}
	r.finishReason = cmp.Or(choice.FinishReason, r.finishReason)
	switch {
	case choice.Delta != nil:
		r.addDelta(choice.Delta)
	case choice.Message != nil && r.isEmpty(): // after deltas, it only repeats them
		r.addDelta(choice.Message)
	}
	return false, nil
}

func (r *reply) addDelta(d *delta) {
	if reasoning := cmp.Or(d.ReasoningContent, d.Reasoning, d.Content.thinking); reasoning != "" {
		r.echo.InContent = d.Content.thinking != ""
		r.echo.ShortName = d.ReasoningContent == ""
		r.reasoning.WriteString(reasoning)
		r.OnDelta(model.Delta{Reasoning: reasoning})
	}
	for _, detail := range d.ReasoningDetails {
		r.echo.addDetail(detail)
	}
	if text := d.Content.text + d.Refusal; text != "" {
		r.content.add(text)
	}
	for _, piece := range d.Calls {
		progress := r.calls.add(piece)
		if progress != nil {
			r.OnDelta(model.Delta{Call: progress})
		}
	}
}

// Response rejects the finish reasons that mean a response is not whole.
// Calls count under any other: many servers say "stop" after them.
func (r *reply) Response() (model.Response, error) {
	reason, _, _ := strings.Cut(r.finishReason, ":") // Gemini adds its own name for it
	switch reason {
	case "error", "abort", "insufficient_system_resource", "network_error", "function_call_filter":
		return model.Response{}, &retry.Transient{Reason: fmt.Sprintf("%s gave up on its response (%s)", r.Server, r.finishReason)}
	case "content_filter", "sensitive":
		return model.Response{}, r.Filtered()
	}
	cutOff := slices.Contains([]string{"length", "max_tokens", "model_length", "model_context_window_exceeded"}, reason)
	message := model.Message{Role: model.Assistant, Reasoning: r.reasoning.String()}
	message.Calls, r.echo.Extras = r.calls.finish()
	message.Echo = r.echo.stored(message, r.Origin)
	thought, text := r.content.finish()
	message.Reasoning += thought
	if !r.EchoesEmpty(text) {
		message.Text = text
	}
	response := model.Response{Message: message, Usage: r.usage, CutOff: cutOff}
	if len(message.Calls) == 0 && len(r.Tools) > 0 && !cutOff {
		r.recoverCalls(&response)
	}
	r.content.showRest(response.Message.Text)
	r.FinishCalls(response.Message.Calls, cutOff)
	if len(response.Message.Calls) == 0 && strings.TrimSpace(response.Message.Text) == "" && !cutOff && loadedToolsUntried(r.Earlier) {
		r.Concede(wire.LongerToolList) // a server that drops calls to undeclared tools leaves no other trace
	}
	if r.fromOllama {
		response.Notice = cutPromptNotice(r.TextBytes, r.usage.Input)
		if droppedCall(response) {
			response.Swallowed = true
			response.Notice = cmp.Or(response.Notice, droppedCallNotice(r.usage.Output))
		}
	}
	return response, nil
}

// loadedToolsUntried reports whether the messages bring tools, and no call to any of them has come through.
func loadedToolsUntried(messages []model.Message) bool {
	loaded := map[string]bool{}
	for _, message := range messages {
		if slices.ContainsFunc(message.Calls, func(call model.Call) bool { return loaded[call.Name] }) {
			return false
		}
		for _, tool := range message.Tools {
			loaded[tool.Name] = true
		}
	}
	return len(loaded) > 0
}
