package modeltest

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

func (a Answer) messagesEvents(number int) []string {
	events := []string{Event("message_start", fmt.Sprintf(`"message":{"id":"msg_%d","type":"message","role":"assistant","content":[],"stop_reason":null,`+
		`"usage":{"input_tokens":%d,"cache_read_input_tokens":%d,"cache_creation_input_tokens":%d,"output_tokens":0}}`,
		number, a.Input-a.Cached-a.Written, a.Cached, a.Written)), Event("ping", "")}
	index := 0
	block := func(start, deltaType, field, text string, more ...string) {
		at := fmt.Sprintf(`"index":%d`, index)
		events = append(events, Event("content_block_start", at+`,"content_block":`+start))
		for _, half := range halves(text) {
			events = append(events, Event("content_block_delta", at+`,"delta":{"type":"`+deltaType+`","`+field+`":`+half+"}"))
		}
		for _, delta := range more {
			events = append(events, Event("content_block_delta", at+`,"delta":`+delta))
		}
		events = append(events, Event("content_block_stop", at))
		index = index + 1
	}
	if a.Reasoning != "" {
		block(`{"type":"thinking","thinking":"","signature":""}`, "thinking_delta", "thinking", a.Reasoning,
			`{"type":"signature_delta","signature":`+quote(a.Signature)+"}")
	}
	if a.Text != "" {
		block(`{"type":"text","text":""}`, "text_delta", "text", a.Text)
	}
	for i, call := range a.Calls {
		block(fmt.Sprintf(`{"type":"tool_use","id":"call_%d_%d","name":%s,"input":{}}`, number, i, quote(call.Name)),
			"input_json_delta", "partial_json", call.Arguments)
	}
	return append(events,
		Event("message_delta", fmt.Sprintf(`"delta":{"stop_reason":%q},"usage":{"output_tokens":%d}`, a.reason("end_turn", "tool_use", "max_tokens"), a.Output)),
		Event("message_stop", ""))
}

type block struct {
	Type, Text, Thinking, ID, Name string
	Input                          json.RawMessage
	CallID                         string `json:"tool_use_id"`
	Content                        []block
	ToolName                       string `json:"tool_name"`
	Source                         struct {
		MediaType string `json:"media_type"`
		Data      string
	}
}

func (r *Request) fromMessages() error {
	var sent struct {
		Model     string
		MaxTokens int `json:"max_tokens"`
		Thinking  struct {
			Budget int `json:"budget_tokens"`
		}
		System []block
		Tools  []struct {
			Name, Description string
			Schema            json.RawMessage `json:"input_schema"`
		}
		Messages []struct {
			Role    string
			Content []block
		}
	}
	if err := json.Unmarshal(r.Raw, &sent); err != nil {
		return err
	}
	switch {
	case r.Header.Get("Anthropic-Version") == "":
		return errors.New("the version header is required")
	case sent.MaxTokens <= sent.Thinking.Budget:
		return errors.New("max_tokens is required, and must be above the budget")
	case strings.Count(string(r.Raw), `"cache_control":{`) > 4:
		return errors.New("more than 4 cache breakpoints")
	}
	r.Model = sent.Model
	for _, tool := range sent.Tools {
		r.addTool(tool.Name, tool.Description, tool.Schema)
	}
	for _, system := range sent.System {
		r.Messages = append(r.Messages, Message{Role: "system", Content: Content{Text: system.Text}})
	}
	for i, message := range sent.Messages {
		if len(message.Content) == 0 || message.Role != []string{"user", "assistant"}[i%2] {
			return fmt.Errorf("message %d is empty or out of turn", i)
		}
		for _, b := range message.Content {
			if err := r.addBlock(message.Role, b); err != nil {
				return err
			}
		}
	}
	return r.CheckCalls()
}

var plainID = regexp.MustCompile(`^[\w-]+$`)

func (r *Request) addBlock(role string, b block) error {
	if b.Type == "tool_use" && (!plainID.MatchString(b.ID) || len(r.Tools) == 0 || !strings.HasPrefix(string(b.Input), "{")) {
		return errors.New("a call needs a plain id, an object as its input, and declared tools")
	}
	switch {
	case b.Type == "text" && strings.TrimSpace(b.Text) == "":
		return errors.New("text blocks must not be blank")
	case b.Type == "tool_use":
		said := r.assistant()
		said.Calls = append(said.Calls, SentCall{ID: b.ID, Function: ToolCall{Name: b.Name, Arguments: string(b.Input)}})
	case role == "assistant":
		said := r.assistant()
		said.Content.Text = said.Content.Text + b.Text
		said.Reasoning = said.Reasoning + b.Thinking
	case b.Type == "tool_result":
		result := Message{Role: "tool", CallID: b.CallID}
		for _, part := range b.Content {
			if (part.Type == "tool_reference") != (b.Content[0].Type == "tool_reference") {
				return errors.New("references cannot be mixed with other content")
			}
			if part.Type == "tool_reference" && !slices.Contains(r.ToolNames(), part.ToolName) {
				return fmt.Errorf("%s is referred to, but not declared", part.ToolName)
			}
			result.Content.add(part)
		}
		r.Messages = append(r.Messages, result)
	case b.Type == "image" && len(r.Messages) > 0 && r.Messages[len(r.Messages)-1].Role == "user":
		r.Messages[len(r.Messages)-1].Content.add(b)
	default:
		said := Message{Role: "user"}
		said.Content.add(b)
		r.Messages = append(r.Messages, said)
	}
	return nil
}

func (c *Content) add(b block) {
	c.Text += b.Text
	if b.Type == "image" {
		c.Images = append(c.Images, "data:"+b.Source.MediaType+";base64,"+b.Source.Data)
	}
}
