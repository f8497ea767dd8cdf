package modeltest

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

func (a Answer) responsesEvents(number int) []string {
	events := []string{Event("response.created", `"response":{"status":"in_progress","output":[],"error":null,"usage":null}`)}
	var output []string
	item := func(kind, begun, deltaName, text, finished string) {
		at := fmt.Sprintf(`"output_index":%d`, len(output))
		id := fmt.Sprintf(`"item_%d_%d"`, number, len(output))
		start := `{"type":"` + kind + `","id":` + id + ","
		events = append(events, Event("response.output_item.added", at+`,"item":`+start+begun+"}"))
		for _, half := range halves(text) {
			events = append(events, Event("response."+deltaName+".delta", at+`,"item_id":`+id+`,"delta":`+half))
		}
		events = append(events, Event("response.output_item.done", at+`,"item":`+start+finished+"}"))
		output = append(output, start+finished+"}")
	}
	if a.Reasoning != "" {
		item("reasoning", `"summary":[]`, "reasoning_summary_text", a.Reasoning,
			`"summary":[{"type":"summary_text","text":`+quote(a.Reasoning)+`}],"encrypted_content":`+quote(a.Signature))
	}
	if a.Text != "" {
		item("message", `"role":"assistant","content":[]`, "output_text", a.Text,
			`"role":"assistant","status":"completed","content":[{"type":"output_text","annotations":[],"text":`+quote(a.Text)+"}]")
	}
	for i, call := range a.Calls {
		labels := fmt.Sprintf(`"call_id":"call_%d_%d","name":%s,"arguments":`, number, i, quote(call.Name))
		item("function_call", labels+`""`, "function_call_arguments", call.Arguments, labels+quote(call.Arguments))
	}
	status := a.reason("completed", "completed", "incomplete")
	return append(events, Event("response."+status, fmt.Sprintf(`"response":{"status":%q,"error":null,"incomplete_details":%s,"output":[%s],`+
		`"usage":{"input_tokens":%d,"output_tokens":%d,"input_tokens_details":{"cached_tokens":%d,"cache_write_tokens":%d}}}`,
		status, a.reason("null", "null", `{"reason":"max_output_tokens"}`), strings.Join(output, ","), a.Input, a.Output, a.Cached, a.Written)))
}

func (r *Request) fromResponses() error {
	type function struct {
		Name, Description string
		Parameters        json.RawMessage
	}
	var sent struct {
		Model, Instructions string
		Tools               []function
		Input               []struct {
			Type, Role, Name, Arguments string
			CallID                      string `json:"call_id"`
			Encrypted                   string `json:"encrypted_content"`
			Content, Output             Content
			Tools                       []function
		}
	}
	if err := json.Unmarshal(r.Raw, &sent); err != nil {
		return err
	}
	r.Model = sent.Model
	for _, tool := range sent.Tools {
		r.addTool(tool.Name, tool.Description, tool.Parameters)
	}
	if sent.Instructions != "" {
		r.Messages = append(r.Messages, Message{Role: "system", Content: Content{Text: sent.Instructions}})
	}
	for i, item := range sent.Input {
		switch {
		case len(item.CallID) > 64:
			return errors.New("an identifier is longer than 64 characters")
		case item.Type == "reasoning":
			if item.Encrypted == "" || i+1 == len(sent.Input) || sent.Input[i+1].Role == "user" {
				return errors.New("a thought needs its content and the item that followed it")
			}
		case item.Type == "additional_tools":
			for _, tool := range item.Tools {
				r.addTool(tool.Name, tool.Description, tool.Parameters)
			}
		case item.Type == "function_call":
			said := r.assistant()
			said.Calls = append(said.Calls, SentCall{ID: item.CallID, Function: ToolCall{Name: item.Name, Arguments: item.Arguments}})
		case item.Type == "function_call_output":
			r.Messages = append(r.Messages, Message{Role: "tool", CallID: item.CallID, Content: item.Output})
		case item.Role == "assistant":
			r.assistant().Content.Text += item.Content.Text
		default:
			r.Messages = append(r.Messages, Message{Role: item.Role, Content: item.Content})
		}
	}
	return r.CheckCalls()
}
