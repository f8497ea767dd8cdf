package wire_test

import (
	"errors"
	"strings"
	"testing"

	"tend/internal/model"
	"tend/internal/model/chat"
	"tend/internal/model/retry"
	"tend/internal/model/wire"
	"tend/internal/testutil/modeltest"
)

func withForeign(schema string) model.Request {
	request := hello()
	request.Tools = []model.Tool{{Name: "order", Schema: []byte(schema), Foreign: true}}
	return request
}

func refusing(part, reason string) modeltest.Rule {
	return func(r modeltest.Request) error {
		if strings.Contains(string(r.Raw), part) {
			return errors.New(reason)
		}
		return nil
	}
}

const withFormat = `{"type":"object","properties":{"plum":{"type":"string","format":"uri"}}}`

func TestASchemaIsMadePlainHoweverItIsRefused(t *testing.T) {
	const own = `{"type":"object","additionalProperties":false}`
	eachAPI(t, func(t *testing.T, r rig) {
		for name, refusal := range map[string]modeltest.Step{
			"inside a stream": modeltest.Raw(modeltest.Event("error", `"error":{"code":400,"message":"bad schema"}`)),
			"as a 500":        fail(500, "JSON schema conversion failed"),
			"with no reason":  fail(400, "Request contains an invalid argument."),
		} {
			r := r.fresh()
			request := withForeign(withFormat)
			request.Tools = append(request.Tools, model.Tool{Name: "own", Schema: []byte(own)})
			r.ask(request, refusal)
			r.ask(request)
			if strings.Contains(r.sent(), `"uri"`) || !strings.Contains(r.sent(), own) || !strings.Contains(r.sent(), `"plum"`) {
				t.Errorf("%s: sent %s", name, r.sent())
			}
		}
	})
}

func TestOnlyTheGuessThatHelpedIsKept(t *testing.T) {
	r, request := newRig(t, modeltest.Chat), withForeign(withFormat)
	request.Effort = model.EffortMax
	r.server.Enforce(refusing("reasoning_effort", "no"))
	r.ask(request)
	r.ask(request)
	if !strings.Contains(r.sent(), withFormat) {
		t.Errorf("sent %s", r.sent())
	}
	if _, err := r.try(request, fail(400, "no")); err == nil {
		t.Error("what the server had taken was suspected")
	}
}

func TestGuessingEndsWithTheServersReason(t *testing.T) {
	eachAPI(t, func(t *testing.T, r rig) {
		request := withForeign(withFormat)
		request.Effort = model.EffortOff
		r.server.Enforce(refusing("hello", "not today"))
		if _, err := r.try(request); err == nil || !strings.Contains(err.Error(), "not today") {
			t.Errorf("error %v", err)
		}
		request.Messages[0].Text = "hi"
		r.ask(request)
		if !strings.Contains(r.sent(), withFormat) {
			t.Errorf("sent %s", r.sent())
		}
	})
}

func TestAnArgumentWithAnOddNameMovesToTheDescription(t *testing.T) {
	r := newRig(t, modeltest.Messages)
	r.server.Enforce(modeltest.PlainArgumentNames)
	r.ask(withForeign(`{"type":"object","properties":{"filter[name]":{},"a.b":{"format":"uri"}},"required":["filter[name]"],"additionalProperties":false}`))
	sent := r.server.Last().Tools[0].Function
	if string(sent.Parameters) != `{"type":"object","properties":{"a.b":{"format":"uri"}},"required":[]}` || !strings.Contains(r.sent(), "filter[name]") {
		t.Errorf("sent %s", r.sent())
	}
}

