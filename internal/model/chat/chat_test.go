package chat_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tend/internal/model"
	"tend/internal/model/chat"
	"tend/internal/model/endpoint"
	"tend/internal/model/retry"
	"tend/internal/model/wire"
	"tend/internal/testutil/modeltest"
)

var tools = []model.Tool{{Name: "ls"}}

var hello = model.Request{Tools: tools, Messages: []model.Message{{Role: model.User, Text: "hello"}}}

func config(t testing.TB, address string) wire.Config {
	t.Helper()
	parsed, err := endpoint.ParseURL(address)
	if err != nil {
		t.Fatal(err)
	}
	return wire.Config{Endpoint: endpoint.Endpoint{URL: parsed, KeyVariable: "THE_KEY"}, Model: "m"}
}

func start(t testing.TB, steps ...modeltest.Step) (*modeltest.Server, *wire.Provider) {
	t.Helper()
	server := modeltest.Start(steps...)
	t.Cleanup(server.Close)
	return server, chat.New(config(t, server.URL), chat.Dialect{})
}

func ignore(model.Delta) {}

func mustStream(t testing.TB, provider model.Provider, request model.Request) model.Response {
	t.Helper()
	response, err := provider.Stream(t.Context(), request, ignore)
	if err != nil {
		t.Fatal(err)
	}
	return response
}

func pieces(calls ...string) string {
	var stream strings.Builder
	for _, call := range calls {
		stream.WriteString(modeltest.Chunk(`{"tool_calls":[`+call+`]}`, ""))
	}
	return stream.String()
}

var stop = modeltest.Chunk("{}", "stop") + modeltest.End

func TestStreamsTextReasoningCallsAndUsage(t *testing.T) {
	_, provider := start(t, modeltest.Raw(
		modeltest.Chunk(`{"reasoning_content":"hm"}`, "")+modeltest.Chunk(`{"content":"He"}`, "")+modeltest.Chunk(`{"content":"llo"}`, "")+
			pieces(`{"index":0,"id":"a","function":{"name":"ls","arguments":"{"}}`, `{"index":0,"function":{"arguments":"}"}}`)+
			modeltest.Chunk("{}", "tool_calls")+
			`data: {"choices":[],"usage":{"prompt_tokens":9,"completion_tokens":3,"prompt_tokens_details":{"cached_tokens":4}}}`+"\n\n"+modeltest.End))
	var seen []string
	response, err := provider.Stream(t.Context(), hello, func(d model.Delta) {
		if d.Call != nil {
			d.Text = fmt.Sprint(*d.Call)
		}
		seen = append(seen, d.Reasoning+d.Text)
	})
	if want := []string{"hm", "He", "llo", "{0 ls {}", "{0 ls }}"}; err != nil || !slices.Equal(seen, want) {
		t.Fatalf("deltas %q, %v; want %q", seen, err, want)
	}
	message := response.Message
	if message.Text != "Hello" || message.Reasoning != "hm" || !slices.Equal(message.Calls, []model.Call{{ID: "a", Name: "ls", Arguments: "{}"}}) {
		t.Errorf("message %+v", message)
	}
	if response.Usage != (model.Usage{Input: 9, Output: 3, Cached: 4}) {
		t.Errorf("usage %+v", response.Usage)
	}
}

func TestEveryShapeOfAnAnswer(t *testing.T) {
	hi := modeltest.Chunk(`{"content":"hi"}`, "")
	for name, stream := range map[string]string{
		"keep-alives":           ": wait\n\ndata: \n\nevent: ping\ndata: 1\n\n" + hi + ": wait\n\n" + stop,
		"CRLF and a mark":       "\uFEFF" + strings.ReplaceAll(hi+stop, "\n", "\r\n"),
		"no finish reason":      hi + modeltest.End,
		"no end marker":         hi + modeltest.Chunk("{}", "stop"),
		"no last blank line":    strings.TrimSpace(modeltest.Chunk(`{"content":"hi"}`, "stop")),
		"nulls":                 modeltest.Chunk(`{"content":null,"tool_calls":null}`, "") + `data: {"error":null,"usage":null}` + "\n\n" + hi + stop,
		"content in parts":      modeltest.Chunk(`{"content":[{"type":"text","text":"h"},{"type":"text","text":"i"}]}`, "") + stop,
		"a refusal":             modeltest.Chunk(`{"refusal":"hi"}`, "") + stop,
		"not streamed":          "\n" + `{"choices":[{"message":{"content":"hi"},"finish_reason":"stop"}]}`,
		"repeated at the close": hi + `data: {"choices":[{"message":{"content":"hi"},"finish_reason":"stop"}]}` + "\n\n",
	} {
		t.Run(name, func(t *testing.T) {
			_, provider := start(t, modeltest.Raw(stream))
			if text := mustStream(t, provider, hello).Message.Text; text != "hi" {
				t.Errorf("text %q", text)
			}
		})
	}
}

