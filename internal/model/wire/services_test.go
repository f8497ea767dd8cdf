package wire_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"tend/internal/model"
	"tend/internal/model/retry"
	"tend/internal/model/wire"
	"tend/internal/testutil/modeltest"
)

func TestWaitsThatABodyStates(t *testing.T) {
	for body, want := range map[string]time.Duration{
		`[{"error":{"details":[{"@type":"Help"},{"@type":"RetryInfo","retryDelay":"45.5s"}]}}]`: 45500 * time.Millisecond,
		`{"error":{"message":"Please try again in 28ms."}}`:                                     28 * time.Millisecond,
		`{"error":{"message":"Please try again in 1m2.5s. Need more?"}}`:                        62500 * time.Millisecond,
		`{"error":{"message":"Please retry after 6 seconds."}}`:                                 6 * time.Second,
		`{"error":{"message":"Please wait 20 Seconds before retrying."}}`:                       20 * time.Second,
		`{"error":{"message":"Try again in 2 minutes."}}`:                                       2 * time.Minute,
		`{"error":"slow down","retry_after":7}`:                                                 7 * time.Second,
		`{"error":{"metadata":{"raw":"busy","retry_after_seconds":8}}}`:                         8 * time.Second,
		`{"error":{"metadata":{"raw":"{\"error\":{\"details\":[{\"retryDelay\":\"9s\"}]}}"}}}`:  9 * time.Second,
	} {
		_, err := newRig(t, modeltest.Chat).try(hello(), modeltest.Failure(429, "", body))
		if failure, ok := errors.AsType[*retry.Transient](err); !ok || failure.After == nil || *failure.After != want {
			t.Errorf("%s gave %#v", body, err)
		}
	}
}

func TestRefusalsThatStayNameTheirCause(t *testing.T) {
	for _, c := range []struct {
		status     int
		body, want string
	}{
		{429, `{"error":{"details":[{"violations":[{"quotaId":"RequestsPerDayPerModel"}]},{"retryDelay":"3s"}]}}`, "quota for the day"},
		{402, `{"error":{"metadata":{"limit_source":"openrouter_credits"}}}`, "Add credit"},
		{402, `{"error":{"metadata":{"reason":"weight_exceeds_budget"}}}`, "max_output_tokens"},
		{400, `{"error":{"message":"Provider returned error","metadata":{"provider_name":"P","raw":"{\"message\":\"not here\"}"}}}`, "P: not here"},
		{403, `{"error":{"message":"no","metadata":{"flagged_input":"x"}}}`, "reword"},
		{400, `{"error":"prompt token count of 9 exceeds the limit of 8"}`, "does not fit"},
		{400, `{"error":"Input length 9 exceeds the maximum allowed input length of 8"}`, "does not fit"},
		{422, `{"error":"Too many tokens"}`, "does not fit"},
		{429, `{"error":"Request too large for m on tokens per min"}`, "does not fit"},
		{429, `{"error":{"message":"Rate limit exceeded: free-models-per-day"}}`, "quota for the day"},
		{200, `{"choices":[{"finish_reason":"error","error":{"code":400,"message":"not here"}}]}`, "400: not here"},
		{200, `{"choices":[{"message":{"content":"Half"},"finish_reason":"content_filter: OTHER"}]}`, "content filter"},
	} {
		_, err := newRig(t, modeltest.Chat).try(hello(), modeltest.Failure(c.status, "", c.body))
		if _, passing := errors.AsType[*retry.Transient](err); passing || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s gave %v", c.body, err)
		}
	}
}

func TestTheAnswerShrinksToWhatIsAllowed(t *testing.T) {
	for _, refusal := range []modeltest.Step{
		fail(402, "requires more credits, or fewer max_tokens. You can only afford 4000."),
		fail(400, "the valid range of max_tokens is [1, 4000]"),
		fail(400, "`max_completion_tokens` must be less than or equal to `4000`"),
	} {
		r := newRig(t, modeltest.Chat)
		r.ask(hello(), refusal)
		if r.field("max_tokens") != "4000" {
			t.Errorf("sent %s", r.sent())
		}
	}
}