func TestThePlainFormLosesNoArgument(t *testing.T) {
	const plum = `{"type":"object","properties":{"plum":{"type":"integer"}}}`
	for schema, inSchema := range map[string]bool{
		`{"properties":{"a":{"$ref":"#/$defs/A%3CB~1C%3E"}},"$defs":{"A<B/C>":` + plum + `}}`: true,
		`{"if":{"required":["a"]},"then":` + plum + `}`:                                       true,
		`{"properties":{"a":{"type":"array","prefixItems":[` + plum + `],"items":false}}}`:    true,
		`{"properties":{"a":{"type":"object","additionalProperties":` + plum + `}}}`:          false,
		`{"properties":{"a":{"$ref":"#anchor"}},"$defs":{"b":` + plum + `}}`:                  false,
	} {
		r := newRig(t, modeltest.Chat)
		r.config.Known = wire.PlainSchemas
		r.server.Enforce(modeltest.SoundSchemas)
		r.fresh().ask(withForeign(schema))
		if strings.Count(r.sent(), "plum") != 1 || strings.Contains(string(r.server.Last().Tools[0].Function.Parameters), "plum") != inSchema {
			t.Errorf("%s became %s", schema, r.sent())
		}
	}
}

func TestACallThatTheServerRejectsGoesToTheExecutor(t *testing.T) {
	rejection := func(written string) modeltest.Step {
		return modeltest.Failure(400, "", `{"error":{"message":"did not match schema","code":"tool_use_failed","failed_generation":`+string(wire.Marshal(written))+"}}")
	}
	r := newRig(t, modeltest.Chat)
	calls := r.ask(hello(), rejection(`{"name":"Read","arguments":{"file":"image.png"}}`)).Message.Calls
	if summary(calls) != `Read{"file":"image.png"}` || calls[0].ID == "" {
		t.Errorf("got %+v", calls)
	}
	if _, err := r.try(hello(), rejection(`{"name":"read","arguments":{"path":"image`)); !errors.As(err, new(*retry.Transient)) {
		t.Errorf("a broken call gave %v", err)
	}
}

func TestAnEmptyReplyLengthensTheListOnlyIfNoLoadedToolWasCalled(t *testing.T) {
	for _, called := range []string{"read", "move"} {
		r, request := newRig(t, modeltest.Chat), hello()
		request.Messages[0].Tools = []model.Tool{{Name: "move"}}
		r.step(&request, modeltest.Call(called, "{}"))
		r.ask(request, modeltest.Raw(modeltest.Chunk("{}", "stop")))
		r.ask(request)
		if (r.field("tools.#") == "2") != (called == "read") {
			t.Errorf("after %s, sent %s", called, r.sent())
		}
	}
}

func TestOtherWordsForAResponseThatIsNotWhole(t *testing.T) {
	r := newRig(t, modeltest.Chat)
	ending := func(reason string) modeltest.Step {
		return modeltest.Raw(modeltest.Chunk(`{"content":"Half"}`, reason))
	}
	for _, reason := range []string{"model_length", "model_context_window_exceeded"} {
		if !r.ask(hello(), ending(reason)).CutOff {
			t.Errorf("%s passed as whole", reason)
		}
	}
	for _, reason := range []string{"network_error", "function_call_filter: MALFORMED_FUNCTION_CALL"} {
		if _, err := r.try(hello(), ending(reason)); !errors.As(err, new(*retry.Transient)) {
			t.Errorf("%s gave %v", reason, err)
		}
	}
}

func TestMistralGetsItsReasoningBackAndACacheKey(t *testing.T) {
	const thought = `{"type":"thinking","thinking":[{"type":"text","text":"Hm."}]}`
	r, request := newRig(t, modeltest.Chat), hello()
	r.Provider = chat.New(r.config, chat.Dialect{KeysCache: true})
	request.CacheKey = "k"
	r.step(&request, modeltest.Raw(modeltest.Chunk(`{"content":[`+thought+`],"tool_calls":[{"id":"a","function":{"name":"read"}}]}`, "tool_calls")))
	r.ask(request)
	if said := request.Messages[1]; said.Reasoning != "Hm." || said.Text != "" || r.field("messages.2.content") != "["+thought+"]" || r.field("prompt_cache_key") != `"k"` {
		t.Errorf("got %+v, and sent %s", said, r.sent())
	}
}
