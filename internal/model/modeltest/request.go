package modeltest

import (
	"encoding/json"
	"fmt"
	"net/http"
)

// Request is a chat-completions request as the server received it.
type Request struct {
	Model      string    `json:"model"`
	Messages   []Message `json:"messages"`
	Tools      []Tool    `json:"tools"`
	ToolChoice string    `json:"tool_choice"`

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
		Text  string
		Image *struct{ URL string } `json:"image_url"`
	}
	if err := json.Unmarshal(data, &parts); err != nil {
		return err
	}
	for _, part := range parts {
		c.Text += part.Text
		if part.Image != nil {
			c.Images = append(c.Images, part.Image.URL)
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

// ToolNames returns the names of the tools on offer.
func (r Request) ToolNames() []string {
	names := make([]string, len(r.Tools))
	for i, tool := range r.Tools {
		names[i] = tool.Function.Name
	}
	return names
}

func (r received) decode() Request {
	request := Request{Raw: r.raw, Header: r.header}
	if err := json.Unmarshal(r.raw, &request); err != nil {
		panic(fmt.Sprintf("modeltest: the client sent a malformed request: %v", err))
	}
	return request
}
