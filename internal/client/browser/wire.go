package browser

import (
	"context"
	"sync"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"tend/internal/base/fault"
)

// wire pairs commands with their replies. chromedp's own contexts attach to a
// pop-up only once it runs, by when a dialog of its own may have stopped it.
type wire struct {
	pipe *chromedp.PipeConn
	// lost is closed when the browser is gone.
	lost chan struct{}

	mu      sync.Mutex
	last    int64
	waiting map[int64]chan *cdproto.Message
}

// session addresses one tab or, without an id, the browser.
type session struct {
	*wire
	id target.SessionID
}

// listen passes each event to handle, which must not wait for the browser.
func (w *wire) listen(handle func(*cdproto.Message)) {
	defer close(w.lost)
	for {
		message := new(cdproto.Message)
		if w.pipe.Read(context.Background(), message) != nil {
			return
		}
		if message.Method != "" {
			handle(message)
			continue
		}
		w.mu.Lock()
		reply := w.waiting[message.ID]
		delete(w.waiting, message.ID)
		w.mu.Unlock()
		if reply != nil {
			reply <- message
		}
	}
}

func (w *wire) isLost() bool {
	select {
	case <-w.lost:
		return true
	default:
		return false
	}
}

func (s session) send(method string, params any, reply chan *cdproto.Message) error {
	encoded, err := jsonv2.Marshal(params, chromedp.DefaultMarshalOptions)
	if err != nil {
		return err
	}
	s.mu.Lock()
	s.last++
	message := &cdproto.Message{ID: s.last, SessionID: s.id, Method: cdproto.MethodType(method), Params: encoded}
	if reply != nil {
		s.waiting[message.ID] = reply
	}
	s.mu.Unlock()
	if s.pipe.Write(context.Background(), message) != nil {
		return errLost()
	}
	return nil
}

func errLost() error {
	return fault.New(fault.Failed, "the browser has exited, and its tabs with it. Open the page again.")
}

// call sends a command and waits for its result.
func call[P, R any](ctx context.Context, s session, command cdp.Command[P, R], params P) (result R, err error) {
	reply := make(chan *cdproto.Message, 1)
	if err := s.send(command.Method, params, reply); err != nil {
		return result, err
	}
	select {
	case <-ctx.Done():
		return result, ctx.Err()
	case <-s.lost:
		return result, errLost()
	case message := <-reply:
		if message.Error != nil {
			return result, message.Error
		}
		return result, jsonv2.Unmarshal(message.Result, &result, chromedp.DefaultUnmarshalOptions)
	}
}

// do is call for a command whose result does not matter.
func do[P, R any](ctx context.Context, s session, command cdp.Command[P, R], params P) error {
	_, err := call(ctx, s, command, params)
	return err
}

// tell sends a command without waiting. If the browser is gone, the next call says so.
func tell[P, R any](s session, command cdp.Command[P, R], params P) {
	_ = s.send(command.Method, params, nil)
}

// on calls handle if the message is that event.
func on[E any](message *cdproto.Message, event cdp.Event[E], handle func(E)) {
	var decoded E
	if string(message.Method) == event.Method && jsonv2.Unmarshal(message.Params, &decoded, chromedp.DefaultUnmarshalOptions) == nil {
		handle(decoded)
	}
}