func TestASilentServerIsGivenUp(t *testing.T) {
	eachAPI(t, func(t *testing.T, r rig) {
		r.config.IdleTimeout = 20 * time.Millisecond
		for _, begun := range []string{"", ": thinking\n\n"} {
			r.config.SlowToBegin = begun != ""
			_, err := r.fresh().try(hello(), modeltest.Stall(begun))
			if failure, ok := errors.AsType[*retry.Transient](err); !ok || !strings.Contains(failure.Reason, "idle_timeout") {
				t.Errorf("after %q: %v", begun, err)
			}
		}
	})
}

func TestEffortStepsDownWhereItIsRejected(t *testing.T) {
	eachAPI(t, func(t *testing.T, r rig) {
		path := map[modeltest.API]string{modeltest.Chat: "reasoning_effort", modeltest.Messages: "output_config.effort", modeltest.Responses: "reasoning.effort"}[r.api]
		request := hello()
		request.Effort = model.EffortMax
		rejected := fail(400, "unsupported effort")
		r.ask(request, rejected)
		if r.field(path) != `"high"` {
			t.Errorf("sent %s", r.sent())
		}
		r.ask(request, rejected)
		if strings.Contains(r.sent(), `"high"`) {
			t.Errorf("sent %s", r.sent())
		}
	})
}

func TestAnySchemaIsAcceptedAndKeepsItsArguments(t *testing.T) {
	const plum, pear = `{"properties":{"plum":{"type":"array"}},"required":["plum"]}`, `{"properties":{"pear":{"type":"array","items":{"type":"array"}}}}`
	eachAPI(t, func(t *testing.T, r rig) {
		r.server.Enforce(modeltest.SoundSchemas)
		for _, schema := range []string{
			`{"oneOf":[` + plum + `,` + pear + `]}`,
			`{"allOf":[{"$ref":"#/$defs/a"},{"anyOf":[` + pear + `,{"$ref":"#"}]}],"$defs":{"a":` + plum + `}}`,
			`{"type":"object","properties":{"a":{"oneOf":[` + plum + `]},"b":{"allOf":[` + pear + `]},"c":{"type":"array","items":[{"type":"array"}]}}}`,
		} {
			for _, r.config.Known = range []wire.Concession{0, wire.PlainSchemas} {
				request := hello()
				request.Tools = []model.Tool{{Name: "order", Schema: []byte(schema), Foreign: true}}
				r.fresh().ask(request)
				if sent := string(r.server.Last().Tools[0].Function.Parameters); !strings.Contains(sent, `"plum":`) || !strings.Contains(sent, `"pear":`) {
					t.Errorf("%s became %s", schema, sent)
				}
			}
		}
	})
}

func TestAStrictServerGetsRolesInTurn(t *testing.T) {
	r, request := newRig(t, modeltest.Chat), hello()
	r.server.Enforce(modeltest.RolesTakeTurns)
	r.step(&request, reading.Step())
	request.Messages[2].Images = []model.Image{{MediaType: "image/png"}}
	request.Messages = append(request.Messages, model.Message{Role: model.User, Text: "stop"})
	r.ask(request)
	if fillers := strings.Count(r.sent(), "Noted."); fillers != 2 {
		t.Errorf("sent %s", r.sent())
	}
}

