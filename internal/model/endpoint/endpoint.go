// Package endpoint is what every wire format needs to know about a model's
// server: where it is, the one key that may go there, and what its failures
// mean. Each failure becomes either a retry.Transient or a fault that names
// the next step.
package endpoint

import (
	"cmp"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode"

	"tend/internal/base/fault"
)

// Endpoint is one server and its key.
type Endpoint struct {
	URL *url.URL
	Key string
	// KeyVariable is the environment variable that holds the key, or should.
	KeyVariable string
	// Remedy is the next step when nothing listens at URL.
	Remedy string
	// Header is what the user wants sent with every request. Its values may be secret.
	Header http.Header
}

// ParseURL checks a base URL. It forgives the address of the call
// itself, which is what many servers print.
func ParseURL(address string) (*url.URL, error) {
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil || parsed.Hostname() == "" || (parsed.Scheme != "http" && parsed.Scheme != "https") {
		return nil, fault.New(fault.Invalid,
			"%q is not a base URL. Give one that starts with http:// or https://, such as http://localhost:8080/v1.", address)
	}
	parsed.Path = strings.TrimRight(parsed.Path, "/")
	for _, call := range []string{"/chat/completions", "/messages", "/responses"} {
		parsed.Path = strings.TrimSuffix(parsed.Path, call)
	}
	return parsed, nil
}

// NewClient returns a client that bounds connecting and notices a dead peer,
// but sets no limit on an answer: a local model may write for an hour.
func NewClient() *http.Client {
	const patience = 10 * time.Second
	return &http.Client{
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         (&net.Dialer{Timeout: patience}).DialContext,
			TLSHandshakeTimeout: patience,
			IdleConnTimeout:     time.Minute,
			ForceAttemptHTTP2:   true,
			HTTP2:               &http.HTTP2Config{SendPingTimeout: time.Minute},
		},
		// Following a redirect would take the key and the conversation elsewhere.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// String is the address without the parts that may be secret.
func (e Endpoint) String() string { return e.URL.Scheme + "://" + e.URL.Host + e.URL.Path }

// IsLocal reports whether the address is on this machine or a private network.
func (e Endpoint) IsLocal() bool {
	host := e.URL.Hostname()
	if ip := net.ParseIP(host); ip != nil {
		return ip.IsLoopback() || ip.IsPrivate()
	}
	return !strings.Contains(host, ".") || strings.HasSuffix(host, ".local")
}

// Quote makes a server's words safe to show: one short line with no control
// characters, and never the key.
func (e Endpoint) Quote(words string) string {
	const longest = 400
	if e.Key != "" {
		words = strings.ReplaceAll(words, e.Key, "[key]")
	}
	for name := range e.Header {
		const shortestSecret = 8
		for word := range strings.FieldsSeq(e.Header.Get(name)) {
			if len(word) >= shortestSecret {
				words = strings.ReplaceAll(words, word, "["+name+"]")
			}
		}
	}
	fields := strings.FieldsFunc(words, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsPrint(r) })
	line := strings.Join(fields, " ")
	if len(line) > longest {
		line = strings.ToValidUTF8(line[:longest], "") + "…"
	}
	return cmp.Or(strings.TrimSuffix(line, "."), "no reason given")
}
