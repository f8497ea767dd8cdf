package wire_test

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"tend/internal/model"
	"tend/internal/testutil/modeltest"
)

func (r rig) field(path string) string { return gjson.Get(r.sent(), path).Raw }

func TestMessagesMarksThePromptAndTheEndsOfTwoRequests(t *testing.T) {
	r, request := newRig(t, modeltest.Messages), hello()
	for range 3 {
		r.step(&request, reading.Step())
	}
	r.ask(request)
	for _, block := range []string{"system.0", "messages.4.content.1", "messages.6.content.1"} {
		if r.field(block+".cache_control") != `{"type":"ephemeral"}` || strings.Count(r.sent(), "cache_control") != 3 {
			t.Errorf("%s is not one of three marks in %s", block, r.sent())
		}
	}
	r.ask(request, fail(400, "cache_control: extra inputs are not permitted"))
	if strings.Contains(r.sent(), "cache_control") {
		t.Errorf("after a refusal, sent %s", r.sent())
	}
}

func TestMessagesKeepsTheOrderOfBlocks(t *testing.T) {
	r, request := newRig(t, modeltest.Messages), hello()
	blocks := `[{"type":"thinking","thinking":"","signature":"1"},{"type":"text","text":"a"},{"type":"redacted_thinking","data":"2"},` +
		`{"type":"tool_use","id":"x","name":"read","input":{}},{"type":"text","text":"b"}]`
	r.step(&request, modeltest.Raw(`{"type":"message","stop_reason":"tool_use","content":`+blocks+"}"))
	r.ask(request)
	if r.field("messages.1.content") != blocks {
		t.Errorf("sent %s", r.sent())
	}
}

func TestMessagesThinksInTheWayThatTheModelTakes(t *testing.T) {
	r, own := newRig(t, modeltest.Messages), hello()
	expect := func(want string, request model.Request, steps ...modeltest.Step) {
		t.Helper()
		r.ask(request, steps...)
		if r.field("thinking") != want {
			t.Errorf("thinking is %s, want %s", r.field("thinking"), want)
		}
	}
	const budget = `{"type":"enabled","budget_tokens":16000}`
	expect(`{"type":"adaptive","display":"summarized"}`, own)
	expect(budget, own, fail(400, "adaptive thinking is not supported on this model"))
	r.step(&own, reading.Step())
	r.step(&own, modeltest.Call("read", "{}"))
	expect(budget, own)
	foreign := hello()
	newRig(t, modeltest.Chat).step(&foreign, reading.Step())
	expect("", foreign)
	expect("", own, fail(400, "this model does not support thinking"))
}

func TestResponsesSendsItemsBackWithTheirLabels(t *testing.T) {
	r, request := newRig(t, modeltest.Responses), hello()
	thought := `{"type":"reasoning","id":"rs","summary":[],"encrypted_content":"E"},`
	rest := `{"type":"message","id":"msg","role":"assistant","status":"completed","phase":"commentary","content":[{"type":"output_text","text":"a","annotations":[]}]},` +
		`{"type":"function_call","id":"fc","call_id":"x","name":"read","arguments":"{}"}`
	r.step(&request, modeltest.Raw(`{"status":"completed","output":[`+thought+rest+"]}"))
	r.step(&request, modeltest.Raw(`{"status":"completed","output":[{"type":"reasoning","id":"unstored","summary":[]},`+strings.Replace(rest, `"x"`, `"y"`, 1)+"]}"))
	r.ask(request)
	want := `{"model":"m","stream":true,"store":false,"include":["reasoning.encrypted_content"],"reasoning":{"effort":"medium","summary":"auto"},` +
		`"instructions":"Be brief.","tools":[{"type":"function","name":"read","description":"Reads.","parameters":{"type":"object"},"strict":false}],` +
		`"input":[{"type":"message","role":"user","content":"hello"},` + thought + rest + `,{"type":"function_call_output","call_id":"x","output":"content"},` +
		`{"type":"message","role":"assistant","phase":"commentary","content":"a"},{"type":"function_call","call_id":"y","name":"read","arguments":"{}"},` +
		`{"type":"function_call_output","call_id":"y","output":"content"}]}`
	if r.sent() != want {
		t.Errorf("sent\n%s\nwant\n%s", r.sent(), want)
	}
}

func TestResponsesAsksOnlyForReasoningThatTheModelHas(t *testing.T) {
	r := newRig(t, modeltest.Responses)
	r.ask(hello(), fail(400, "Your organization must be verified to generate reasoning summaries."))
	if r.field("reasoning") != `{"effort":"medium"}` {
		t.Errorf("sent %s", r.sent())
	}
	r.ask(hello(), fail(400, "Unsupported parameter: 'reasoning.effort'"), fail(400, "Encrypted content is not supported with this model."))
	if strings.Contains(r.sent(), "reasoning") {
		t.Errorf("sent %s", r.sent())
	}
}

func TestResponsesNeverLosesACallThatWasAnnounced(t *testing.T) {
	r := newRig(t, modeltest.Responses)
	begun := modeltest.Event("response.output_item.added", `"item":{"type":"function_call","name":"read"}`)
	if response, err := r.try(hello(), modeltest.Raw(begun+modeltest.Event("response.completed", `"response":{}`))); err == nil {
		t.Errorf("got %+v", response)
	}
}
