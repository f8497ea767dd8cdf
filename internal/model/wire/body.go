package wire

import (
	"io"
	"net"
	"net/http"
	"slices"
)

// Body is a request in pieces. They are read where they lie: joining them
// would allocate the size of the whole history at every step.
type Body [][]byte

// NewBody returns a JSON object: the fields of head, the tools if there are
// any, and last a list, whose pieces must include their commas.
func NewBody(head any, tools []byte, listName string, list Body) Body {
	fields := Marshal(head)
	body := append(make(Body, 0, len(list)+5), fields[:len(fields)-1])
	if tools != nil {
		body = append(body, []byte(`,"tools":`), tools)
	}
	body = append(body, []byte(`,"`+listName+`":[`))
	return append(append(body, list...), []byte("]}"))
}

var comma = []byte(",")

// With appends elements of a list, with commas between all.
func (b Body) With(elements ...[]byte) Body {
	for _, element := range elements {
		if len(b) > 0 {
			b = append(b, comma)
		}
		b = append(b, element)
	}
	return b
}

// Attach is SDK middleware. It states the length, as some servers take no chunked request.
func (b Body) Attach(request *http.Request, next func(*http.Request) (*http.Response, error)) (*http.Response, error) {
	request.Header.Set("Content-Type", "application/json")
	for _, piece := range b {
		request.ContentLength += int64(len(piece))
	}
	request.Body = b.open()
	request.GetBody = func() (io.ReadCloser, error) { return b.open(), nil }
	return next(request)
}

func (b Body) open() io.ReadCloser {
	return io.NopCloser(new(net.Buffers(slices.Clone(b))))
}