func TestBentCalls(t *testing.T) {
	for name, test := range map[string]struct{ stream, want string }{
		"arguments as an object": {pieces(`{"function":{"name":"a","arguments":{"n":12345678901234567890}}}`), `a{"n":12345678901234567890}`},
		"no arguments":           {pieces(`{"function":{"name":"a"}}`, `{"function":{"name":"b","arguments":null}}`), `a{} b{}`},
		"a name in pieces":       {pieces(`{"index":0,"function":{"name":"re"}}`, `{"index":0,"function":{"name":"ad","arguments":"{}"}}`), `read{}`},
		"numbers and strings":    {pieces(`{"index":"0","id":7,"function":{"name":"a","arguments":"{}"}}`), `a{}`},
		"an empty piece":         {pieces(`{"index":0}`), ``},
		"broken JSON stays":      {pieces(`{"index":0,"function":{"name":"a","arguments":"{\"p\":"}}`), `a{"p":`},
		"interleaved": {pieces(
			`{"index":0,"id":"x","function":{"name":"a","arguments":"{\"p\":"}}`, `{"index":1,"id":"y","function":{"name":"b","arguments":"{\"p\":"}}`,
			`{"index":0,"function":{"arguments":"1}"}}`, `{"index":1,"function":{"arguments":"2}"}}`), `a{"p":1} b{"p":2}`},
		"a new id for each piece": {pieces(
			`{"index":0,"id":"x","function":{"name":"a","arguments":"{"}}`, `{"index":0,"id":"y","function":{"arguments":"}"}}`), `a{}`},
		"the name again at the end": {pieces(
			`{"index":0,"id":"x","function":{"name":"a","arguments":"{}"}}`, `{"index":0,"id":"x","function":{"name":"a","arguments":""}}`), `a{}`},
	} {
		t.Run(name, func(t *testing.T) {
			_, provider := start(t, modeltest.Raw(test.stream+stop))
			if got := summary(mustStream(t, provider, hello).Message.Calls); got != test.want {
				t.Errorf("calls %s, want %s", got, test.want)
			}
		})
	}
}

func summary(calls []model.Call) string {
	var all []string
	for _, call := range calls {
		all = append(all, call.Name+call.Arguments)
	}
	return strings.Join(all, " ")
}

// However a server labels and splits its calls, they come out as the model made them, with ids of their own.
func TestCallsSurviveAnyLabelling(t *testing.T) {
	server, provider := start(t)
	earlier := model.Request{Messages: []model.Message{{Role: model.Assistant, Calls: []model.Call{{ID: "id0", Name: "a"}}}}}
	rapid.Check(t, func(rt *rapid.T) {
		index := rapid.SampledFrom([]string{``, `"index":0,`, `"index":#,`}).Draw(rt, "index")
		id := rapid.SampledFrom([]string{``, `"id":"same",`, `"id":"id#",`}).Draw(rt, "id")
		repeatLabels := rapid.Bool().Draw(rt, "repeat")
		var stream string
		var want []model.Call
		for n := range rapid.IntRange(1, 4).Draw(rt, "calls") {
			call := model.Call{
				Name:      rapid.SampledFrom([]string{"a", "b"}).Draw(rt, "name"),
				Arguments: rapid.SampledFrom([]string{`{}`, `{"p":{"q":{}}}`, `{"p":"}{"}`}).Draw(rt, "arguments"),
			}
			want = append(want, call)
			labels := strings.ReplaceAll(index+id, "#", fmt.Sprint(n)) + `"function":{"name":"` + call.Name + `",`
			for rest := call.Arguments; rest != ""; {
				cut := rapid.IntRange(0, len(rest)).Draw(rt, "cut")
				quoted, _ := json.Marshal(rest[:cut])
				stream += pieces(`{` + labels + `"arguments":` + string(quoted) + `}}`)
				rest = rest[cut:]
				if !repeatLabels {
					labels = strings.ReplaceAll(index, "#", fmt.Sprint(n)) + `"function":{`
				}
			}
		}
		server.Add(modeltest.Raw(stream + stop))
		got := mustStream(t, provider, earlier).Message.Calls
		if summary(got) != summary(want) {
			rt.Fatalf("calls %s, want %s, from\n%s", summary(got), summary(want), stream)
		}
		taken := map[string]bool{"": true, "id0": true}
		for _, call := range got {
			if taken[call.ID] {
				rt.Fatalf("id %q is not new", call.ID)
			}
			taken[call.ID] = true
		}
	})
}

