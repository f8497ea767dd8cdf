package wire

import (
	"context"
	"net/http"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"tend/internal/model/endpoint"
)

// OpenAI posts to one path of a server through OpenAI's SDK.
type OpenAI struct {
	client *openai.Client
	path   string
}

// NewOpenAI makes no request.
func NewOpenAI(server endpoint.Endpoint, path string) OpenAI {
	options := []option.RequestOption{
		option.WithBaseURL(server.URL.String()),
		option.WithHTTPClient(endpoint.NewClient()),
		option.WithMaxRetries(0),
		option.WithAPIKey(server.Key),
	}
	for name, values := range server.URL.Query() {
		options = append(options, option.WithQuery(name, values[0]))
	}
	// Not openai.NewClient: it would add OPENAI_API_KEY and other headers from
	// the environment, whatever the address.
	return OpenAI{client: &openai.Client{Options: options}, path: path}
}

// Post implements part of Format.
func (o OpenAI) Post(ctx context.Context, body Body) (answer *http.Response, err error) {
	err = o.client.Post(ctx, o.path, nil, &answer, option.WithMiddleware(body.Attach))
	return answer, err
}
