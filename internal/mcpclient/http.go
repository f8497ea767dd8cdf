package mcpclient

import (
	"io"
	"net/http"
	"net/url"
	"strings"

	"tend/internal/config"
)

// transit sends a server its headers, and keeps the conversation at the address that the user gave.
type transit struct {
	server *Server
	link   *link
}

func (s *Server) httpClient(l *link) *http.Client { return &http.Client{Transport: transit{s, l}} }

// RoundTrip implements [http.RoundTripper].
func (t transit) RoundTrip(request *http.Request) (*http.Response, error) {
	s := t.server
	where := s.Config.Source.Path(config.ServersFile)
	if home, _ := url.Parse(s.Config.URL); request.URL.Scheme != home.Scheme || !strings.EqualFold(request.URL.Host, home.Host) {
		return nil, s.unavailable("redirects to %s://%s, where tend does not follow. If that is right, correct its url in %s.", request.URL.Scheme, request.URL.Host, where)
	}
	request = request.Clone(request.Context())
	for name, value := range s.Config.Headers {
		request.Header.Set(name, strings.TrimSpace(string(value)))
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusUnauthorized && !s.signsIn() {
		_ = response.Body.Close()
		return nil, s.unavailable("refuses the credentials (HTTP 401). Check its headers in %s.", where)
	}
	if !strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") { // the SDK bounds events
		response.Body = &boundedBody{ReadCloser: response.Body, link: t.link}
	}
	return response, nil
}

type boundedBody struct {
	io.ReadCloser
	link *link
	size int
}

func (b *boundedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if b.size += n; b.size > maxMessage {
		b.link.end(errTooLong)
		return 0, errTooLong
	}
	return n, err
}
