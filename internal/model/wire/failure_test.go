package wire_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"tend/internal/base/fault"
	"tend/internal/model"
	"tend/internal/model/retry"
	"tend/internal/testutil/modeltest"
)

func fail(status int, message string) modeltest.Step {
	quoted, _ := json.Marshal(message)
	return modeltest.Failure(status, "", `{"error":{"message":`+string(quoted)+"}}")
}

// failInStream is each API's way to report an error after status 200.
func (r rig) failInStream(code string) modeltest.Step {
	start := reading.Events(r.api, 1)[0]
	problem := `{"type":"` + code + `","code":"` + code + `","message":"no"}`
	return modeltest.Raw(start + map[modeltest.API]string{
		modeltest.Chat:      `data: {"error":` + problem + "}\n\n" + modeltest.End,
		modeltest.Messages:  modeltest.Event("error", `"error":`+problem),
		modeltest.Responses: modeltest.Event("response.failed", `"response":{"status":"failed","error":`+problem+"}"),
	}[r.api])
}

func (r rig) retrying() rig {
	r.Provider = retry.Policy{Attempts: 3, FirstWait: time.Millisecond, LongestWait: time.Minute}.Wrap(r.Provider)
	return r
}

func TestLastingFailuresComeAtOnceAndNameTheNextStep(t *testing.T) {
	eachAPI(t, func(t *testing.T, r rig) {
		filtered := strings.NewReplacer(`"length"`, `"content_filter"`, `"max_tokens"`, `"refusal"`, `"max_output_tokens"`, `"content_filter"`).
			Replace(r.stream(modeltest.Answer{Text: "Half", CutOff: true}))
		r.config.Endpoint.Key = "s3cret"
		r = r.fresh().retrying()
		for name, test := range map[string]struct {
			step modeltest.Step
			code fault.Code
			says string
		}{
			"a wrong key":        {fail(401, "Bad key s3cret."), fault.Failed, "Bad key [key]. Check the key in THE_KEY"},
			"Gemini's key":       {modeltest.Failure(400, "", `[{"error":{"message":"API key not valid"}}]`), fault.Failed, "not valid. Check the key"},
			"a key in 200":       {r.failInStream("authentication_error"), fault.Failed, "THE_KEY"},
			"no quota":           {modeltest.Failure(429, "", `{"error":{"message":"Quota","code":"insufficient_quota"}}`), fault.Failed, "Add credit"},
			"no credit":          {fail(400, "Your credit balance is too low"), fault.Failed, "Add credit"},
			"a far-off retry":    {modeltest.Failure(429, "3600", "{}"), fault.Unavailable, "1h0m0s"},
			"no such model":      {modeltest.Failure(404, "", `{"error":"model 'm' not found"}`), fault.NotFound, "model 'm' not found. Check --model"},
			"Anthropic's window": {fail(400, "prompt is too long: 210000 tokens > 200000 maximum"), fault.TooLarge, "window"},
			"no room to answer":  {fail(400, "input length and `max_tokens` exceed context limit"), fault.TooLarge, "window"},
			"OpenAI's window":    {fail(400, "Your input exceeds the context window of this model."), fault.TooLarge, "window"},
			"a window in 200":    {r.failInStream("context_length_exceeded"), fault.TooLarge, "window"},
			"too many bytes":     {fail(413, "request_too_large"), fault.TooLarge, "window"},
			"no tools":           {fail(400, "m does not support tools"), fault.Unsupported, "another model"},
			"escape codes":       {fail(400, "no\x1b[2J\nway"), fault.Failed, "no [2J way"},
			"a web page":         {modeltest.Raw("<!doctype html>"), fault.Failed, "/v1"},
			"other JSON":         {modeltest.Raw(`{"status":"up"}`), fault.Failed, "/v1"},
			"a filter":           {modeltest.Raw(filtered), fault.Failed, "content filter"},
		} {
			if _, err := r.try(hello(), test.step); !fault.Is(err, test.code) || !strings.Contains(err.Error(), test.says) {
				t.Errorf("%s: error %v; want %s with %q", name, err, test.code, test.says)
			}
		}
	})
}

func TestARejectedImageIsKnownAsSuch(t *testing.T) {
	eachAPI(t, func(t *testing.T, r rig) {
		for i, step := range []modeltest.Step{
			fail(400, "messages.0.content.1.image.source.base64: image exceeds 5 MB maximum"),
			fail(404, "No endpoints found that support image input"),
			fail(500, "image input is not supported - hint: provide the mmproj"),
			r.failInStream("invalid_image"),
		} {
			if _, err := r.retrying().try(awkward(), step); !errors.Is(err, model.ErrImageRejected) {
				t.Errorf("refusal %d: %v", i, err)
			}
		}
	})
}

func TestPassingFailuresAreRetriedAndAnnounced(t *testing.T) {
	eachAPI(t, func(t *testing.T, r rig) {
		for name, step := range map[string]modeltest.Step{
			"429": modeltest.Status(429), "500": modeltest.Status(500), "529": modeltest.Status(529),
			"an error in the stream": r.failInStream("overloaded_error"),
			"an error in JSON":       modeltest.Raw(`{"error":{"code":429,"message":"slow down"}}`),
			"a reset":                func(modeltest.Exchange) { panic(http.ErrAbortHandler) },
			"half a whole":           modeltest.Raw(`{"content":[{"te`),
		} {
			r.server.Add(step, modeltest.Text("Whole"))
			waits := 0
			response, err := r.retrying().Stream(t.Context(), hello(), func(d model.Delta) {
				if d.Retry != nil {
					waits++
				}
			})
			if response.Message.Text != "Whole" || waits != 1 {
				t.Fatalf("%s: %+v, %v after %d waits", name, response, err, waits)
			}
		}
	})
}

