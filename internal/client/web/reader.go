package web

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"tend/internal/base/fault"
	"tend/internal/base/network"
	"tend/internal/format"
)

const (
	// fullSuffix asks for the whole page. It stays part of the name, so that paging keeps it.
	fullSuffix     = ":full"
	heldTime       = 15 * time.Minute
	conversionTime = time.Minute
	heldCount      = 16
)

// Reader opens addresses for a conversation. It holds the latest downloads, so
// that reading on continues the same text, with no second request or question.
// The zero value is ready, and safe for concurrent use.
type Reader struct {
	mu   sync.Mutex
	held []*held
}

type held struct {
	address string
	at      time.Time
	size    int
	moved   string
	views   [Source + 1]func() (View, error)
}

// Opened is an address, parted and fetched.
type Opened struct {
	View
	Name, Selector string
}

// Open takes an address with its scheme and selector.
func (r *Reader) Open(ctx context.Context, guard network.Guard, typed string) (Opened, error) {
	name, selected := cutSelector(typed)
	// A lone number may end an address, as in /John_3:16. What really has the name wins.
	if number, rest, _ := strings.Cut(selected, ":"); isNumber(number) && !strings.HasSuffix(name, fullSuffix) && (rest != "" && rest != "raw" || r.find(name) == nil) {
		for name += ":" + number; ; name += ":" + number {
			selected = rest
			number, rest, _ = strings.Cut(rest, ":")
			if !isNumber(number) {
				break
			}
		}
		if opened, err := r.open(ctx, guard, name, selected); !fault.Is(err, fault.NotFound) {
			return opened, err
		}
		name, selected = cutSelector(typed)
	}
	return r.open(ctx, guard, name, selected)
}

func isNumber(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

// cutSelector also drops a fragment or tag, and gives the name the slash that a selector must follow.
func cutSelector(typed string) (name, selected string) {
	scheme, address, _ := strings.Cut(strings.TrimSpace(typed), "://")
	if end := strings.IndexAny(address, "/?#"); end < 0 {
		// Here a lone number is the port.
		host, lines := format.CutLines(strings.TrimSuffix(address, fullSuffix))
		if port, _, _ := strings.Cut(lines, ":"); isNumber(port) {
			host += ":" + port
		}
		address = host + "/" + address[len(host):]
	} else if address[end] != '/' {
		address = address[:end] + "/" + address[end:]
	}
	name, selected = format.CutSelector(address)
	name, fragment, _ := strings.Cut(name, "#")
	if strings.HasSuffix(fragment, fullSuffix) {
		name += fullSuffix
	}
	return scheme + "://" + name, selected
}

func (r *Reader) open(ctx context.Context, guard network.Guard, name, selected string) (Opened, error) {
	address, full := strings.CutSuffix(name, fullSuffix)
	form, parts := Readable, strings.Split(selected, ":")
	if full {
		form = Whole
	} else if slices.Contains(parts, "raw") {
		form = Source
	}
	download := r.find(address)
	if download == nil || !slices.ContainsFunc(parts, readsOn) {
		fetched, err := fetch(ctx, guard, address)
		if err != nil {
			return Opened{}, err
		}
		download = r.hold(address, fetched)
	}
	view, err := await(ctx, download.views[form])
	if download.moved != "" {
		view.Notes = append([]string{"redirected to " + download.moved}, view.Notes...)
	}
	return Opened{view, name, selected}, err
}

// await returns in time even from a conversion, which cannot be stopped.
func await(ctx context.Context, convert func() (View, error)) (View, error) {
	type outcome struct {
		view View
		err  error
	}
	done := make(chan outcome, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- outcome{err: fault.New(fault.Failed, "the page could not be converted (%v). Read its source with :raw.", cause)}
			}
		}()
		view, err := convert()
		done <- outcome{view, err}
	}()
	select {
	case got := <-done:
		return got.view, got.err
	case <-ctx.Done():
		return View{}, ctx.Err()
	case <-time.After(conversionTime):
		return View{}, fault.New(fault.Timeout, "the page was not converted within %s. Read its source with :raw.", conversionTime)
	}
}

// readsOn reports whether a part of a selector asks for something past the start.
func readsOn(part string) bool {
	start, _, _ := strings.Cut(strings.ReplaceAll(part, ",", "-"), "-")
	return !slices.Contains([]string{"", "raw", "conflicts", "1", "bytes=0"}, start)
}

func (r *Reader) find(address string) *held {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.held = slices.DeleteFunc(r.held, func(h *held) bool { return time.Since(h.at) > heldTime })
	if i := slices.IndexFunc(r.held, func(h *held) bool { return h.address == address }); i >= 0 {
		return r.held[i]
	}
	return nil
}

func (r *Reader) hold(address string, download *Download) *held {
	latest := &held{address: address, at: time.Now(), size: len(download.Body)}
	if download.Redirected {
		latest.moved = download.Address.Redacted()
	}
	for form := range latest.views {
		latest.views[form] = sync.OnceValues(func() (View, error) { return download.View(Form(form)) })
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	room := MaxSize - latest.size
	r.held = slices.DeleteFunc(r.held, func(h *held) bool {
		room -= h.size
		return h.address == address || room < 0
	})
	r.held = slices.Insert(r.held[:min(len(r.held), heldCount-1)], 0, latest)
	return latest
}
