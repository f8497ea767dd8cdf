package chat_test

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"tend/internal/model"
	"tend/internal/model/chat"
	"tend/internal/testutil/modeltest"
)

func TestRequestOnTheWire(t *testing.T) {
	server, provider := start(t)
	picture := []model.Image{{MediaType: "image/png", Data: []byte("png")}}
	mustStream(t, provider, model.Request{
		System: "a < b",
		Tools:  []model.Tool{{Name: "read", Description: "Reads.", Schema: json.RawMessage(`{ "type": "object" }`)}},
		Messages: []model.Message{
			{Role: model.User, Text: "see", Images: picture},
			{Role: model.Assistant, Calls: []model.Call{{ID: "1", Name: "read", Arguments: `{"p":1}`}, {ID: "2", Name: "re ad", Arguments: `{"p":`}}},
			{Role: model.ToolResult, CallID: "1", Text: "image", Images: picture},
			{Role: model.ToolResult, CallID: "2"},
			{Role: model.Assistant},
		},
	})
	image := `{"type":"image_url","image_url":{"url":"data:image/png;base64,cG5n"}}`
	want := `{"model":"m","stream":true,"stream_options":{"include_usage":true},` +
		`"tools":[{"type":"function","function":{"name":"read","description":"Reads.","parameters":{"type":"object"}}}],"messages":[` +
		`{"role":"system","content":"a < b"},` +
		`{"role":"user","content":[{"type":"text","text":"see"},` + image + `]},` +
		`{"role":"assistant","content":null,"tool_calls":[{"id":"1","type":"function","function":{"name":"read","arguments":"{\"p\":1}"}},` +
		`{"id":"2","type":"function","function":{"name":"re_ad","arguments":"{}"}}]},` +
		`{"role":"tool","content":"image","tool_call_id":"1"},{"role":"tool","content":"(empty)","tool_call_id":"2"},` +
		`{"role":"user","content":[{"type":"text","text":"The image from tool call 1:"},` + image + `]},` +
		`{"role":"assistant","content":"(empty)"}]}`
	if got := string(server.Last().Raw); got != want {
		t.Errorf("sent\n%s\nwant\n%s", got, want)
	}
}

func TestReasoningGoesBackAsItCameAndOnlyToItsModel(t *testing.T) {
	call := pieces(`{"index":0,"id":"1","function":{"name":"ls","arguments":"{}"}}`)
	for name, test := range map[string]struct{ stream, want string }{
		"reasoning_content": {modeltest.Chunk(`{"reasoning_content":"MARK"}`, "") + call, `"reasoning_content":"MARK"`},
		"reasoning":         {modeltest.Chunk(`{"reasoning":"MARK"}`, "") + call, `"reasoning":"MARK"`},
		"signed blocks": {
			modeltest.Chunk(`{"reasoning":"MA","reasoning_details":[{"type":"reasoning.text","text":"MA"}]}`, "") +
				modeltest.Chunk(`{"reasoning":"RK","reasoning_details":[{"type":"reasoning.text","text":"RK","signature":"s"}]}`, "") + call,
			`"reasoning_details":[{"type":"reasoning.text","index":0,"text":"MARK","signature":"s"}]`,
		},
		"a call's signature": {
			pieces(`{"function":{"name":"ls"},"extra_content":{"google":{"thought_signature":"MARK"}}}`),
			`"extra_content":{"google":{"thought_signature":"MARK"}}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			server, provider := start(t, modeltest.Raw(test.stream+stop))
			// Through JSON, as in a conversation that was saved and resumed.
			saved, _ := json.Marshal([]model.Message{mustStream(t, provider, hello).Message})
			next := model.Request{Tools: tools}
			if err := json.Unmarshal(saved, &next.Messages); err != nil {
				t.Fatal(err)
			}
			mustStream(t, provider, next)
			if sent := string(server.Last().Raw); !strings.Contains(sent, test.want) || strings.Count(sent, "MARK") != 1 {
				t.Errorf("sent %s, want %s", sent, test.want)
			}
			other := config(t, server.URL)
			other.Model = "other"
			mustStream(t, chat.New(other, chat.Dialect{}), next)
			if sent := string(server.Last().Raw); strings.Contains(sent, "MARK") {
				t.Errorf("another model was sent %s", sent)
			}
		})
	}
}

func TestUsageIsNotAskedForOnceRejected(t *testing.T) {
	server, provider := start(t, modeltest.Failure(422, "", `{"detail":"stream_options: not permitted"}`))
	mustStream(t, provider, hello)
	mustStream(t, provider, hello)
	if len(server.Requests()) != 3 || bytes.Contains(server.Last().Raw, []byte("stream_options")) {
		t.Errorf("request %d was %s", len(server.Requests()), server.Last().Raw)
	}
}

func TestDialectsOnAnotherModelsHistory(t *testing.T) {
	server, _ := start(t)
	claude := config(t, server.URL)
	claude.Model = "anthropic/claude"
	foreign := model.Message{Role: model.Assistant, Text: "hi", Reasoning: "private", Calls: []model.Call{{ID: "1", Name: "ls"}}}
	for dialect, want := range map[chat.Dialect]string{
		{AlwaysReasoning: true}: `"content":"hi","reasoning_content":""`,
		{SignsCalls: true}:      `"extra_content":{"google":{"thought_signature":"skip_thought_signature_validator"}}`,
		{CachesOnRequest: true}: `"cache_control":{"type":"ephemeral"}`,
	} {
		mustStream(t, chat.New(claude, dialect), model.Request{Tools: tools, Messages: slices.Concat(hello.Messages, []model.Message{foreign})})
		if sent := string(server.Last().Raw); !strings.Contains(sent, want) {
			t.Errorf("%+v: sent %s", dialect, sent)
		}
	}
}
