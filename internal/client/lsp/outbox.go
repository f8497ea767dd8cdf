package lsp

import (
	"io"
	"sync"
)

// outbox queues what is written to a server, so that one which has stopped
// reading holds up nobody, and messages still arrive whole and in order.
type outbox struct {
	io.Reader
	io.Closer
	to io.Writer

	mu       sync.Mutex
	queued   []byte
	draining bool
}

func (o *outbox) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.queued = append(o.queued, p...)
	if !o.draining {
		o.draining = true
		go o.drain()
	}
	return len(p), nil
}

func (o *outbox) drain() {
	for {
		o.mu.Lock()
		batch := o.queued
		o.queued, o.draining = nil, len(batch) > 0
		o.mu.Unlock()
		if len(batch) == 0 {
			return
		}
		_, _ = o.to.Write(batch) // the reader learns that the server is gone
	}
}
