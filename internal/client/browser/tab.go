package browser

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	cdpnetwork "github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"tend/internal/base/fault"
	"tend/internal/base/network"
	"tend/internal/base/text"
)

// A page rests once nothing has happened for quiet, or has been parsed for patience.
const quiet, patience = 200 * time.Millisecond, 5 * time.Second

// Tab is one page of the browser.
type Tab struct {
	ID int

	session
	browser *Browser
	run     *instance
	target  target.ID
	// ready is closed once the tab is listened to, and life ends with the tab.
	ready chan struct{}
	life  context.Context
	end   context.CancelFunc

	// routes and file are what was approved for this tab.
	routes map[string]network.Route
	file   string
	// steering is set while tend navigates, and stoppedAt is where the page was last kept from going.
	steering  bool
	stoppedAt string

	address string
	status  int
	// arriving is the request for the next page, and parsing is set from its arrival until it has been read.
	// The browser's own sign of loading also waits for every image.
	arriving cdpnetwork.RequestID
	parsing  bool
	requests map[cdpnetwork.RequestID]request
	// stirred is when something last began or ended.
	stirred         time.Time
	console, failed []string
	reply           Reply
	chooser         cdp.BackendNodeID

	refs    map[string]Element
	numbers map[cdp.BackendNodeID]string
	// visit counts the tab's pages, as each may number its nodes from the start.
	visit   int
	outline string
}

// Reply is the answer to the dialogs that ask something.
type Reply struct {
	Accept bool
	Text   string
}

// Info says what a tab shows.
type Info struct {
	Tab    int    `json:"tab"`
	URL    string `json:"url"`
	Title  string `json:"title"`
	Status int    `json:"status,omitempty" jsonschema:"of the page's HTTP response"`
}

func (t *Tab) locked(work func()) {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	work()
}

// Address returns the address of the tab's page.
func (t *Tab) Address() (address string) {
	t.locked(func() { address = t.address })
	return address
}

// Info needs no answer from the page, which may be busy.
func (t *Tab) Info(ctx context.Context) (info Info) {
	ctx, cancel := context.WithTimeout(ctx, stepTime)
	defer cancel()
	t.locked(func() { info = Info{Tab: t.ID, URL: text.Clip(t.address, 2000), Status: t.status} })
	if got, err := call(ctx, t.run.session, target.GetTargetInfo, target.GetTargetInfoParams{TargetID: t.target}); err == nil {
		info.Title = text.Clip(got.TargetInfo.Title, 200)
	}
	return info
}

// Logs returns the latest console messages and failed requests.
func (t *Tab) Logs() (console, failed []string) {
	t.locked(func() { console, failed = slices.Clone(t.console), slices.Clone(t.failed) })
	return console, failed
}

// Close closes the tab, whatever its page does.
func (t *Tab) Close() {
	t.locked(func() { t.browser.remove(t) })
	tell(t.run.session, target.CloseTarget, target.CloseTargetParams{TargetID: t.target})
}

// within bounds work in the page, and words its failure.
func (t *Tab) within(ctx context.Context, limit time.Duration, work func(context.Context) error) error {
	bounded, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	defer context.AfterFunc(t.life, cancel)()
	select {
	case <-t.ready:
	case <-bounded.Done():
	}
	err := work(bounded)
	switch {
	case err == nil || isWorded(err):
		return err
	case t.life.Err() != nil:
		return fault.New(fault.NotFound, "tab %d has closed or crashed. browser_tab lists those that are open.", t.ID)
	case bounded.Err() == nil:
		return unable(err)
	}
	tell(t.session, runtime.TerminateExecution, cdp.Empty{})
	tell(t.session, page.StopLoading, cdp.Empty{})
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return fault.New(fault.Timeout, "the page had not answered after %s, so its loading and its running script were stopped. Look at it again, or close the tab.", limit)
}

func unable(err error) error {
	why := err.Error()
	if refusal, ok := errors.AsType[*cdproto.Error](err); ok {
		why = refusal.Message
	}
	if strings.Contains(why, "navigated or closed") || strings.Contains(why, "context was destroyed") {
		return fault.New(fault.Failed, "the tab went on to another page before that had ended. Look at it again.")
	}
	return fault.New(fault.Failed, "the browser could not do that: %s. Look at the page again.", strings.TrimSuffix(why, "."))
}

// Act does work as a person's step, and waits for the page to come to rest after it.
func (t *Tab) Act(ctx context.Context, limit time.Duration, reply Reply, work func(context.Context) error) error {
	began := time.Now()
	t.locked(func() { t.reply = reply })
	defer t.locked(func() { t.reply = Reply{} })
	err := t.within(ctx, limit, func(ctx context.Context) error {
		if err := do(ctx, t.session, page.BringToFront, cdp.Empty{}); err != nil {
			return err
		}
		return work(ctx)
	})
	if err == nil {
		err = t.within(ctx, max(limit, 2*patience), func(ctx context.Context) error { return t.settle(ctx, began) })
	}
	if t.life.Err() != nil && fault.Is(err, fault.NotFound) {
		return nil // closing the tab was the step's effect
	}
	return err
}

