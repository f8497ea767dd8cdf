package modeltest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Request is what the server received, in the shape of chat completions whatever its API.
type Request struct {
	Model      string    `json:"model"`
	Messages   []Message `json:"messages"`
	Tools      []Tool    `json:"tools"`
	ToolChoice string    `json:"tool_choice"`

	API    API         `json:"-"`
	Raw    []byte      `json:"-"`
	Header http.Header `json:"-"`
}

// Message is one entry of a request's conversation.
type Message struct {
	Role      string     `json:"role"`
	Content   Content    `json:"content"`
	Reasoning string     `json:"reasoning_content"`
	Calls     []SentCall `json:"tool_calls"`
	CallID    string     `json:"tool_call_id"`
}

// SentCall is an earlier tool call, sent back as history.
type SentCall struct {
	ID       string   `json:"id"`
	Function ToolCall `json:"function"`
}

// Tool is a tool that the model was offered.
type Tool struct {
	Function struct {
		Name        string          `json:"name"`
		Description string          `json:"description"`
		Parameters  json.RawMessage `json:"parameters"`
	} `json:"function"`
}

// Content is a message's text and the data URLs of its images.
type Content struct {
	Text   string
	Images []string
}

// UnmarshalJSON accepts both forms of content: a string and a list of parts.
func (c *Content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, &c.Text)
	}
	var parts []struct {
		Text string
		// Image is an object in chat completions, and a string in Responses.
		Image json.RawMessage `json:"image_url"`
	}
	if err := json.Unmarshal(data, &parts); err != nil {
		return err
	}
	for _, part := range parts {
		c.Text += part.Text
		if part.Image != nil {
			c.Images = append(c.Images, cmp.Or(gjson.GetBytes(part.Image, "url").Str, gjson.ParseBytes(part.Image).Str))
		}
	}
	return nil
}

// Said returns the text of every message from a role: system, user, assistant or tool.
func (r Request) Said(role string) []string {
	var texts []string
	for _, message := range r.Messages {
		if message.Role == role {
			texts = append(texts, message.Content.Text)
		}
	}
	return texts
}

// Results returns the text of every tool result.
func (r Request) Results() []string { return r.Said("tool") }

// ToolNames returns the names of the tools on offer, wherever the request declares them.
func (r Request) ToolNames() []string {
	names := make([]string, len(r.Tools))
	for i, tool := range r.Tools {
		names[i] = tool.Function.Name
	}
	return names
}

func (r received) decode() Request {
	request, err := r.parse()
	if err != nil {
		panic(fmt.Sprintf("modeltest: the client sent a malformed request: %v", err))
	}
	return request
}

func (r received) parse() (Request, error) {
	request := Request{API: r.api, Raw: r.raw, Header: r.header}
	var err error
	switch r.api {
	case Messages:
		err = request.fromMessages()
	case Responses:
		err = request.fromResponses()
	default:
		err = json.Unmarshal(r.raw, &request)
		for _, message := range request.Messages {
			_, told, _ := strings.Cut(message.Content.Text, "\n[Call these tools like any other: ")
			var added []Tool
			if json.Unmarshal([]byte(strings.TrimSuffix(told, "]")), &added) == nil {
				request.Tools = append(request.Tools, added...)
			}
		}
	}
	return request, err
}

// CheckCalls reports a call that is not answered right after its message, or a result that answers none.
func (r Request) CheckCalls() error {
	open := map[string]bool{}
	for _, message := range append(slices.Clone(r.Messages), Message{}) {
		if message.Role == "tool" && !open[message.CallID] {
			return fmt.Errorf("the result %q answers no call", message.CallID)
		}
		if message.Role != "tool" && len(open) > 0 {
			return fmt.Errorf("calls have no results: %v", open)
		}
		delete(open, message.CallID)
		for _, call := range message.Calls {
			open[call.ID] = true
		}
	}
	return nil
}

func (r *Request) addTool(name, description string, parameters json.RawMessage) {
	var tool Tool
	tool.Function.Name = name
	tool.Function.Description = description
	tool.Function.Parameters = parameters
	r.Tools = append(r.Tools, tool)
}

// assistant returns the last message if it is the assistant's, else a new one.
func (r *Request) assistant() *Message {
	if len(r.Messages) == 0 || r.Messages[len(r.Messages)-1].Role != "assistant" {
		r.Messages = append(r.Messages, Message{Role: "assistant"})
	}
	return &r.Messages[len(r.Messages)-1]
}
