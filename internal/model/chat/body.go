package chat

import (
	"io"
	"net"
	"net/http"
	"slices"

	"github.com/openai/openai-go/v3/option"
)

// body is a request in pieces. They are read where they lie: joining them
// would allocate the size of the whole history at every step.
type body [][]byte

// newBody completes a request's other fields with its messages.
func newBody(fields []byte, messages [][]byte) body {
	comma := []byte(",")
	b := append(make(body, 0, 2*len(messages)+3), fields, []byte(`,"messages":[`))
	for i, message := range messages {
		if i > 0 {
			b = append(b, comma)
		}
		b = append(b, message)
	}
	return append(b, []byte("]}"))
}

// attach is SDK middleware. It states the length, as some servers take no chunked request.
func (b body) attach(request *http.Request, next option.MiddlewareNext) (*http.Response, error) {
	request.Header.Set("Content-Type", "application/json")
	for _, piece := range b {
		request.ContentLength += int64(len(piece))
	}
	request.Body = b.open()
	request.GetBody = func() (io.ReadCloser, error) { return b.open(), nil }
	return next(request)
}

func (b body) open() io.ReadCloser {
	return io.NopCloser(new(net.Buffers(slices.Clone(b))))
}
