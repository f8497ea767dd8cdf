package mcpclient

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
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
	if home, _ := url.Parse(s.Config.URL); request.URL.Scheme != home.Scheme || !strings.EqualFold(request.URL.Host, home.Host) {
		return nil, s.unavailable("redirects to %s://%s, where tend does not follow. If that is right, correct its url in %s.", request.URL.Scheme, request.URL.Host, s.file())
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
		return nil, s.unavailable("refuses the credentials (HTTP 401). Check its headers in %s.", s.file())
	}
	if request.Method == http.MethodPost && request.Header.Get("Mcp-Session-Id") != "" && disowns(response) {
		_ = response.Body.Close()
		return nil, errExpired
	}
	if !strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") { // the SDK bounds events
		response.Body = &boundedBody{ReadCloser: response.Body, link: t.link}
	}
	return response, nil
}

// errExpired means that a request was turned away unread, so it is safe to send again in a new session.
var errExpired = errors.New("the session has ended")

// disowns reports whether a server no longer knows the session. The protocol says so with 404, and many servers with 400.
func disowns(response *http.Response) bool {
	if response.StatusCode != http.StatusBadRequest {
		return response.StatusCode == http.StatusNotFound
	}
	body := bufio.NewReader(response.Body)
	response.Body = struct {
		io.Reader
		io.Closer
	}{body, response.Body}
	start, _ := body.Peek(body.Size()) // a shorter body is all there
	return bytes.Contains(bytes.ToLower(start), []byte("session"))
}

type boundedBody struct {
	io.ReadCloser
	link *link
	size int
}

func (b *boundedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.size += n
	if b.size > maxMessage {
		b.link.end(errTooLong)
		return 0, errTooLong
	}
	return n, err
}
