package wire_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"tend/internal/model"
	"tend/internal/model/chat"
	"tend/internal/model/endpoint"
	"tend/internal/model/messages"
	"tend/internal/model/responses"
	"tend/internal/model/wire"
	"tend/internal/testutil/modeltest"
)

var (
	apis    = []modeltest.API{modeltest.Chat, modeltest.Messages, modeltest.Responses}
	tools   = []model.Tool{{Name: "read", Description: "Reads.", Schema: json.RawMessage(`{"type":"object"}`)}}
	picture = []model.Image{{MediaType: "image/png", Data: []byte("png")}}
	reading = modeltest.Answer{
		Reasoning: "Let me see.", Signature: "SIGNED", Text: "Reading…",
		Calls: []modeltest.ToolCall{{Name: "read", Arguments: `{"path":"a"}`}, {Name: "read", Arguments: `{"path":"b"}`}},
		Input: 100, Output: 7, Cached: 60, Written: 30,
	}
)

func hello() model.Request {
	return model.Request{System: "Be brief.", Tools: tools, Messages: []model.Message{{Role: model.User, Text: "hello"}}}
}

// rig is a provider of one API and its server.
type rig struct {
	model.Provider
	t      testing.TB
	api    modeltest.API
	server *modeltest.Server
	config wire.Config
}

