package messages

import (
	"cmp"
	"slices"
	"strings"

	"tend/internal/model"
	"tend/internal/model/endpoint"
	"tend/internal/model/wire"
)

// event is one event of a stream or, with the type "message", the whole response.
type event struct {
	Type    string       `json:"type"`
	Index   wire.AnyText `json:"index"`
	Block   piece        `json:"content_block"`
	Delta   piece        `json:"delta"`
	Message struct {
		Usage usage `json:"usage"`
	} `json:"message"`

	Content    []piece      `json:"content"`
	StopReason string       `json:"stop_reason"`
	Usage      usage        `json:"usage"`
	Error      wire.AnyText `json:"error"`
}

// piece is the start of a block, more of one, or more of the message.
type piece struct {
	Type       string       `json:"type"`
	Text       string       `json:"text"`
	Thinking   string       `json:"thinking"`
	Signature  string       `json:"signature"`
	Data       string       `json:"data"`
	ID         wire.AnyText `json:"id"`
	Name       string       `json:"name"`
	Input      wire.AnyText `json:"input"`
	JSON       wire.AnyText `json:"partial_json"`
	StopReason string       `json:"stop_reason"`
}

// usage counts as input only what neither came from the cache nor went into it.
type usage struct {
	Input   int `json:"input_tokens"`
	Output  int `json:"output_tokens"`
	Read    int `json:"cache_read_input_tokens"`
	Written int `json:"cache_creation_input_tokens"`
}

// update takes later counts, which are totals, where there are any.
func (u *usage) update(later usage) {
	*u = usage{cmp.Or(later.Input, u.Input), cmp.Or(later.Output, u.Output), cmp.Or(later.Read, u.Read), cmp.Or(later.Written, u.Written)}
}

// reply gathers a response from its events.
type reply struct {
	wire.Exchange

	blocks     []*growing
	calls      int
	usage      usage
	stopReason string
	stopped    bool
}

// growing is a block in progress.
type growing struct {
	start piece
	index wire.AnyText
	// call is the block's position among the calls.
	call      int
	content   strings.Builder
	signature string
}

func (r *reply) Add(data []byte) (last bool, err error) {
	var e event
	if err := r.Decode(data, &e); err != nil {
		return false, err
	}
	if e.Error != "" {
		return false, endpoint.InStream(string(data))
	}
	r.usage.update(e.Message.Usage)
	r.usage.update(e.Usage)
	r.stopReason = cmp.Or(e.Delta.StopReason, e.StopReason, r.stopReason)
	switch e.Type {
	case "content_block_start":
		r.grow(r.begin(e.Index, e.Block), e.Block)
	case "content_block_delta":
		r.grow(r.continued(e.Index, e.Delta), e.Delta)
	case "message":
		for _, whole := range e.Content {
			r.grow(r.begin("", whole), whole)
		}
	case "message_stop":
		r.stopped = true
	}
	return r.stopped, nil
}

func (r *reply) begin(index wire.AnyText, start piece) *growing {
	next := &growing{start: start, index: index, call: r.calls}
	if start.Type == "tool_use" {
		r.calls++
	}
	r.blocks = append(r.blocks, next)
	return next
}

// continued finds a delta's block. Other servers leave the index out, use one
// twice, or send text without starting a block.
func (r *reply) continued(index wire.AnyText, delta piece) *growing {
	kind := strings.TrimSuffix(delta.Type, "_delta")
	switch kind {
	case "input_json":
		kind = "tool_use"
	case "signature":
		kind = "thinking"
	}
	var latest *growing
	for _, known := range slices.Backward(r.blocks) {
		// Arguments may also belong to a tool that the server runs by itself.
		if strings.HasSuffix(known.start.Type, kind) {
			if known.index == index {
				return known
			}
			latest = cmp.Or(latest, known)
		}
	}
	if latest != nil {
		return latest
	}
	return r.begin(index, piece{Type: kind})
}

func (r *reply) grow(b *growing, more piece) {
	b.signature += more.Signature
	b.content.WriteString(more.Text + more.Thinking + string(more.JSON))
	switch {
	case b.start.Type == "tool_use":
		r.OnDelta(model.Delta{Call: &model.CallDelta{Index: b.call, Name: b.start.Name, Arguments: string(more.JSON)}})
	case more.Text != "":
		r.OnDelta(model.Delta{Text: more.Text})
	case more.Thinking != "":
		r.OnDelta(model.Delta{Reasoning: more.Thinking})
	}
}

func (r *reply) Complete(closed bool) bool {
	return r.stopReason != "" || (closed || r.stopped) && len(r.blocks) > 0
}

func (r *reply) Response() (model.Response, error) {
	if r.stopReason == "refusal" {
		return model.Response{}, r.Filtered()
	}
	cutOff := r.stopReason == "max_tokens" || r.stopReason == "model_context_window_exceeded"
	var parts []wire.Part
	var reasoning strings.Builder
	for _, b := range r.blocks {
		parts = append(parts, b.part(cutOff))
		if b.start.Type == "thinking" {
			reasoning.WriteString(b.content.String())
		}
	}
	u := r.usage
	return model.Response{
		Message: r.Assemble(parts, reasoning.String(), cutOff), CutOff: cutOff,
		Usage: model.Usage{Input: u.Input + u.Read + u.Written, Output: u.Output, Cached: u.Read, CacheWrites: u.Written},
	}, nil
}

func (b *growing) part(cutOff bool) wire.Part {
	content := b.content.String()
	switch b.start.Type {
	case "text":
		return wire.Part{Text: content}
	case "thinking":
		return wire.Part{Reasoning: wire.Marshal(struct {
			Type      string `json:"type"`
			Thinking  string `json:"thinking"`
			Signature string `json:"signature"`
		}{b.start.Type, content, b.signature})}
	case "redacted_thinking":
		return wire.Part{Reasoning: wire.Marshal(struct {
			Type string `json:"type"`
			Data string `json:"data"`
		}{b.start.Type, b.start.Data})}
	case "tool_use":
		// A streamed call starts with "{}", which stands for arguments yet to come.
		if content == "" && (!cutOff || b.start.Input != "{}") {
			content = string(b.start.Input)
		}
		return wire.Part{IsCall: true, Call: model.Call{ID: string(b.start.ID), Name: b.start.Name, Arguments: content}}
	default:
		return wire.Part{}
	}
}