func TestAWaitCanBeCancelled(t *testing.T) {
	eachAPI(t, func(t *testing.T, r rig) {
		r.server.Add(modeltest.Failure(429, "59", "{}"))
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		if _, err := r.retrying().Stream(ctx, hello(), func(model.Delta) { cancel() }); !errors.Is(err, context.Canceled) {
			t.Errorf("error %v", err)
		}
	})
}

// Wherever a stream ends before its server has said why, there is no answer and so no call.
func TestADroppedStreamIsNeverAnAnswer(t *testing.T) {
	eachAPI(t, func(t *testing.T, r rig) {
		events := reading.Events(r.api, 1)
		closing := slices.IndexFunc(events, func(event string) bool {
			return strings.Contains(event, `_reason":"tool_`) || strings.Contains(event, "response.completed")
		})
		for at, event := range events[:closing+1] {
			for _, part := range []string{"", event[:len(event)/2], event[:len(event)-len("}\n\n")]} {
				stream := strings.Join(events[:at], "") + part
				if response, err := r.try(hello(), modeltest.Raw(stream)); !errors.As(err, new(*retry.Transient)) {
					t.Fatalf("got %+v, %v from\n%s", response, err, stream)
				}
			}
		}
	})
}

func TestRejectedSignaturesAreLeftOutAndNewOnesSent(t *testing.T) {
	eachAPI(t, func(t *testing.T, r rig) {
		for _, refusal := range []modeltest.Step{
			fail(400, "messages.1.content.0: Invalid `signature` in `thinking` block. The block is bound to a different conversation."),
			fail(400, "The encrypted content for item rs_1 could not be verified."),
			fail(404, "Item with id 'rs_1' not found. Items are not persisted when `store` is set to false."),
		} {
			r := r.fresh()
			request := hello()
			later := reading
			later.Signature = "LATER"
			r.step(&request, reading.Step())
			first := r.sent()
			r.step(&request, refusal, later.Step())
			r.ask(request)
			settings, _, _ := strings.Cut(first, `"tools"`)
			if sent := r.sent(); strings.Contains(sent, "SIGNED") || !strings.Contains(sent, "LATER") || !strings.HasPrefix(sent, settings) {
				t.Errorf("sent %s", sent)
			}
		}
	})
}

func TestRejectedKeywordsAndIDsAreMadePlainOnce(t *testing.T) {
	eachAPI(t, func(t *testing.T, r rig) {
		request := awkward()
		request.Tools = []model.Tool{{Name: "a", Schema: json.RawMessage(
			`{"type":"object","additionalProperties":false,"anyOf":[{"required":["z"]}],"required":["z"],"properties":{` +
				`"z":{"type":["null","array"],"minItems":1,"items":{"type":"string","pattern":"x"}},"pattern":{"type":"string","enum":["a"]}}}`)}}
		badSchema := fail(400, "Unknown name additionalProperties")
		r.ask(request, badSchema, fail(400, "Tool call id was x but must be a-z, A-Z, 0-9, with a length of 9."))
		if _, err := r.try(request, badSchema); err == nil || len(r.server.Requests()) != 4 {
			t.Fatalf("with nothing left to give up: %v after %d requests", err, len(r.server.Requests()))
		}
		want := `{"type":"object","required":["z"],"properties":{"z":{"type":"array","items":{"type":"string"}},"pattern":{"type":"string","enum":["a"]}}}`
		if last := r.server.Last(); string(last.Tools[0].Function.Parameters) != want || last.CheckCalls() != nil || len(last.Messages[2].Calls[0].ID) != 9 {
			t.Errorf("sent %s", last.Raw)
		}
	})
}

func TestUnreachableServerFailsAtOnce(t *testing.T) {
	eachAPI(t, func(t *testing.T, r rig) {
		gone := newRig(t, r.api)
		gone.server.Close()
		r.config.Endpoint.URL.Scheme = "https"
		for says, r := range map[string]rig{"server is running": gone, "http://": r.fresh()} {
			if _, err := r.try(hello()); !fault.Is(err, fault.Unavailable) || !strings.Contains(err.Error(), says) {
				t.Errorf("error %v; want one with %q", err, says)
			}
		}
	})
}

func TestRedirectIsNotFollowed(t *testing.T) {
	eachAPI(t, func(t *testing.T, r rig) {
		elsewhere := newRig(t, r.api).server
		_, err := r.try(hello(), func(e modeltest.Exchange) {
			e.Writer.Header().Set("Location", elsewhere.URL+"/chat/completions")
			e.Writer.WriteHeader(http.StatusTemporaryRedirect)
		})
		if err == nil || !strings.Contains(err.Error(), elsewhere.URL) || len(elsewhere.Requests()) > 0 {
			t.Errorf("error %v after %d requests elsewhere", err, len(elsewhere.Requests()))
		}
	})
}
