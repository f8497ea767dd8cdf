package share

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"tend/internal/base/text"
	"tend/internal/journal"
)

const (
	maxGuests = 32
	// messageEvery keeps a guest from flooding the conversation.
	messageEvery = 250 * time.Millisecond
	// farewellWithin is how long the end of sharing waits for guests to take their last frames.
	farewellWithin = 200 * time.Millisecond
)

// Options describe a conversation to share. The functions are called from the guests' goroutines.
type Options struct {
	// Folder holds the sockets.
	Folder         string
	Project, Model string
	// Deliver hands a guest's message to the conversation. Both texts are safe for a terminal.
	Deliver func(name, message string)
	// Notify tells the host who comes and goes.
	Notify func(notice string)
}

// Host shares one conversation. It is safe for concurrent use, and none of its methods waits for a guest.
type Host struct {
	Options
	ID      string
	socket  *socket
	feed    feed
	maySend atomic.Bool
	// sharing ends with Close, which waits for the writers.
	sharing context.Context
	end     context.CancelFunc
	writers sync.WaitGroup

	mu sync.Mutex
	// guests has a name for each connection that has joined.
	guests map[net.Conn]string
}

// Start shares a conversation, for watching only.
func Start(ctx context.Context, options Options) (*Host, error) {
	h := &Host{Options: options, ID: journal.NewID(), guests: map[net.Conn]string{}}
	var err error
	h.socket, err = listen(ctx, options.Folder, h.ID)
	if err != nil {
		return nil, fmt.Errorf("cannot share, as no socket could be made in %s: %w", options.Folder, err)
	}
	h.sharing, h.end = context.WithCancel(context.Background())
	go h.accept()
	return h, nil
}

// Path returns the socket's.
func (h *Host) Path() string { return h.socket.path }

// MaySend reports whether guests may send messages.
func (h *Host) MaySend() bool { return h.maySend.Load() }

// AllowSending sets whether guests may send messages.
func (h *Host) AllowSending(allow bool) {
	if h.maySend.Swap(allow) != allow {
		h.feed.add(Frame{Kind: Notice, Text: describeAccess(allow)})
	}
}

// Guests returns the names of those who are there.
func (h *Host) Guests() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Sorted(maps.Values(h.guests))
}

// Close ends the sharing and removes the socket.
func (h *Host) Close() {
	h.maySend.Store(false)
	h.socket.close()
	h.feed.add(Frame{Kind: Bye, Text: "The host has stopped sharing."})
	h.mu.Lock()
	h.end()
	h.mu.Unlock()
	h.writers.Wait()
}

func (h *Host) accept() {
	seats := make(chan struct{}, maxGuests)
	for {
		conn, err := h.socket.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			time.Sleep(messageEvery) // out of descriptors, for now
			continue
		}
		select {
		case seats <- struct{}{}:
			go func() {
				h.serve(conn)
				<-seats
			}()
		default:
			_, _ = conn.Write(Frame{Kind: Bye, Text: fmt.Sprintf("the conversation has %d guests already. Try again when one has left.", maxGuests)}.encode())
			_ = conn.Close()
		}
	}
}

func (h *Host) serve(conn net.Conn) {
	defer conn.Close()
	present, leave := context.WithCancel(h.sharing)
	defer leave()
	context.AfterFunc(present, func() { _ = conn.SetDeadline(time.Now().Add(farewellWithin)) })
	frames := readFrames(conn)
	tooLate := time.AfterFunc(greetWithin, leave)
	_, _ = conn.Write(Frame{Kind: Hello, Version: version, Project: h.Project, Model: h.Model, MaySend: h.MaySend()}.encode())
	join, err := frames.next()
	if !tooLate.Stop() || err != nil || join.Kind != Join || join.Version != version {
		return
	}
	name := cmp.Or(strings.TrimSpace(join.Name), "guest")
	if !h.seat(conn, name, func() { h.write(present, conn) }) {
		return
	}
	h.Notify(name + " has joined.")
	h.listenTo(conn, name, frames)
	h.mu.Lock()
	delete(h.guests, conn)
	h.mu.Unlock()
	if h.sharing.Err() == nil {
		h.Notify(name + " has left.")
	}
}

func (h *Host) seat(conn net.Conn, name string, write func()) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.sharing.Err() != nil {
		return false
	}
	h.guests[conn] = name
	h.writers.Go(write)
	return true
}

func (h *Host) listenTo(conn net.Conn, name string, frames frameReader) {
	for frame, err := frames.next(); err == nil; frame, err = frames.next() {
		refusal := ""
		switch {
		case frame.Kind != Message || strings.TrimSpace(frame.Text) == "":
			continue
		case !h.MaySend():
			refusal = "Not sent: guests can only watch, until the host types /share send."
		case len(frame.Text) > maxText:
			refusal = "Not sent: a message may have up to " + text.Size(maxText) + "."
		default:
			h.Deliver(name, frame.Text)
		}
		if refusal != "" {
			_, _ = conn.Write(Frame{Kind: Notice, Text: refusal}.encode()) // reading shows a lost connection
		}
		time.Sleep(messageEvery)
	}
}

// write sends the feed from its start, and what is left of it once the guest's stay is over.
func (h *Host) write(present context.Context, conn net.Conn) {
	for place := 0; ; {
		over := present.Err() != nil
		lines, next, grown := h.feed.read(place)
		place = next
		if len(lines) > 0 {
			if _, err := conn.Write(lines); err != nil {
				return
			}
			continue
		} else if over {
			return
		}
		select {
		case <-grown:
		case <-present.Done():
		}
	}
}