// settle waits for the document, and then a little for the requests made since a time.
func (t *Tab) settle(ctx context.Context, since time.Time) error {
	// The round trip lets the events of what the page has just begun arrive.
	if err := do(ctx, t.session, runtime.Evaluate, runtime.EvaluateParams{Expression: "0"}); err != nil && ctx.Err() != nil {
		return err
	}
	parsed := time.Now()
	return until(ctx, func() (rests bool) {
		t.locked(func() {
			if t.arriving != "" || t.parsing {
				parsed = time.Now()
			}
			rests = time.Since(parsed) > quiet && time.Since(t.stirred) > quiet
			for _, open := range t.requests {
				rests = rests && open.began.Before(since)
			}
		})
		return rests || time.Since(parsed) > patience || t.isLost()
	})
}

// Go loads a page, within limit unless that is 0. admit decides on each redirect that needs a question, with no time running.
func (t *Tab) Go(ctx context.Context, to Destination, limit time.Duration, reply Reply, admit func(address string) (Destination, error)) error {
	const mostHosts = 10
	t.locked(func() { t.steering = true })
	defer t.locked(func() { t.steering = false })
	for range mostHosts {
		t.locked(func() {
			t.file = to.file
			t.stoppedAt = ""
			t.status = 0
		})
		if to.route != nil {
			t.Allow(*to.route)
		}
		var failure, stoppedAt string
		err := t.Act(ctx, cmp.Or(limit, stepTime), reply, func(ctx context.Context) error {
			result, err := call(ctx, t.session, page.Navigate, page.NavigateParams{URL: to.URL})
			if !result.IsDownload {
				failure = result.ErrorText
			}
			return err
		})
		t.locked(func() { stoppedAt = t.stoppedAt })
		if err != nil {
			return err
		} else if stoppedAt == "" {
			return t.explain(to, failure)
		}
		to, err = admit(stoppedAt)
		if err != nil {
			return err
		}
	}
	return fault.New(fault.Failed, "the page went on redirecting after %d hosts. Check the address.", mostHosts)
}

func (t *Tab) explain(to Destination, failure string) error {
	var status int
	t.locked(func() { status = t.status })
	if failure == "" || status != 0 { // a status is the server's own answer
		return nil
	}
	if to.route != nil && strings.Contains(failure, "SOCKS") {
		if err := t.run.proxy.failure(to.route.Host); err != nil {
			return err
		}
		failure = "a host that it redirects to could not be reached"
	}
	return fault.New(fault.Failed, "%s did not load (%s). Check the address.", text.Clip(to.URL, 300), failure)
}

// Step goes back or forward in the tab's history, or with 0 loads the page again.
func (t *Tab) Step(ctx context.Context, by int) error {
	if by == 0 {
		return do(ctx, t.session, page.Reload, page.ReloadParams{IgnoreCache: new(true)})
	}
	history, err := call(ctx, t.session, page.GetNavigationHistory, cdp.Empty{})
	if err != nil {
		return err
	}
	index := int(history.CurrentIndex) + by
	if index < 0 || index >= len(history.Entries) {
		return fault.New(fault.NotFound, "the tab's history has no page in that direction.")
	}
	return do(ctx, t.session, page.NavigateToHistoryEntry, page.NavigateToHistoryEntryParams{EntryID: history.Entries[index].ID})
}

// Wait waits until the page shows a text and an element, where either is given. With gone, it waits until it does not.
func (t *Tab) Wait(ctx context.Context, words, selector string, gone bool, limit time.Duration) error {
	const shows = `function (words, selector) {
		const visible = e => getComputedStyle(e).display == "contents" || e.checkVisibility({visibilityProperty: true});
		const inside = page => (` + rootsOf + `)(page).filter(root => !root.host || visible(root.host))
			.flatMap(root => [root, ...[...root.querySelectorAll("iframe")].filter(e => e.contentDocument && visible(e)).flatMap(e => inside(e.contentDocument))]);
		const parts = inside(document).flatMap(root => selector ? [...root.querySelectorAll(selector)] : root.host ? [...root.childNodes] : root.body ?? []);
		const shown = parts.filter(e => e.nodeType == Node.ELEMENT_NODE ? visible(e) : e.nodeType == Node.TEXT_NODE);
		return shown.some(e => (e.innerText ?? e.textContent).replace(/\s+/g, " ").includes(words));
	}`
	bounded, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var thrown error
	err := until(bounded, func() bool {
		var shown bool
		err := t.runOn(bounded, Element{}, &shown, shows, text.OneLine(words), selector)
		if isWorded(err) { // any other is of a page that is being replaced
			thrown = err
		}
		return thrown != nil || err == nil && shown != gone
	})
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return fault.New(fault.Timeout, "that had not happened after %s. Look at the page with browser_extract, or wait again.", limit)
	}
	return errors.Join(thrown, err)
}
