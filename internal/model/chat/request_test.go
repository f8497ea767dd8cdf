package chat_test

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"tend/internal/model"
	"tend/internal/model/chat"
	"tend/internal/model/modeltest"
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
		`{"role":"tool","content":"image","tool_call_id":"1"},{"role":"tool","content":"","tool_call_id":"2"},` +
		`{"role":"user","content":[{"type":"text","text":"The image from tool call 1:"},` + image + `]},` +
		`{"role":"assistant","content":"(no reply)"}]}`
	if got := string(server.Last().Raw); got != want {
		t.Errorf("sent\n%s\nwant\n%s", got, want)
	}
}

func TestBlindModelGetsNoImage(t *testing.T) {
	server, _ := start(t)
	blind := config(t, server.URL)
	blind.Blind = true
	mustStream(t, chat.New(blind), model.Request{Messages: []model.Message{{Role: model.User, Images: []model.Image{{Data: []byte("x")}}}}})
	if content := server.Last().Messages[0].Content; len(content.Images) > 0 || !strings.Contains(content.Text, "cannot see") {
		t.Errorf("content %+v", content)
	}
}

func TestRememberedEncodingIsNeverStale(t *testing.T) {
	server, provider := start(t)
	request := model.Request{System: "s", Tools: []model.Tool{{Name: "a"}}, Messages: []model.Message{
		{Role: model.User, Text: "one"}, {Role: model.Assistant, Calls: []model.Call{{ID: "1", Name: "a", Arguments: "{}"}}},
	}}
	mustStream(t, provider, request)
	before := bytes.TrimSuffix(server.Last().Raw, []byte("]}"))
	request.Messages = append(request.Messages, model.Message{Role: model.ToolResult, CallID: "1", Text: "two"})
	mustStream(t, provider, request)
	if !bytes.HasPrefix(server.Last().Raw, before) {
		t.Errorf("a longer history changed the start of the request: %s", server.Last().Raw)
	}
	for i, change := range []func(){
		func() { request.Messages[0].Text = "uno" },
		func() { request.Messages[1].Calls[0].Name = "b" },
		func() { request.Tools[0].Description = "new" },
		func() { request.Messages = request.Messages[:1] },
		func() { request.System, request.Tools = "", nil },
	} {
		change()
		mustStream(t, provider, request)
		remembered := server.Last().Raw
		mustStream(t, chat.New(config(t, server.URL)), request)
		if fresh := server.Last().Raw; !bytes.Equal(remembered, fresh) {
			t.Errorf("after change %d sent\n%s\nwant\n%s", i, remembered, fresh)
		}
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
			var next model.Request
			if err := json.Unmarshal(saved, &next.Messages); err != nil {
				t.Fatal(err)
			}
			mustStream(t, provider, next)
			if sent := string(server.Last().Raw); !strings.Contains(sent, test.want) || strings.Count(sent, "MARK") != 1 {
				t.Errorf("sent %s, want %s", sent, test.want)
			}
			other := config(t, server.URL)
			other.Model = "other"
			mustStream(t, chat.New(other), next)
			if sent := string(server.Last().Raw); strings.Contains(sent, "MARK") {
				t.Errorf("another model was sent %s", sent)
			}
		})
	}
}

func TestWhatTheServerRejectsIsLeftOutFromThenOn(t *testing.T) {
	badSchema := modeltest.Failure(400, "", `{"error":{"message":"Unknown name additionalProperties"}}`)
	server, provider := start(t, modeltest.Failure(422, "", `{"detail":"stream_options: not permitted"}`), badSchema, modeltest.Text("ok"), badSchema)
	request := model.Request{Messages: hello.Messages, Tools: []model.Tool{{Name: "a", Schema: json.RawMessage(
		`{"type":"object","additionalProperties":false,"required":["z"],"properties":{` +
			`"z":{"type":["null","array"],"minItems":1,"items":{"type":"string","pattern":"x"}},"pattern":{"type":"string","enum":["a"]}}}`)}}}
	mustStream(t, provider, request)
	if _, err := provider.Stream(t.Context(), request, ignore); err == nil || len(server.Requests()) != 4 {
		t.Fatalf("with nothing left to give up: %v after %d requests", err, len(server.Requests()))
	}
	want := `{"type":"object","required":["z"],"properties":{"z":{"type":"array","items":{"type":"string"}},"pattern":{"type":"string","enum":["a"]}}}`
	if last := server.Last(); string(last.Tools[0].Function.Parameters) != want || bytes.Contains(last.Raw, []byte("stream_options")) {
		t.Errorf("sent %s", last.Raw)
	}
}

func TestAlwaysReasoningDialect(t *testing.T) {
	server, _ := start(t)
	strict := config(t, server.URL)
	strict.Dialect.AlwaysReasoning = true
	mustStream(t, chat.New(strict), model.Request{Messages: slices.Concat(hello.Messages, []model.Message{{Role: model.Assistant, Text: "hi"}})})
	if sent := string(server.Last().Raw); !strings.Contains(sent, `"content":"hi","reasoning_content":""`) {
		t.Errorf("sent %s", sent)
	}
}
