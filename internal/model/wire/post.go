package wire

import (
	"context"
	"io"
	"maps"
	"net/http"
)

// Route is where a Format's requests go.
type Route struct {
	// Path follows the base URL.
	Path string
	// Header is what the API wants besides the key as a bearer token.
	Header http.Header
}

// post sends a body. The key is the endpoint's alone: nothing is taken from the environment.
func (p *Provider) post(ctx context.Context, body Body) (*http.Response, error) {
	route := p.format.Route()
	address := p.server.URL.JoinPath(route.Path)
	address.RawQuery = address.Query().Encode() // as typed, it may hold a space
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), body.open())
	if err != nil {
		return nil, err
	}
	// Some servers take no chunked request.
	request.ContentLength = body.size()
	// With this, the transport can send again when an idle connection turns out to be closed.
	request.GetBody = func() (io.ReadCloser, error) { return body.open(), nil }

	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", "tend")
	if p.server.Key != "" {
		request.Header.Set("Authorization", "Bearer "+p.server.Key)
	}
	maps.Copy(request.Header, route.Header)
	maps.Copy(request.Header, p.server.Header)
	return p.client.Do(request)
}
