package modeltest

import (
	"fmt"
	"strings"
)

// API is a wire format, by the name that --api takes.
type API string

// The APIs that the server speaks.
const (
	Chat      API = "chat"
	Messages  API = "messages"
	Responses API = "responses"
)

func apiAt(path string) (API, bool) {
	for suffix, api := range map[string]API{"/chat/completions": Chat, "/v1/messages": Messages, "/responses": Responses} {
		if strings.HasSuffix(path, suffix) {
			return api, true
		}
	}
	return "", false
}

// Answer is a response in no particular API.
type Answer struct {
	// Reasoning is sent with the Signature, which a client must send back.
	Reasoning, Signature string
	Text                 string
	Calls                []ToolCall
	CutOff               bool
	// Input counts all input tokens, with the Cached and the Written ones.
	Input, Output, Cached, Written int
}

// Step answers in the API of the request.
func (a Answer) Step() Step {
	return func(e Exchange) { Raw(strings.Join(a.Events(e.request.api, e.Number), ""))(e) }
}

// Events returns the answer as an API's documentation has it. The calls' ids are call_NUMBER_0 and so on.
func (a Answer) Events(api API, number int) []string {
	switch api {
	case Messages:
		return a.messagesEvents(number)
	case Responses:
		return a.responsesEvents(number)
	default:
		return a.chatEvents(number)
	}
}

func (a Answer) chatEvents(number int) []string {
	var events []string
	if a.Reasoning != "" {
		events = append(events, Chunk(fmt.Sprintf(`{"reasoning":%[1]s,"reasoning_details":[{"type":"reasoning.text","text":%[1]s,"signature":%s}]}`,
			quote(a.Reasoning), quote(a.Signature)), ""))
	}
	if a.Text != "" || len(a.Calls) == 0 {
		events = append(events, Chunk(`{"role":"assistant","content":`+quote(a.Text)+`}`, ""))
	}
	for i, call := range a.Calls {
		events = append(events, Chunk(fmt.Sprintf(
			`{"tool_calls":[{"index":%d,"id":"call_%d_%d","type":"function","function":{"name":%s,"arguments":%s}}]}`,
			i, number, i, quote(call.Name), quote(call.Arguments)), ""))
	}
	events = append(events, Chunk("{}", a.reason("stop", "tool_calls", "length")))
	if a.Input > 0 {
		events = append(events, fmt.Sprintf(`data: {"choices":[],"usage":{"prompt_tokens":%d,"completion_tokens":%d,`+
			`"prompt_tokens_details":{"cached_tokens":%d,"cache_write_tokens":%d}}}`+"\n\n", a.Input, a.Output, a.Cached, a.Written))
	}
	return append(events, End)
}

func (a Answer) reason(done, calls, cutOff string) string {
	switch {
	case a.CutOff:
		return cutOff
	case len(a.Calls) > 0:
		return calls
	default:
		return done
	}
}

// Event returns a named event of Messages or Responses. fields is the rest of its JSON, without braces.
func Event(name, fields string) string {
	if fields != "" {
		fields = "," + fields
	}
	return "event: " + name + "\ndata: {\"type\":\"" + name + `"` + fields + "}\n\n"
}

// halves splits text between two deltas.
func halves(text string) []string {
	characters := []rune(text)
	return []string{quote(string(characters[:len(characters)/2])), quote(string(characters[len(characters)/2:]))}
}
