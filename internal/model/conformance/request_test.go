package conformance

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"tend/internal/model"
	"tend/internal/testutil/modeltest"
)

var (
	tools   = []model.Tool{{Name: "read", Description: "Reads.", Schema: json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"}},"required":["path"]}`)}}
	picture = []model.Image{{MediaType: "image/png", Data: []byte("png")}}
	hello   = model.Request{Messages: []model.Message{{Role: model.User, Text: "hello"}}}
)

// foreignHistory is what another model left: odd ids, broken arguments, images and an empty answer.
func foreignHistory() model.Request {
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

// unknownToSDK returns the request as the SDK encodes it again, and whether that lost or changed anything.
// The SDK's types drop whatever is not in the specification.
func (j judge) unknownToSDK(t *testing.T, request []byte) (again []byte, differs bool) {
	t.Helper()
	again, err := json.Marshal(j.decode(t, request))
	if err != nil {
		t.Fatal(err)
	}
	var sent, kept map[string]any
	decode(t, request, &sent)
	decode(t, again, &kept)
	delete(sent, "stream") // the SDK adds it by itself
	return again, !reflect.DeepEqual(sent, kept)
}

func TestRequestsSurviveTheSDKsTypes(t *testing.T) {
	eachAPI(t, func(t *testing.T, j judge, server *modeltest.Server) {
		provider := j.connect(t, server)
		send(t, provider, hello)

		answer := reading
		j.unspecified(&answer)
		server.Add(answer.Step(), modeltest.Text("Done."))
		request := foreignHistory()
		calling := send(t, provider, request)
		request.Messages = append(request.Messages, calling)
		for _, call := range calling.Calls {
			request.Messages = append(request.Messages, model.Message{Role: model.ToolResult, CallID: call.ID, Text: "content"})
		}
		done := send(t, provider, request)
		request.Messages = append(request.Messages, done, model.Message{Role: model.User, Text: "thanks"})
		send(t, provider, request)
		request.Messages[len(request.Messages)-1].Tools = []model.Tool{{Name: "write", Schema: tools[0].Schema}}
		request.Messages[2].Tools = []model.Tool{{Name: "move", Schema: tools[0].Schema}}
		request.CacheKey = "key"
		for _, request.Effort = range model.Efforts {
			send(t, provider, request)
		}

		for _, sent := range server.Requests() {
			again, differs := j.unknownToSDK(t, sent.Raw)
			if differs {
				t.Errorf("sent\n%s\nof which the SDK knows\n%s", sent.Raw, again)
			}
		}
	})
}

// Without this, an SDK that kept unknown fields would pass every request.
func TestTheSDKsNoticeAMisspeltField(t *testing.T) {
	eachAPI(t, func(t *testing.T, j judge, server *modeltest.Server) {
		send(t, j.connect(t, server), foreignHistory())
		for _, field := range []string{"model", "description", "role", "text"} {
			misspelt := strings.Replace(string(server.Last().Raw), `"`+field+`":`, `"`+field+`s":`, 1)
			_, differs := j.unknownToSDK(t, []byte(misspelt))
			if !differs {
				t.Errorf("the SDK accepts %ss in %s", field, misspelt)
			}
		}
	})
}

func TestHeadersAreThoseOfTheSDK(t *testing.T) {
	eachAPI(t, func(t *testing.T, j judge, server *modeltest.Server) {
		j.ask(t, server.URL)
		theirs := server.Last().Header
		send(t, j.connect(t, server), hello)
		ours := server.Last().Header
		for name := range theirs {
			aboutTheSender := name == "User-Agent" || name == "Content-Length" || strings.HasPrefix(name, "X-Stainless-")
			if !aboutTheSender && !slices.Equal(ours[name], theirs[name]) {
				t.Errorf("%s is %q, and the SDK sends %q", name, ours[name], theirs[name])
			}
		}
	})
}
