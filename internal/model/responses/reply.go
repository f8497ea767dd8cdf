package responses

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"tend/internal/model"
	"tend/internal/model/endpoint"
	"tend/internal/model/wire"
)

// event is one event of a stream or, with no type, the whole response.
type event struct {
	Type     string       `json:"type"`
	ItemID   wire.AnyText `json:"item_id"`
	Delta    wire.AnyText `json:"delta"`
	Item     item         `json:"item"`
	Response outcome      `json:"response"`
	outcome
}

type outcome struct {
	Status     string       `json:"status"`
	Output     []item       `json:"output"`
	Error      wire.AnyText `json:"error"`
	Incomplete struct {
		Reason string `json:"reason"`
	} `json:"incomplete_details"`
	Usage struct {
		Input   int `json:"input_tokens"`
		Output  int `json:"output_tokens"`
		Details struct {
			Cached  int `json:"cached_tokens"`
			Written int `json:"cache_write_tokens"`
		} `json:"input_tokens_details"`
	} `json:"usage"`
}

// item is one piece of the output: reasoning, a message or a call.
type item struct {
	Type      string       `json:"type"`
	ID        wire.AnyText `json:"id"`
	Phase     string       `json:"phase"`
	Content   texts        `json:"content"`
	Summary   texts        `json:"summary"`
	Encrypted string       `json:"encrypted_content"`
	CallID    wire.AnyText `json:"call_id"`
	Name      string       `json:"name"`
	Arguments wire.AnyText `json:"arguments"`

	raw json.RawMessage
}

func (i *item) UnmarshalJSON(data []byte) error {
	type fields item
	err := json.Unmarshal(data, (*fields)(i))
	if i.Type == "reasoning" {
		i.raw = slices.Clone(data)
	}
	return err
}

type texts []struct{ Text, Refusal string }

func (t texts) join(separator string) string {
	all := make([]string, len(t))
	for i, part := range t {
		all[i] = part.Text + part.Refusal
	}
	return strings.Join(all, separator)
}

// reply gathers a response. Deltas only show progress: every item comes again
// when it is finished, and the message is made of those.
type reply struct {
	wire.Exchange

	// begun are the calls as they were announced.
	begun, finished []item
	shown           strings.Builder
	reasoned        bool
	// end is set by the last event.
	end *outcome
}

func (r *reply) Add(data []byte) (last bool, err error) {
	var e event
	if err := r.Decode(data, &e); err != nil {
		return false, err
	}
	if e.Type == "error" || e.Error != "" {
		return false, endpoint.InStream(string(data))
	}
	if e.Type == "response.failed" || e.Response.Error != "" {
		return false, endpoint.InStream(`{"error":` + cmp.Or(string(e.Response.Error), `"the response failed"`) + "}")
	}
	switch e.Type {
	case "response.output_item.added":
		if e.Item.Type == "function_call" {
			r.begun = append(r.begun, e.Item)
			r.showCall(e.Item.ID, "")
		}
	case "response.function_call_arguments.delta":
		r.showCall(e.ItemID, string(e.Delta))
	case "response.output_text.delta", "response.refusal.delta":
		r.showText(string(e.Delta))
	case "response.reasoning_summary_part.added":
		if r.reasoned {
			r.showReasoning("\n\n")
		}
	case "response.reasoning_summary_text.delta", "response.reasoning_text.delta":
		r.showReasoning(string(e.Delta))
	case "response.output_item.done":
		r.finished = append(r.finished, e.Item)
	case "response.completed", "response.incomplete":
		r.end = &e.Response
		r.end.Status = cmp.Or(r.end.Status, strings.TrimPrefix(e.Type, "response."))
	case "":
		r.end = &e.outcome
	}
	return r.Complete(false), nil
}

func (r *reply) showCall(id wire.AnyText, arguments string) {
	at := len(r.begun) - 1
	for i, call := range r.begun {
		if call.ID == id {
			at = i
		}
	}
	if at >= 0 {
		r.OnDelta(model.Delta{Call: &model.CallDelta{Index: at, Name: r.begun[at].Name, Arguments: arguments}})
	}
}

func (r *reply) showText(text string) {
	if text != "" {
		r.shown.WriteString(text)
		r.OnDelta(model.Delta{Text: text})
	}
}

func (r *reply) showReasoning(text string) {
	if text != "" {
		r.reasoned = true
		r.OnDelta(model.Delta{Reasoning: text})
	}
}

func (r *reply) Complete(bool) bool {
	if r.end == nil {
		return false
	}
	calls := 0
	for _, finished := range r.items() {
		if finished.Type == "function_call" {
			calls++
		}
	}
	return r.end.Status == "incomplete" || r.end.Status == "completed" && calls >= len(r.begun)
}

// items prefers those that were streamed: only they are sure to hold all of the encrypted reasoning.
func (r *reply) items() []item {
	if len(r.end.Output) > len(r.finished) {
		return r.end.Output
	}
	return r.finished
}

func (r *reply) Response() (model.Response, error) {
	if r.end.Incomplete.Reason == "content_filter" {
		return model.Response{}, r.Filtered()
	}
	var parts []wire.Part
	var reasoning []string
	for _, finished := range r.items() {
		parts = append(parts, finished.part())
		if text := cmp.Or(finished.Summary.join("\n\n"), finished.Content.join("")); finished.Type == "reasoning" && text != "" {
			reasoning = append(reasoning, text)
		}
	}
	if !slices.ContainsFunc(parts, func(part wire.Part) bool { return part.Text != "" }) {
		parts = append(parts, wire.Part{Text: r.shown.String()})
	}
	cutOff := r.end.Status == "incomplete"
	u := r.end.Usage
	message := r.Assemble(parts, strings.Join(reasoning, "\n\n"), cutOff)
	if r.shown.Len() == 0 {
		r.showText(message.Text)
	}
	return model.Response{
		Message: message, CutOff: cutOff,
		Usage: model.Usage{Input: u.Input, Output: u.Output, Cached: u.Details.Cached, CacheWrites: u.Details.Written},
	}, nil
}

func (i item) part() wire.Part {
	switch {
	case i.Type == "message":
		return wire.Part{Text: i.Content.join(""), ItemID: string(i.ID), Phase: i.Phase}
	case i.Type == "function_call":
		return wire.Part{IsCall: true, ItemID: string(i.ID), Call: model.Call{ID: string(i.CallID), Name: i.Name, Arguments: string(i.Arguments)}}
	case i.Type == "reasoning" && (i.Encrypted != "" || len(i.Content) > 0): // else it names something that was not stored
		return wire.Part{Reasoning: i.raw}
	default:
		return wire.Part{}
	}
}