func newRig(t testing.TB, api modeltest.API) rig {
	t.Helper()
	server := modeltest.Start()
	t.Cleanup(server.Close)
	address, err := endpoint.ParseURL(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	config := wire.Config{Endpoint: endpoint.Endpoint{URL: address, KeyVariable: "THE_KEY"}, Model: "m"}
	return rig{t: t, api: api, server: server, config: config}.fresh()
}

// fresh returns the rig with a new provider for its configuration.
func (r rig) fresh() rig {
	switch r.api {
	case modeltest.Messages:
		r.Provider = messages.New(r.config, 0)
	case modeltest.Responses:
		r.Provider = responses.New(r.config)
	default:
		r.Provider = chat.New(r.config, chat.Dialect{})
	}
	return r
}

func eachAPI(t *testing.T, test func(*testing.T, rig)) {
	t.Helper()
	for _, api := range apis {
		t.Run(string(api), func(t *testing.T) { test(t, newRig(t, api)) })
	}
}

func (r rig) try(request model.Request, steps ...modeltest.Step) (model.Response, error) {
	r.server.Add(steps...)
	return r.Stream(r.t.Context(), request, func(model.Delta) {})
}

func (r rig) ask(request model.Request, steps ...modeltest.Step) model.Response {
	r.t.Helper()
	response, err := r.try(request, steps...)
	if err != nil {
		r.t.Fatal(err)
	}
	return response
}

// step adds an answer and its results, by way of JSON, as in a conversation that is saved and resumed.
func (r rig) step(request *model.Request, steps ...modeltest.Step) {
	r.t.Helper()
	var message model.Message
	if err := json.Unmarshal(wire.Marshal(r.ask(*request, steps...).Message), &message); err != nil {
		r.t.Fatal(err)
	}
	request.Messages = append(request.Messages, message)
	for _, call := range message.Calls {
		request.Messages = append(request.Messages, model.Message{Role: model.ToolResult, CallID: call.ID, Text: "content"})
	}
}

func (r rig) sent() string { return string(r.server.Last().Raw) }

func (r rig) stream(answer modeltest.Answer) string { return strings.Join(answer.Events(r.api, 1), "") }

func summary(calls []model.Call) string {
	var all []string
	for _, call := range calls {
		all = append(all, call.Name+call.Arguments)
	}
	return strings.Join(all, " ")
}

func TestAnAnswerAndItsProgress(t *testing.T) {
	eachAPI(t, func(t *testing.T, r rig) {
		r.server.Add(reading.Step())
		shown := model.Message{Calls: make([]model.Call, 2)}
		response, err := r.Stream(t.Context(), hello(), func(d model.Delta) {
			shown.Text, shown.Reasoning = shown.Text+d.Text, shown.Reasoning+d.Reasoning
			if d.Call != nil {
				shown.Calls[d.Call.Index].Name = d.Call.Name
				shown.Calls[d.Call.Index].Arguments += d.Call.Arguments
			}
		})
		for _, got := range []model.Message{shown, response.Message} {
			if got.Text != reading.Text || got.Reasoning != reading.Reasoning || summary(got.Calls) != `read{"path":"a"} read{"path":"b"}` {
				t.Fatalf("got %+v, %v", got, err)
			}
		}
		if response.Usage != (model.Usage{Input: 100, Output: 7, Cached: 60, CacheWrites: 30}) || response.CutOff || response.Message.Calls[1].ID != "call_1_1" {
			t.Errorf("response %+v", response)
		}
	})
}

func TestBentStreams(t *testing.T) {
	replace := func(pattern, with string) func(string) string {
		return func(stream string) string { return regexp.MustCompile(pattern).ReplaceAllString(stream, with) }
	}
	bends := map[string]func(string) string{
		"no index":           replace(`"(output_)?index":\d,`, ""),
		"one index":          replace(`index":\d`, `index":0`),
		"no ids":             replace(`"(call_|item_)?id":"\w+",`, ""),
		"one id":             replace(`"(call|item)_1_\d"`, `"same"`),
		"an id from before":  replace(`"call_1_0"`, `"earlier"`),
		"stop after calls":   replace(`_reason":"tool_\w+"`, `_reason":"stop"`),
		"object arguments":   replace(`"arguments":"\{\\"path\\":\\"(\w)\\"\}"`, `"arguments":{"path":"$1"}`),
		"keep-alives":        replace(`\n\n`, "\n\n: wait\n\ndata: \n\nevent: ping\ndata: 1\n\n"),
		"unnamed events":     replace(`event: .*\n`, ""),
		"unknown events":     replace(`^`, modeltest.Event("novelty", `"delta":{"type":"new"}`)),
		"CRLF and a mark":    func(stream string) string { return "\uFEFF" + strings.ReplaceAll(stream, "\n", "\r\n") },
		"no last blank line": strings.TrimSpace,
	}
	eachAPI(t, func(t *testing.T, r rig) {
		request := hello()
		request.Messages = append(request.Messages,
			model.Message{Role: model.Assistant, Calls: []model.Call{{ID: "earlier", Name: "read"}}}, model.Message{Role: model.ToolResult, CallID: "earlier"})
		for name, bend := range bends {
			response, err := r.try(request, modeltest.Raw(bend(r.stream(reading))))
			got := response.Message
			if err != nil || got.Text != reading.Text || summary(got.Calls) != `read{"path":"a"} read{"path":"b"}` {
				t.Errorf("%s: got %+v, %v", name, got, err)
			} else if id := got.Calls[0].ID; id == "" || id == "earlier" || id == got.Calls[1].ID {
				t.Errorf("%s: the ids are not new: %+v", name, got.Calls)
			}
		}
	})
}

func TestAServerThatDoesNotStream(t *testing.T) {
	eachAPI(t, func(t *testing.T, r rig) {
		r.server.Add(modeltest.Raw(map[modeltest.API]string{
			modeltest.Chat:     `{"choices":[{"message":{"content":"hi","tool_calls":[{"function":{"name":"read","arguments":{"n":1}}}]}}]}`,
			modeltest.Messages: `{"type":"message","content":[{"type":"text","text":"hi"},{"type":"tool_use","name":"read","input":{"n":1}}],"stop_reason":"tool_use"}`,
			modeltest.Responses: `{"object":"response","status":"completed","output":[{"type":"message","content":[{"type":"output_text","text":"hi"}]},` +
				`{"type":"function_call","name":"read","arguments":"{\"n\":1}"}]}`,
		}[r.api]))
		var shown string
		response, err := r.Stream(t.Context(), hello(), func(d model.Delta) { shown += d.Text })
		if got := response.Message; shown != "hi" || got.Text != "hi" || summary(got.Calls) != `read{"n":1}` {
			t.Errorf("showed %q, got %+v, %v", shown, got, err)
		}
	})
}

func TestEventsOfSeveralMegabytes(t *testing.T) {
	arguments := `{"content":"` + strings.Repeat("x", 5<<20) + `"}`
	eachAPI(t, func(t *testing.T, r rig) {
		if got := r.ask(hello(), modeltest.Call("write", arguments)).Message.Calls[0].Arguments; got != arguments {
			t.Errorf("got %d bytes of %d", len(got), len(arguments))
		}
	})
}

func TestOnlyWholeArgumentsMayBeEmpty(t *testing.T) {
	eachAPI(t, func(t *testing.T, r rig) {
		for _, test := range []struct {
			cutOff     bool
			sent, want string
		}{{false, "", "{}"}, {true, "", ""}, {true, `{"path":"a`, `{"path":"a`}} {
			response := r.ask(hello(), modeltest.Answer{CutOff: test.cutOff, Calls: []modeltest.ToolCall{{Name: "read", Arguments: test.sent}}}.Step())
			if response.CutOff != test.cutOff || summary(response.Message.Calls) != "read"+test.want {
				t.Errorf("%+v gave %+v", test, response)
			}
		}
	})
}

func TestAnswerDoesNotWaitForTheServerToHangUp(t *testing.T) {
	eachAPI(t, func(t *testing.T, r rig) {
		if text := r.ask(hello(), modeltest.Stall(r.stream(reading))).Message.Text; text != reading.Text {
			t.Errorf("text %q", text)
		}
	})
}

func TestCancelEndsTheStream(t *testing.T) {
	eachAPI(t, func(t *testing.T, r rig) {
		events := reading.Events(r.api, 1)
		r.server.Add(modeltest.Stall(strings.Join(events[:len(events)/2], "")))
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		if _, err := r.Stream(ctx, hello(), func(model.Delta) { cancel() }); !errors.Is(err, context.Canceled) {
			t.Errorf("error %v", err)
		}
	})
}

// awkward has all that servers dislike in a history.
func awkward() model.Request {
	longID := strings.Repeat("long", 30)
	return model.Request{System: "Be brief.", Tools: tools, Messages: []model.Message{
		{Role: model.User, Text: "see", Images: picture},
		{Role: model.Assistant, Text: "\n", Calls: []model.Call{
			{ID: "functions.read:0", Name: "read", Arguments: `{"p":1}`}, {ID: longID, Name: "re ad", Arguments: `{"p":`},
		}},
		{Role: model.ToolResult, CallID: "functions.read:0", Text: "one", Images: picture},
		{Role: model.ToolResult, CallID: longID, IsError: true},
		{Role: model.User, Text: "and"},
		{Role: model.Assistant},
		{Role: model.User, Text: "so?"},
	}}
}

func TestAnAwkwardHistoryIsAccepted(t *testing.T) {
	eachAPI(t, func(t *testing.T, r rig) {
		r.ask(awkward())
		got := r.server.Last()
		if err := got.CheckCalls(); err != nil {
			t.Error(err)
		}
		if !slices.Equal(got.Results(), []string{"one", "(empty)"}) || !slices.Equal(got.Said("system"), []string{"Be brief."}) ||
			!slices.Equal(got.ToolNames(), []string{"read"}) || strings.Count(fmt.Sprint(got.Messages), "data:image/png;base64,cG5n") != 2 ||
			got.Messages[2].Calls[1].Function != (modeltest.ToolCall{Name: "re_ad", Arguments: "{}"}) {
			t.Errorf("sent %s", got.Raw)
		}
	})
}

func TestBlindModelGetsNoImage(t *testing.T) {
	eachAPI(t, func(t *testing.T, r rig) {
		r.config.Blind = true
		r.fresh().ask(awkward())
		if strings.Contains(r.sent(), "cG5n") || strings.Count(r.sent(), "cannot see") != 2 {
			t.Errorf("sent %s", r.sent())
		}
	})
}

func TestWithoutToolsCallsAreToldAsText(t *testing.T) {
	eachAPI(t, func(t *testing.T, r rig) {
		request := awkward()
		request.Tools = nil
		r.ask(request)
		got := r.server.Last()
		if strings.Contains(r.sent(), `"tool`) || strings.Contains(r.sent(), "function_call") || len(got.Said("user")) != 3 ||
			!strings.Contains(got.Said("assistant")[0], `[Called read with {"p":1}]`) || !strings.Contains(got.Said("user")[1], "[Result of read]\none") {
			t.Errorf("sent %s", got.Raw)
		}
	})
}

func TestASignatureGoesBackOnlyToItsOwnModel(t *testing.T) {
	eachAPI(t, func(t *testing.T, r rig) {
		request := hello()
		r.step(&request, reading.Step())
		r.fresh().ask(request)
		if strings.Count(r.sent(), "SIGNED") != 1 {
			t.Errorf("its own model was sent %s", r.sent())
		}
		renamed := r
		renamed.config.Model = "other"
		others := []rig{renamed, newRig(t, r.api)}
		for _, api := range apis {
			if other := r; api != r.api {
				other.api = api
				others = append(others, other)
			}
		}
		for _, other := range others {
			other.fresh().ask(request)
			if sent := other.sent(); strings.Contains(sent, "SIGNED") || strings.Contains(sent, reading.Reasoning) || strings.Contains(sent, "item_") ||
				len(other.server.Last().Results()) != 2 {
				t.Errorf("another was sent %s", sent)
			}
		}
	})
}

func TestADamagedOrPointlessEchoCostsOnlyTheReasoning(t *testing.T) {
	eachAPI(t, func(t *testing.T, r rig) {
		request := hello()
		r.step(&request, reading.Step())
		request.Messages[1].Echo.Data = "[{"
		r.step(&request, modeltest.Answer{Reasoning: "On and on", Signature: "SIGNED", CutOff: true}.Step())
		request.Messages = append(request.Messages, model.Message{Role: model.User, Text: "go on"})
		r.ask(request)
		if strings.Contains(r.sent(), "SIGNED") || r.server.Last().Said("assistant")[0] != reading.Text {
			t.Errorf("sent %s", r.sent())
		}
	})
}

func TestRememberedEncodingIsNeverStale(t *testing.T) {
	eachAPI(t, func(t *testing.T, r rig) {
		request := hello()
		request.Tools = slices.Clone(tools)
		r.step(&request, reading.Step())
		for i, change := range []func(){
			func() { r.ask(awkward()) },
			func() { request.Messages[1].Calls[0].Name = "b" },
			func() { request.Messages[1].Text = "Edited" },
			func() { request.Messages[2].IsError = true },
			func() { request.Messages[0].Text = "uno" },
			func() { request.Tools[0].Description = "new" },
			func() { request.Messages = request.Messages[:1] },
			func() { request.System, request.Tools = "", nil },
		} {
			change()
			r.ask(request)
			remembered := r.sent()
			r.fresh().ask(request)
			if remembered != r.sent() {
				t.Errorf("after change %d sent\n%s\nwant\n%s", i, remembered, r.sent())
			}
		}
	})
}

func TestOnlyTheGivenKeyIsSent(t *testing.T) {
	for _, name := range []string{"OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"} {
		t.Setenv(name, "leaked")
	}
	t.Setenv("OPENAI_CUSTOM_HEADERS", "X-Secret: leaked")
	t.Setenv("ANTHROPIC_CUSTOM_HEADERS", "X-Secret: leaked")
	eachAPI(t, func(t *testing.T, r rig) {
		for _, key := range []string{"", "given"} {
			r.config.Endpoint.Key = key
			r.fresh().ask(hello())
			header := r.server.Last().Header
			sent := strings.TrimPrefix(header.Get("Authorization"), "Bearer ")
			if sent != key || strings.Contains(fmt.Sprint(header), "leaked") {
				t.Errorf("with the key %q, sent %v", key, header)
			}
		}
	})
}
