package modeltest

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
)

// Step answers one request.
type Step func(Exchange)

// Exchange is one request waiting for its answer.
type Exchange struct {
	Writer http.ResponseWriter
	// Context ends when the client hangs up.
	Context context.Context
	// Number counts the server's requests from 1.
	Number int

	request received
}

// End is the event that closes a stream of chat completions.
const End = "data: [DONE]\n\n"

// Chunk returns the event that carries a delta, given as JSON, and a finish
// reason, which may be empty.
func Chunk(delta, finishReason string) string {
	finish := "null"
	if finishReason != "" {
		finish = quote(finishReason)
	}
	return `data: {"object":"chat.completion.chunk","choices":[{"index":0,"delta":` + delta + `,"finish_reason":` + finish + "}]}\n\n"
}

// Text answers with a message.
func Text(text string) Step { return Answer{Text: text}.Step() }

// ToolCall is one call of a Calls step. Arguments is sent as it is, so it may
// be broken JSON.
type ToolCall struct{ Name, Arguments string }

// Call answers with one tool call.
func Call(name, arguments string) Step { return Calls(ToolCall{Name: name, Arguments: arguments}) }

// Calls answers with several tool calls in one message.
func Calls(calls ...ToolCall) Step { return Answer{Calls: calls}.Step() }

// Raw answers with exactly these bytes as the event stream.
func Raw(stream string) Step {
	return func(e Exchange) {
		e.Writer.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(e.Writer, stream) // the client may have hung up
	}
}

// Stall sends these bytes, then nothing more until the client hangs up.
func Stall(stream string) Step {
	return func(e Exchange) {
		Raw(stream)(e)
		_ = http.NewResponseController(e.Writer).Flush()
		<-e.Context.Done()
	}
}

// Status answers with an HTTP error that may be retried without waiting.
func Status(code int) Step { return Failure(code, "0", `{"error":{"message":"scripted"}}`) }

// Failure answers with an HTTP status and a body. retryAfter may be empty.
func Failure(code int, retryAfter, body string) Step {
	return func(e Exchange) {
		e.Writer.Header().Set("Content-Type", "application/json")
		if retryAfter != "" {
			e.Writer.Header().Set("Retry-After", retryAfter)
		}
		e.Writer.WriteHeader(code)
		_, _ = io.WriteString(e.Writer, body) // the client may have hung up
	}
}

// Func chooses the step when the request arrives. It may block, or change
// files behind tend's back.
func Func(choose func(Request) Step) Step {
	return func(e Exchange) { choose(e.request.decode())(e) }
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}
