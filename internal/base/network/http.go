package network

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"tend/internal/base/fault"
)

// HostOf returns the host of an http or https address.
func HostOf(address *url.URL) (Host, error) {
	usual, known := map[string]string{"http": "80", "https": "443"}[address.Scheme]
	if !known {
		return Host{}, fault.New(fault.Unsupported, "%s is not a web address. Only http and https are followed.", address.Redacted())
	}
	port, _ := strconv.Atoi(cmp.Or(address.Port(), usual)) // Canonical refuses what is no port
	return Host{Name: address.Hostname(), Port: port, Request: "GET " + address.String()}.Canonical()
}

// Transport admits the host of every request, and so of every redirect. It
// goes through the proxy that the environment names, if there is one.
type Transport struct {
	Guard Guard
	// Limit is the time for one request with its body. It starts once the host is admitted.
	Limit time.Duration
	// Request, if set, is shown to the person in place of the address.
	Request string
}

// RoundTrip implements [http.RoundTripper].
func (t Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	host, err := HostOf(request.URL)
	if err != nil {
		return nil, err
	}
	proxy, err := http.ProxyFromEnvironment(request)
	if err != nil {
		return nil, err
	}
	host.Request, host.Indirect = cmp.Or(t.Request, request.Method+" "+request.URL.String()), proxy != nil
	route, err := t.Guard.Admit(request.Context(), host)
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{Proxy: http.ProxyURL(proxy), DisableKeepAlives: true, ForceAttemptHTTP2: true}
	if proxy == nil {
		transport.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) { return route.Dial(ctx) }
	}
	late := fault.New(fault.Timeout, "%s had not finished its answer after %s. Try later.", host, t.Limit)
	ctx, cancel := context.WithTimeoutCause(request.Context(), t.Limit, late)
	response, err := transport.RoundTrip(request.WithContext(ctx))
	if err != nil {
		defer cancel()
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	response.Body = timedBody{response.Body, ctx, cancel}
	return response, nil
}

type timedBody struct {
	io.ReadCloser
	ctx    context.Context
	cancel context.CancelFunc
}

func (b timedBody) Read(into []byte) (int, error) {
	n, err := b.ReadCloser.Read(into)
	if err != nil && !errors.Is(err, io.EOF) {
		err = cmp.Or(context.Cause(b.ctx), err)
	}
	return n, err
}

func (b timedBody) Close() error {
	defer b.cancel()
	return b.ReadCloser.Close()
}
