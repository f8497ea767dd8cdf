package wire

import (
	"bytes"
	"hash/maphash"
	"slices"
	"sync"

	"tend/internal/model"
)

// Entry is a message and its encoding. A Format sets JSON and, as it needs them, Later and TextBytes.
type Entry struct {
	Role model.Role
	JSON []byte
	// Later is what has no room in this message, and must wait until all results of the response are sent.
	Later []byte
	// TextBytes is the size without images.
	TextBytes int
	// Echoed and Calls say whether the message was sent with an echo, and with calls.
	Echoed, Calls bool

	source model.Message
}

// Prompt is a request whose messages and tools are encoded.
type Prompt struct {
	System  string
	Entries []Entry
	// Tools is nil if there are none.
	Tools    []byte
	Effort   model.Effort
	CacheKey string
	// MaxOutput is zero if no limit was set.
	MaxOutput int
}

// keptHistories is enough for an agent and the children that it runs at once.
const keptHistories = 6

// encoder remembers the encoding of the latest requests, so that the next one
// of a conversation pays only for what is new.
type encoder struct {
	format Format
	blind  bool
	origin string

	mu sync.Mutex
	// histories has the most recently used first.
	histories []*history
	seed      maphash.Seed
	// void holds the fingerprints of the echoes that the server rejected.
	void map[uint64]bool
}

type history struct {
	made    Concession
	entries []Entry

	// tools starts with the declared ones.
	tools     []model.Tool
	declared  int
	toolsJSON []byte
}

func newEncoder(config Config, format Format) *encoder {
	return &encoder{
		format: format, blind: config.Blind, origin: format.Name() + " " + config.Endpoint.URL.Host + " " + config.Model,
		seed: maphash.MakeSeed(), void: map[uint64]bool{},
	}
}

// encode returns the body of a request, and its size without images.
func (e *encoder) encode(request model.Request, maxOutput int, made Concession) (body Body, textBytes int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	h := &history{made: made}
	if len(request.Tools) == 0 { // a summary, which no later request continues
		request.Messages = callsAsText(request.Messages)
	} else {
		h = e.historyOf(request.Messages, made)
	}
	e.rememberMessages(h, request.Messages)
	tools := request.AllTools()
	declared := len(request.Tools)
	if made.Has(LongerToolList) {
		declared = len(tools)
	}
	if declared != h.declared || !slices.EqualFunc(tools, h.tools, model.Tool.Equal) {
		h.tools = slices.Clone(tools)
		h.declared = declared
		tools = acceptableTools(tools, made)
		h.toolsJSON = e.format.EncodeTools(tools[:declared], tools[declared:], made)
	}
	textBytes = len(request.System) + len(h.toolsJSON)
	for i := range h.entries {
		textBytes += h.entries[i].TextBytes
	}
	prompt := Prompt{
		System: request.System, Entries: h.entries, Tools: h.toolsJSON,
		Effort: request.Effort, CacheKey: request.CacheKey, MaxOutput: maxOutput,
	}
	return e.format.Encode(prompt, made), textBytes
}

// historyOf tells conversations apart by their first message.
func (e *encoder) historyOf(messages []model.Message, made Concession) *history {
	h := &history{made: made}
	if at := slices.IndexFunc(e.histories, func(kept *history) bool {
		return len(messages) > 0 && len(kept.entries) > 0 && same(&messages[0], &kept.entries[0].source)
	}); at >= 0 {
		if e.histories[at].made == made {
			h = e.histories[at]
		}
		e.histories = slices.Delete(e.histories, at, at+1)
	}
	e.histories = slices.Insert(e.histories[:min(len(e.histories), keptHistories-1)], 0, h)
	return h
}

func (e *encoder) rememberMessages(h *history, messages []model.Message) {
	kept := 0
	for kept < min(len(messages), len(h.entries)) && same(&messages[kept], &h.entries[kept].source) {
		kept++
	}
	h.entries = slices.Delete(h.entries, kept, len(h.entries))
	for _, source := range messages[kept:] {
		// Copies, so that a caller who edits a message in place is noticed.
		source.Calls = slices.Clone(source.Calls)
		source.Images = slices.Clone(source.Images)
		sent := acceptableMessage(source, e.blind, h.made)
		if !e.mayEcho(source) {
			sent.Echo = model.Echo{}
		}
		entry := e.format.EncodeMessage(sent)
		entry.Role = sent.Role
		entry.Echoed = sent.Echo.Data != ""
		entry.Calls = len(sent.Calls) > 0
		entry.source = source
		h.entries = append(h.entries, entry)
	}
}

func (e *encoder) mayEcho(message model.Message) bool {
	return message.Echo.Origin == e.origin && !e.void[e.fingerprint(message)]
}

func (e *encoder) fingerprint(message model.Message) uint64 {
	return maphash.Comparable(e.seed, [2]string{message.Echo.Data, message.Reasoning})
}

// voidEchoes keeps the messages' echoes out of later requests, and reports whether they had any.
func (e *encoder) voidEchoes(messages []model.Message) (found bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, message := range messages {
		if e.mayEcho(message) {
			found = true
			e.void[e.fingerprint(message)] = true
			e.histories = nil
		}
	}
	return found
}

// same is quick for an unchanged message: strings that share their memory are not compared byte by byte.
func same(a, b *model.Message) bool {
	return a.Role == b.Role && a.Text == b.Text && a.Reasoning == b.Reasoning && a.Echo == b.Echo &&
		a.CallID == b.CallID && a.IsError == b.IsError && slices.Equal(a.Calls, b.Calls) && slices.EqualFunc(a.Tools, b.Tools, model.Tool.Equal) &&
		slices.EqualFunc(a.Images, b.Images, func(a, b model.Image) bool {
			return a.MediaType == b.MediaType && bytes.Equal(a.Data, b.Data)
		})
}
