package chat

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/openai/openai-go/v3/packages/ssestream"

	"tend/internal/fault"
	"tend/internal/model"
	"tend/internal/model/endpoint"
	"tend/internal/model/retry"
)

// largestEvent is the SDK's limit for one event, and so also the limit for a response in one piece.
const largestEvent = 32 << 20

// reply gathers a response from its chunks.
type reply struct {
	server  endpoint.Endpoint
	onDelta func(model.Delta)

	text, reasoning strings.Builder
	calls           calls
	echo            echo
	usage           model.Usage
	finishReason    string
	fromOllama      bool
}

// read fails unless the server said that the response is complete.
func (r *reply) read(ctx context.Context, body io.Reader) error {
	buffered := bufio.NewReader(body)
	var err error
	// The first character tells more than the Content-Type, which servers get wrong.
	switch firstCharacter(buffered) {
	case '{':
		err = r.readWhole(ctx, buffered)
	case '<':
		err = fault.New(fault.Failed, "%s answered with a web page, not a model's response. Check the base URL, which usually ends in /v1.", r.server)
	default:
		err = r.readEvents(ctx, buffered)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return cmp.Or(err, r.checkFinish())
}

func firstCharacter(body *bufio.Reader) rune {
	for {
		character, _, err := body.ReadRune()
		if err != nil || !strings.ContainsRune("\uFEFF \t\r\n", character) {
			_ = body.UnreadRune() // fails only if nothing was read
			return character
		}
	}
}

func (r *reply) readWhole(ctx context.Context, body io.Reader) error {
	var whole json.RawMessage
	if err := json.NewDecoder(io.LimitReader(body, largestEvent)).Decode(&whole); err != nil {
		return r.server.Unreachable(ctx, err)
	}
	if err := r.add(whole); err != nil {
		return err
	}
	if r.finishReason == "" && r.isEmpty() {
		return fault.New(fault.Failed, "%s answered with something other than a chat completion: %s. Check the base URL, which usually ends in /v1.",
			r.server, r.server.Quote(string(whole)))
	}
	return nil
}

func (r *reply) readEvents(ctx context.Context, body io.Reader) error {
	// Some servers leave out the blank line after their last event.
	events := ssestream.NewDecoder(&http.Response{Body: io.NopCloser(io.MultiReader(body, strings.NewReader("\n\n")))})
	done := false
	for !done && events.Next() {
		event := events.Event()
		data := bytes.TrimSpace(event.Data)
		switch {
		case string(data) == "[DONE]":
			done = true
		case event.Type == "error":
			return r.server.Explain(endpoint.InStream(string(data)))
		case len(data) > 0 && event.Type != "ping":
			if err := r.add(data); err != nil {
				return err
			}
		}
	}
	switch err := events.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return fault.New(fault.Failed, "%s sent an event of more than %d MiB. Ask for less at a time.", r.server, largestEvent>>20)
	case r.finishReason != "" || done && !r.isEmpty():
		return nil
	case err != nil:
		return r.server.Unreachable(ctx, err)
	default:
		return &retry.Transient{Reason: fmt.Sprintf("the response from %s broke off", r.server)}
	}
}

func (r *reply) isEmpty() bool { return r.text.Len() == 0 && len(r.calls) == 0 }

func (r *reply) add(data []byte) error {
	var c chunk
	if err := json.Unmarshal(data, &c); err != nil {
		return &retry.Transient{Reason: fmt.Sprintf("the response from %s broke off or is garbled (%v)", r.server, err)}
	}
	if c.Error != "" || c.Object == "error" {
		return r.server.Explain(endpoint.InStream(string(data)))
	}
	r.fromOllama = r.fromOllama || c.Fingerprint == ollamaFingerprint
	if c.Usage != nil {
		r.usage = model.Usage{Input: c.Usage.Input, Output: c.Usage.Output, Cached: c.Usage.Details.Cached}
	}
	if len(c.Choices) == 0 {
		return nil
	}
	choice := c.Choices[0]
	r.finishReason = cmp.Or(choice.FinishReason, r.finishReason)
	switch {
	case choice.Delta != nil:
		r.addDelta(choice.Delta)
	case choice.Message != nil && r.isEmpty(): // after deltas, it only repeats them
		r.addDelta(choice.Message)
	}
	return nil
}

func (r *reply) addDelta(d *delta) {
	if reasoning := cmp.Or(d.ReasoningContent, d.Reasoning); reasoning != "" {
		r.echo.ShortName = d.ReasoningContent == ""
		r.reasoning.WriteString(reasoning)
		r.onDelta(model.Delta{Reasoning: reasoning})
	}
	for _, detail := range d.ReasoningDetails {
		r.echo.addDetail(detail)
	}
	if text := string(d.Content) + d.Refusal; text != "" {
		r.text.WriteString(text)
		r.onDelta(model.Delta{Text: text})
	}
	for _, piece := range d.Calls {
		if progress := r.calls.add(piece); progress != nil {
			r.onDelta(model.Delta{Call: progress})
		}
	}
}

// checkFinish rejects the finish reasons that mean a response is not whole.
// Calls count under any other: many servers say "stop" after them.
func (r *reply) checkFinish() error {
	switch r.finishReason {
	case "error", "abort", "insufficient_system_resource":
		return &retry.Transient{Reason: fmt.Sprintf("%s gave up on its response (%s)", r.server, r.finishReason)}
	case "content_filter":
		return fault.New(fault.Failed, "the content filter of %s stopped the response. Reword the message, or choose another model with --model.", r.server)
	default:
		return nil
	}
}

func (r *reply) response(earlier []model.Message, origin string) model.Response {
	cutOff := r.finishReason == "length" || r.finishReason == "max_tokens"
	message := model.Message{Role: model.Assistant, Text: r.text.String(), Reasoning: r.reasoning.String()}
	message.Calls, r.echo.Extras = r.calls.finish(earlier, cutOff)
	message.Echo = r.echo.stored(message, origin)
	return model.Response{Message: message, Usage: r.usage, CutOff: cutOff}
}
