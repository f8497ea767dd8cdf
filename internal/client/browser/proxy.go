package browser

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"sync"
	"time"

	"tend/internal/base/network"
)

// proxy is the browser's only way out: a SOCKS5 server that dials the routes
// which were admitted for a page's requests, and nothing else.
type proxy struct {
	listener net.Listener

	mu     sync.Mutex
	routes map[string]network.Route
	// failures say why an address could last not be dialled, which SOCKS cannot.
	failures map[string]error
}

func serveProxy() (*proxy, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p := &proxy{listener: listener, routes: map[string]network.Route{}, failures: map[string]error{}}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go p.serve(client)
		}
	}()
	return p, nil
}

func (p *proxy) open(route network.Route) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.routes[route.Host.Address()] = route
}

// forget closes every route. Each request opens its own again.
func (p *proxy) forget() {
	p.mu.Lock()
	defer p.mu.Unlock()
	clear(p.routes)
}

func (p *proxy) failure(host network.Host) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.failures[host.Address()]
}

func (p *proxy) serve(client net.Conn) {
	defer client.Close()
	const refused, granted = "\x05\x02\x00\x01\x00\x00\x00\x00\x00\x00", "\x05\x00\x00\x01\x00\x00\x00\x00\x00\x00"
	host, err := greet(client)
	if err != nil {
		return
	}
	server, err := p.dial(host)
	if err != nil {
		_, _ = io.WriteString(client, refused)
		return
	}
	defer server.Close()
	_, _ = io.WriteString(client, granted) // a failure ends the copying at once
	go func() {
		_, _ = io.Copy(server, client)
		_ = server.Close()
	}()
	_, _ = io.Copy(client, server)
}

// dial waits a little for the route, as a WebSocket connects while it is being admitted.
func (p *proxy) dial(host network.Host) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	var route network.Route
	err := until(ctx, func() (found bool) {
		p.mu.Lock()
		defer p.mu.Unlock()
		route, found = p.routes[host.Address()]
		return found
	})
	if err != nil {
		return nil, err
	}
	server, err := route.Dial(context.Background())
	p.mu.Lock()
	defer p.mu.Unlock()
	p.failures[host.Address()] = err
	return server, err
}

// greet reads a request to connect. Chromium always gives the host as a name.
func greet(client io.ReadWriter) (network.Host, error) {
	var err error
	take := func(size int) []byte {
		part := make([]byte, size)
		if err == nil {
			_, err = io.ReadFull(client, part)
		}
		return part
	}
	take(int(take(2)[1]))
	_, _ = io.WriteString(client, "\x05\x00") // a failure shows in the next read
	head := take(5)
	name, port := take(int(head[4])), take(2)
	if err != nil || string(head[:4]) != "\x05\x01\x00\x03" {
		return network.Host{}, errors.New("not a SOCKS5 request to connect to a name")
	}
	return network.Host{Name: string(name), Port: int(binary.BigEndian.Uint16(port))}.Canonical()
}
