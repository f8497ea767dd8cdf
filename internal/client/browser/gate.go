package browser

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/chromedp/cdproto/fetch"
	cdpnetwork "github.com/chromedp/cdproto/network"

	"tend/internal/base/fault"
	"tend/internal/base/network"
	"tend/internal/base/text"
	"tend/internal/files/workspace"
)

const blank = "about:blank"

// Destination is an address that has passed the checks.
type Destination struct {
	URL   string
	route *network.Route
	// file is the path as the address spells it.
	file string
}

// Admit checks an address, which may mean a question. A path stands for its file, and may have a query or a fragment.
func Admit(ctx context.Context, guard network.Guard, files *workspace.View, typed string) (Destination, error) {
	typed = strings.TrimSpace(typed)
	if typed == blank {
		return Destination{URL: blank}, nil
	}
	address, err := url.Parse(typed)
	if err != nil || address.Opaque != "" || address.Scheme == "" {
		path, err := files.Existing(typed, workspace.Read)
		address = &url.URL{}
		if end := strings.IndexAny(typed, "?#"); end > 0 && fault.Is(err, fault.NotFound) {
			if rest, malformed := url.Parse(typed[end:]); malformed == nil {
				address = rest
				path, err = files.Existing(typed[:end], workspace.Read)
			}
		}
		if fault.Is(err, fault.NotFound) {
			return Destination{}, fault.New(fault.Invalid, "%q is neither a file nor an address that the browser opens. Start it with https://, http:// or file://.", text.Clip(typed, 200))
		} else if err != nil {
			return Destination{}, err
		}
		address.Scheme, address.Path = "file", path.Abs
	}
	if address.Scheme == "file" {
		if address.Host != "" && address.Host != "localhost" {
			return Destination{}, fault.New(fault.Invalid, "%s names another machine. Give file:///an/absolute/path, or only the path.", typed)
		}
		path, err := files.Existing(address.Path, workspace.Read)
		address.Host = ""
		address.Path = path.Abs
		address.RawPath = ""
		return Destination{URL: address.String(), file: path.Abs}, err
	}
	host, err := network.HostOf(address)
	if err != nil {
		return Destination{}, err
	}
	host.Request = "open " + address.String() + " in the browser, which runs its scripts"
	route, err := guard.Admit(ctx, host)
	return Destination{URL: address.String(), route: &route}, err
}

// Allow lets pages contact a host for as long as the tab is open.
func (t *Tab) Allow(route network.Route) {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	t.routes[route.Host.Address()] = route
}

// pass decides on a request that the browser has paused.
func (b *Browser) pass(run *instance, request fetch.EventRequestPaused) {
	address := request.Request.URL
	b.mu.Lock()
	standIn := address == b.standIn
	b.mu.Unlock()
	if standIn {
		tell(run.session, fetch.FulfillRequest, fetch.FulfillRequestParams{
			RequestID: request.RequestID, ResponseCode: 200, Body: []byte(`<link rel=icon href="data:,">`),
			ResponseHeaders: []*fetch.HeaderEntry{{Name: "Content-Type", Value: "text/html"}},
		})
		return
	}
	host, err := b.check(run, address)
	if err == nil {
		tell(run.session, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: request.RequestID})
		return
	}
	reason := cdpnetwork.ErrorReasonBlockedByClient
	b.mu.Lock()
	if tab := b.find(func(t *Tab) bool { return string(t.target) == string(request.FrameID) }); tab != nil && request.ResourceType == cdpnetwork.ResourceTypeDocument {
		reason = cdpnetwork.ErrorReasonAborted // which leaves the page as it is
		tab.stoppedAt = address + request.Request.URLFragment
		if !tab.steering {
			mention(&b.notes, fmt.Sprintf("Tab %d was kept from going to %s (%s). To ask for it, open that address.", tab.ID, text.Clip(address, 2000), fault.From(err).Code))
		}
	} else if !strings.HasPrefix(address, "chrome") { // the parts of its own PDF viewer
		b.noteRefusal(address, host, err)
	}
	b.mu.Unlock()
	tell(run.session, fetch.FailRequest, fetch.FailRequestParams{RequestID: request.RequestID, ErrorReason: reason})
}

// passSocket admits a WebSocket, which the browser does not pause: the proxy holds it up.
func (b *Browser) passSocket(run *instance, address string) {
	if host, err := b.check(run, "http"+strings.TrimPrefix(address, "ws")); err != nil {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.noteRefusal(address, host, err)
	}
}

func (b *Browser) noteRefusal(address string, host network.Host, err error) {
	if known, ok := errors.AsType[*fault.Error](err); ok && host.Name != "" && (known.Code == fault.NeedsApproval || known.Code == fault.Private) {
		mention(&b.blocked, host.String())
		return
	}
	mention(&b.notes, fmt.Sprintf("Not loaded (%s): %s", fault.From(err).Code, text.Clip(address, 200)))
}

// check passes what a tab was opened on, and else only what needs no question.
func (b *Browser) check(run *instance, requested string) (network.Host, error) {
	// Browsers send queries that url.Parse may refuse, and only what comes before one matters.
	requested, _, _ = strings.Cut(requested, "?")
	if parts := strings.SplitN(requested, "/", 4); len(parts) == 4 && parts[0] != "file:" {
		requested = strings.Join(parts[:3], "/")
	}
	address, err := url.Parse(requested)
	if err != nil {
		return network.Host{}, err
	}
	if address.Scheme == "file" {
		return network.Host{}, b.checkFile(address)
	}
	host, err := network.HostOf(address)
	if err != nil {
		return host, err
	}
	var route network.Route
	b.mu.Lock()
	guard, holder := b.guard, b.find(func(t *Tab) (holds bool) {
		route, holds = t.routes[host.Address()]
		return holds
	})
	b.mu.Unlock()
	host.Incidental = true
	if holder == nil {
		route, err = guard.Admit(context.Background(), host)
	}
	if err == nil {
		run.proxy.open(route)
	}
	return host, err
}

func (b *Browser) checkFile(address *url.URL) error {
	if address.Host != "" {
		return fault.New(fault.OutsideRoot, "%s is on another machine.", address)
	}
	b.mu.Lock()
	holder := b.find(func(t *Tab) bool { return t.file != "" && t.file == address.Path })
	b.mu.Unlock()
	if holder != nil {
		return nil
	}
	_, err := b.Files.View().Resolve(address.Path, workspace.Read)
	return err
}
