package wire_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"tend/internal/model"
	"tend/internal/testutil/modeltest"
)

// 400 results of 1,000 bytes are about 100,000 tokens.
const benchResults = 400

var benchText = strings.Repeat("12|\treturn fmt.Sprintf(\"%d\", n) // more\n", 25)

// BenchmarkStep is a whole exchange over loopback, on a long history whose last message is new.
func BenchmarkStep(b *testing.B) {
	for _, api := range apis {
		b.Run(string(api), func(b *testing.B) {
			r, request := newRig(b, api), hello()
			answer := r.stream(modeltest.Answer{Text: "Done."})
			sink := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, sent *http.Request) {
				_, _ = io.Copy(io.Discard, sent.Body)
				_, _ = io.WriteString(w, answer)
			}))
			defer sink.Close()
			r.config.Endpoint.URL.Host = sink.Listener.Addr().String()
			r = r.fresh()
			for n := range benchResults {
				id := fmt.Sprint(n)
				request.Messages = append(request.Messages,
					model.Message{Role: model.Assistant, Calls: []model.Call{{ID: id, Name: "read", Arguments: "{}"}}},
					model.Message{Role: model.ToolResult, CallID: id, Text: benchText})
			}
			for n := 0; b.Loop(); n++ {
				request.Messages[len(request.Messages)-1].Text = fmt.Sprint(n)
				r.ask(request)
			}
		})
	}
}