func TestCallsWrittenAsTextRunOnlyIfPlainlyMeant(t *testing.T) {
	const (
		plain  = `{"name":"read","arguments":{"path":"a"}}`
		tagged = "<tool_call>\n" + plain + "\n</tool_call>"
		once   = `read{"path":"a"}`
	)
	for _, c := range []struct {
		said, calls, text string
		asksAgain         bool
	}{
		{said: plain, calls: once},
		{said: tagged + "\n" + tagged, calls: once + " " + once},
		{said: "<function=read>\n<parameter=path>\na\n</parameter>\n</function>", calls: once},
		{said: `[TOOL_CALLS]read[ARGS]{"path":"a"}`, calls: once},
		{said: `[TOOL_CALLS]read{"path":"a"}`, calls: once},
		{said: `[TOOL_CALLS] [` + plain + `]`, calls: once},
		{said: `{"type":"function","function":` + plain + `}`, calls: once},
		{said: "<tool_call>read\n<arg_key>path</arg_key>\n<arg_value>a</arg_value>\n</tool_call>", calls: once},
		{said: `<tool_call>{"name":"read"}</tool_call>`, calls: "read{}"},
		{said: "<tool_call>read</tool_call>", calls: "read{}"},
		{said: "<tool_call>read\n<arg_key>path</arg_key>\n<arg_value>cut o"},
		{said: "<tool_call> tags"},
		{said: `{"name":"read"}`},
		{said: "<think>Hm.\n" + tagged + "</think>", calls: once},
		{said: "<think>Hm.\n" + tagged + "</think>\n\nNo < need.", text: "No < need."},
		{said: "Like so:\n" + tagged, asksAgain: true},
		{said: "ahtar " + plain, asksAgain: true},
		{said: plain + "\n\nThat reads the file.", asksAgain: true},
		{said: tagged + "\nThat reads the file.", asksAgain: true},
		{said: "</think>\n\nYes.", text: "Yes."},
		{said: "</think>\n" + tagged, calls: once},
		{said: "Send `" + plain + "`\nto read it."},
		{said: `She is {"name":"Ada","arguments":{}}`},
		{said: `You wrote {"name": "read", "arguments": {"path": "quoted"}}`},
		{said: tagged + " is the form."},
		{said: "```\n" + tagged + "\n```"},
		{said: `{"name":"Ada","arguments":{}}`},
		{said: `{"name":"read","description":"Reads.","parameters":{}}`},
		{said: `{"name": "read", "arguments": {"path": "quoted"}}`},
	} {
		if c.calls+c.text == "" {
			c.text = c.said
		}
		var stream, shown string
		for _, letter := range c.said {
			stream += modeltest.Chunk(`{"content":`+string(wire.Marshal(string(letter)))+"}", "")
		}
		r, request := newRig(t, modeltest.Chat), hello()
		request.Messages[0].Text = `Repeat {"name":"read","arguments":{"path":"quoted"}}`
		r.server.Add(modeltest.Raw(stream + modeltest.End))
		got, err := r.Stream(t.Context(), request, func(d model.Delta) { shown += d.Text })
		if err != nil || summary(got.Message.Calls) != c.calls || got.Message.Text != c.text || shown != c.text || got.Swallowed != c.asksAgain {
			t.Errorf("%q gave %+v, %v, and showed %q", c.said, got, err, shown)
		}
	}
}

func TestACallThatAResultShowedIsOnlyQuoted(t *testing.T) {
	const pretty = "{\n  \"name\": \"read\",\n  \"arguments\": {\n    \"path\": \"a\"\n  }\n}"
	for _, said := range []string{
		pretty,
		"<tool_call>\n" + pretty + "\n</tool_call>",
		"<function=read>\n<parameter=path>\na\n</parameter>\n</function>",
		"<tool_call>read\n<arg_key>path</arg_key>\n<arg_value>a</arg_value>\n</tool_call>",
	} {
		for _, prefix := range []string{"%d|", "notes.md:%d:", "    %d\t> "} {
			var result string
			for n, line := range strings.Split(said, "\n") {
				result += fmt.Sprintf(prefix, n+1) + line + "\n"
			}
			r, request := newRig(t, modeltest.Chat), hello()
			r.step(&request, reading.Step())
			request.Messages[2].Text = result
			r.server.Add(modeltest.Text(said))
			got, err := r.Stream(t.Context(), request, func(model.Delta) {})
			if err != nil || len(got.Message.Calls) > 0 || got.Message.Text != said {
				t.Errorf("after\n%s\ngot %+v, %v", result, got, err)
			}
		}
	}
}

func TestAnEchoOfWhatStoodForAnEmptyResponseIsNoAnswer(t *testing.T) {
	for earlier, want := range map[string]string{"": "", "Hello.": "(empty)"} {
		r, request := newRig(t, modeltest.Chat), hello()
		request.Messages = append(request.Messages, model.Message{Role: model.Assistant, Text: earlier}, model.Message{Role: model.User, Text: "Go on."})
		r.server.Add(modeltest.Text("(empty)"))
		got, err := r.Stream(t.Context(), request, func(model.Delta) {})
		if err != nil || got.Message.Text != want {
			t.Errorf("after %q: got %+v, %v", earlier, got, err)
		}
	}
}
