package chat

import (
	"bytes"
	"encoding/json"
	"slices"
	"sync"

	"tend/internal/model"
)

// features are the parts of a request that a server may reject.
type features struct{ plainSchemas, usage bool }

// history remembers the encoding of the latest request, so that the next one
// pays only for what is new.
type history struct {
	mu       sync.Mutex
	system   entry
	messages []entry

	tools        []model.Tool
	plainSchemas bool
	toolsJSON    []byte
}

// entry is a message and its encoding.
type entry struct {
	message model.Message
	json    []byte
	// images is a user message with a tool result's images, since only those may carry any.
	images []byte
	// textBytes is the size without images.
	textBytes int
}

// encode returns the body of a request, and its size without images.
func (p *Provider) encode(request model.Request, used features) (encoded body, textBytes int) {
	h := &p.history
	h.mu.Lock()
	defer h.mu.Unlock()
	h.rememberSystem(request.System)
	h.rememberMessages(request.Messages, p.config)
	h.rememberTools(request.Tools, used.plainSchemas)

	head := slices.Concat([]byte(`{"model":`), marshal(p.config.Model), []byte(`,"stream":true`))
	if used.usage {
		head = append(head, `,"stream_options":{"include_usage":true}`...)
	}
	if len(request.Tools) > 0 {
		head = slices.Concat(head, []byte(`,"tools":`), h.toolsJSON)
	}
	textBytes = len(head) + h.system.textBytes
	for i := range h.messages {
		textBytes += h.messages[i].textBytes
	}
	return newBody(head, h.pieces()), textBytes
}

func (h *history) rememberSystem(prompt string) {
	if prompt != h.system.message.Text {
		encoded := marshal(wireMessage{Role: "system", Content: prompt})
		h.system = entry{message: model.Message{Text: prompt}, json: encoded, textBytes: len(encoded)}
	}
}

func (h *history) rememberMessages(messages []model.Message, config Config) {
	kept := 0
	for kept < min(len(messages), len(h.messages)) && same(&messages[kept], &h.messages[kept].message) {
		kept++
	}
	h.messages = slices.Delete(h.messages, kept, len(h.messages))
	for _, message := range messages[kept:] {
		// Copies, so that a caller who edits a message in place is noticed.
		message.Calls, message.Images = slices.Clone(message.Calls), slices.Clone(message.Images)
		h.messages = append(h.messages, config.encodeMessage(message))
	}
}

func (h *history) rememberTools(tools []model.Tool, plainSchemas bool) {
	sameTool := func(a, b model.Tool) bool {
		return a.Name == b.Name && a.Description == b.Description && bytes.Equal(a.Schema, b.Schema)
	}
	if plainSchemas != h.plainSchemas || !slices.EqualFunc(tools, h.tools, sameTool) {
		h.tools, h.plainSchemas, h.toolsJSON = slices.Clone(tools), plainSchemas, encodeTools(tools, plainSchemas)
	}
}

// pieces returns the messages' encodings in the order in which they are sent.
func (h *history) pieces() [][]byte {
	pieces := make([][]byte, 0, len(h.messages)+1)
	if h.system.message.Text != "" {
		pieces = append(pieces, h.system.json)
	}
	var images [][]byte
	for i := range h.messages {
		e := &h.messages[i]
		// Nothing may come between the results of one response, so their images wait.
		if e.message.Role != model.ToolResult {
			pieces, images = append(pieces, images...), nil
		}
		pieces = append(pieces, e.json)
		if e.images != nil {
			images = append(images, e.images)
		}
	}
	return append(pieces, images...)
}

// same is quick for an unchanged message: strings that share their memory are not compared byte by byte.
func same(a, b *model.Message) bool {
	return a.Role == b.Role && a.Text == b.Text && a.Reasoning == b.Reasoning && a.Echo == b.Echo &&
		a.CallID == b.CallID && slices.Equal(a.Calls, b.Calls) &&
		slices.EqualFunc(a.Images, b.Images, func(a, b model.Image) bool {
			return a.MediaType == b.MediaType && bytes.Equal(a.Data, b.Data)
		})
}

// marshal encodes one of this package's own values, which cannot fail. It
// leaves <, > and & as they are, because code is full of them.
func marshal(value any) []byte {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))
}
