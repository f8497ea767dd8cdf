package chat_test

import (
	"net/http"
	"strings"
	"testing"

	"tend/internal/fault"
	"tend/internal/model/chat"
	"tend/internal/model/modeltest"
)

func TestLastingFailuresNameCauseAndNextStep(t *testing.T) {
	fail := func(status int, body string) modeltest.Step { return modeltest.Failure(status, "", body) }
	for name, test := range map[string]struct {
		step modeltest.Step
		code fault.Code
		says string
	}{
		"a wrong key":     {fail(401, `{"error":{"message":"Bad key s3cret."}}`), fault.Failed, "Bad key [key]. Check the key in THE_KEY"},
		"Gemini's key":    {fail(400, `[{"error":{"message":"API key not valid"}}]`), fault.Failed, "not valid. Check the key"},
		"no credit":       {fail(429, `{"error":{"message":"Quota","code":"insufficient_quota"}}`), fault.Failed, "Add credit"},
		"no such model":   {fail(404, `{"error":"model 'm' not found"}`), fault.NotFound, "model 'm' not found. Check --model"},
		"a full window":   {fail(400, `{"error":{"message":"too long","code":"context_length_exceeded"}}`), fault.TooLarge, "window"},
		"the same in 200": {modeltest.Raw(`data: {"error":{"message":"exceeds the available context size"}}` + "\n\n"), fault.TooLarge, "window"},
		"a key in 200":    {modeltest.Raw(`{"error":{"code":401,"message":"who?"}}`), fault.Failed, "THE_KEY"},
		"no tools":        {fail(400, `{"error":{"message":"m does not support tools"}}`), fault.Unsupported, "another model"},
		"escape codes":    {fail(400, "no\x1b[2J\nway"), fault.Failed, "no [2J way"},
		"a web page":      {modeltest.Raw("<!doctype html>"), fault.Failed, "/v1"},
		"other JSON":      {modeltest.Raw(`{"status":"up"}`), fault.Failed, "/v1"},
		"a filter":        {modeltest.Raw(modeltest.Chunk("{}", "content_filter")), fault.Failed, "content filter"},
	} {
		t.Run(name, func(t *testing.T) {
			server, _ := start(t, test.step)
			keyed := config(t, server.URL)
			keyed.Endpoint.Key = "s3cret"
			_, err := chat.New(keyed).Stream(t.Context(), hello, ignore)
			if !fault.Is(err, test.code) || !strings.Contains(err.Error(), test.says) {
				t.Errorf("error %v; want %s with %q", err, test.code, test.says)
			}
		})
	}
}

func TestUnreachableServerFailsAtOnce(t *testing.T) {
	gone := modeltest.Start()
	gone.Close()
	plain, _ := start(t)
	for address, says := range map[string]string{
		gone.URL: "server is running",
		strings.Replace(plain.URL, "http", "https", 1): "http://",
	} {
		_, err := chat.New(config(t, address)).Stream(t.Context(), hello, ignore)
		if !fault.Is(err, fault.Unavailable) || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: error %v; want one with %q", address, err, says)
		}
	}
}

func TestRedirectIsNotFollowed(t *testing.T) {
	elsewhere, _ := start(t)
	_, provider := start(t, func(e modeltest.Exchange) {
		e.Writer.Header().Set("Location", elsewhere.URL+"/chat/completions")
		e.Writer.WriteHeader(http.StatusTemporaryRedirect)
	})
	_, err := provider.Stream(t.Context(), hello, ignore)
	if err == nil || !strings.Contains(err.Error(), elsewhere.URL) || len(elsewhere.Requests()) > 0 {
		t.Errorf("error %v after %d requests elsewhere", err, len(elsewhere.Requests()))
	}
}

func TestNothingFromTheSDKsEnvironmentIsSent(t *testing.T) {
	for _, name := range []string{"OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"} {
		t.Setenv(name, "leaked")
	}
	t.Setenv("OPENAI_CUSTOM_HEADERS", "X-Secret: leaked")
	server, provider := start(t)
	mustStream(t, provider, hello)
	for name, values := range server.Last().Header {
		if name == "Authorization" || strings.Contains(values[0], "leaked") {
			t.Errorf("sent %s: %s", name, values[0])
		}
	}
}