func TestCutOffArgumentsAreNotMended(t *testing.T) {
	_, provider := start(t, modeltest.Raw(pieces(`{"index":0,"function":{"name":"a"}}`)+modeltest.Chunk("{}", "length")+modeltest.End))
	if response := mustStream(t, provider, hello); !response.CutOff || response.Message.Calls[0].Arguments != "" {
		t.Errorf("response %+v", response)
	}
}

func TestABrokenStreamIsNoAnswer(t *testing.T) {
	half := modeltest.Chunk(`{"content":"Half"}`, "")
	for name, step := range map[string]modeltest.Step{
		"nothing":          modeltest.Raw(""),
		"only the end":     modeltest.Raw(modeltest.End),
		"between events":   modeltest.Raw(half),
		"after a call":     modeltest.Raw(pieces(`{"index":0,"function":{"name":"a","arguments":"{}"}}`)),
		"inside an event":  modeltest.Raw(half + half[:30]),
		"inside a whole":   modeltest.Raw(`{"choices":[{"mess`),
		"an error event":   modeltest.Raw(half + `data: {"error":{"message":"overloaded"}}` + "\n\n" + modeltest.End),
		"a named error":    modeltest.Raw(half + "event: error\ndata: oops\n\n" + modeltest.End),
		"an error finish":  modeltest.Raw(half + modeltest.Chunk("{}", "error") + modeltest.End),
		"a reset":          func(modeltest.Exchange) { panic(http.ErrAbortHandler) },
		"an error in JSON": modeltest.Raw(`{"error":{"code":429,"message":"slow down"}}`),
	} {
		t.Run(name, func(t *testing.T) {
			_, provider := start(t, step)
			if response, err := provider.Stream(t.Context(), hello, ignore); !errors.As(err, new(*retry.Transient)) {
				t.Errorf("got %+v, %v; want a transient failure", response, err)
			}
		})
	}
}

func TestNoticesThatOllamaCutThePrompt(t *testing.T) {
	counted := func(tokens int) modeltest.Step {
		return modeltest.Raw(fmt.Sprintf(`data: {"system_fingerprint":"fp_ollama","usage":{"prompt_tokens":%d}}`+"\n\n", tokens) + stop)
	}
	_, provider := start(t, counted(10_000), counted(4096))
	long := model.Request{Messages: []model.Message{
		{Role: model.User, Text: strings.Repeat("word", 10_000), Images: []model.Image{{MediaType: "image/png", Data: make([]byte, 1<<20)}}},
	}}
	if notice := mustStream(t, provider, long).Notice; notice != "" {
		t.Errorf("a whole prompt got the notice %q", notice)
	}
	if notice := mustStream(t, provider, long).Notice; !strings.Contains(notice, "OLLAMA_CONTEXT_LENGTH") {
		t.Errorf("a cut prompt got the notice %q", notice)
	}
}

func TestNoticesThatOllamaDroppedACall(t *testing.T) {
	wrote := func(tokens int) modeltest.Step {
		return modeltest.Raw(fmt.Sprintf(`data: {"system_fingerprint":"fp_ollama","usage":{"completion_tokens":%d}}`+"\n\n", tokens) + modeltest.Chunk("{}", "stop"))
	}
	_, provider := start(t, wrote(1), wrote(40))
	if notice := mustStream(t, provider, hello).Notice; notice != "" {
		t.Errorf("a model that said nothing got the notice %q", notice)
	}
	if notice := mustStream(t, provider, hello).Notice; !strings.Contains(notice, "none of the model's 40 tokens") {
		t.Errorf("a dropped call got the notice %q", notice)
	}
}
