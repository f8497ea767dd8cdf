package chat

import (
	"fmt"
	"io"
	"net/url"
	"strings"
	"testing"

	"github.com/openai/openai-go/v3"

	"tend/internal/model"
	"tend/internal/model/endpoint"
)

// 400 messages of 1,000 bytes are about 100,000 tokens.
const benchMessages = 400

var benchText = strings.Repeat("12|\treturn fmt.Sprintf(\"%d\", n) // more\n", 25)

// BenchmarkEncodeStep encodes and reads out a long history whose last message is new.
func BenchmarkEncodeStep(b *testing.B) {
	provider := New(Config{Endpoint: endpoint.Endpoint{URL: &url.URL{}}})
	var request model.Request
	for n := range benchMessages {
		request.Messages = append(request.Messages, model.Message{Role: model.ToolResult, CallID: fmt.Sprint(n), Text: benchText})
	}
	for n := 0; b.Loop(); n++ {
		request.Messages[benchMessages-1].CallID = fmt.Sprint(n)
		encoded, _ := provider.encode(request, features{})
		if _, err := io.Copy(io.Discard, struct{ io.Reader }{encoded.open()}); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkEncodeWithSDK is what the same step would cost with the SDK's own types.
func BenchmarkEncodeWithSDK(b *testing.B) {
	var request openai.ChatCompletionNewParams
	for n := range benchMessages {
		request.Messages = append(request.Messages, openai.ToolMessage(benchText, fmt.Sprint(n)))
	}
	for b.Loop() {
		if _, err := request.MarshalJSON(); err != nil {
			b.Fatal(err)
		}
	}
}
