// Package conformance has the providers' official SDKs judge tend. Their types
// are generated from the APIs' specifications, so they share none of tend's
// assumptions. They decode the requests that tend sends, and they read the
// streams that package modeltest plays to every other test.
//
// The SDKs take minutes to compile, so no other package imports them.
package conformance

import (
	"encoding/json"
	"testing"

	"tend/internal/model"
	"tend/internal/model/chat"
	"tend/internal/model/endpoint"
	"tend/internal/model/messages"
	"tend/internal/model/responses"
	"tend/internal/model/wire"
	"tend/internal/testutil/modeltest"
)

const key = "s3cret"

// judge is one API, as tend speaks it and as its SDK does.
type judge struct {
	api      modeltest.API
	provider func(wire.Config) *wire.Provider
	// decode returns a request in the SDK's own type.
	decode func(t *testing.T, request []byte) any
	// ask sends a request through the SDK, and returns what the SDK made of the stream.
	ask func(t *testing.T, baseURL string) modeltest.Answer
	// unspecified blanks the parts of an answer that the API has no field for.
	unspecified func(*modeltest.Answer)
}

var judges = []judge{{
	api:      modeltest.Chat,
	provider: func(config wire.Config) *wire.Provider { return chat.New(config, chat.Dialect{}) },
	decode:   decodeChat,
	ask:      askChat,
	unspecified: func(answer *modeltest.Answer) {
		answer.Reasoning = ""
		answer.Signature = ""
	},
}, {
	api:         modeltest.Messages,
	provider:    func(config wire.Config) *wire.Provider { return messages.New(config, 0) },
	decode:      decodeMessages,
	ask:         askMessages,
	unspecified: func(*modeltest.Answer) {},
}, {
	api:         modeltest.Responses,
	provider:    responses.New,
	decode:      decodeResponses,
	ask:         askResponses,
	unspecified: func(*modeltest.Answer) {},
}}

var reading = modeltest.Answer{
	Reasoning: "Let me see.", Signature: "SIGNED", Text: "Reading…",
	Calls: []modeltest.ToolCall{{Name: "read", Arguments: `{"path":"a"}`}, {Name: "read", Arguments: `{"path":"b"}`}},
	Input: 100, Output: 7, Cached: 60, Written: 30,
}

func eachAPI(t *testing.T, test func(*testing.T, judge, *modeltest.Server)) {
	t.Helper()
	for _, j := range judges {
		t.Run(string(j.api), func(t *testing.T) {
			server := modeltest.Start()
			defer server.Close()
			test(t, j, server)
		})
	}
}

func (j judge) connect(t *testing.T, server *modeltest.Server) *wire.Provider {
	t.Helper()
	address, err := endpoint.ParseURL(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	return j.provider(wire.Config{Endpoint: endpoint.Endpoint{URL: address, Key: key}, Model: modeltest.Model})
}

func send(t *testing.T, provider *wire.Provider, request model.Request) model.Message {
	t.Helper()
	response, err := provider.Stream(t.Context(), request, func(model.Delta) {})
	if err != nil {
		t.Fatal(err)
	}
	return response.Message
}

func decode(t *testing.T, data []byte, into any) {
	t.Helper()
	if err := json.Unmarshal(data, into); err != nil {
		t.Fatalf("%v in %s", err, data)
	}
}
