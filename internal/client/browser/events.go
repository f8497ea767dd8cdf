package browser

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/chromedp/cdproto"
	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/inspector"
	cdpnetwork "github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"tend/internal/base/network"
	"tend/internal/base/text"
)

const windowWidth, windowHeight = 1280, 800

// handle takes in one event. It answers only from other goroutines, so that reading never waits for writing.
func (b *Browser) handle(run *instance, message *cdproto.Message) {
	b.mu.Lock()
	defer b.mu.Unlock()
	on(message, fetch.RequestPaused, func(e fetch.EventRequestPaused) { go b.pass(run, e) })
	on(message, fetch.AuthRequired, func(e fetch.EventAuthRequired) {
		go tell(run.session, fetch.ContinueWithAuth, fetch.ContinueWithAuthParams{RequestID: e.RequestID, AuthChallengeResponse: &fetch.AuthChallengeResponse{Response: "CancelAuth"}})
	})
	on(message, cdpnetwork.WebSocketCreated, func(e cdpnetwork.EventWebSocketCreated) { go b.passSocket(run, e.URL) })
	on(message, target.AttachedToTarget, func(e target.EventAttachedToTarget) { b.adopt(run, e) })
	on(message, target.DetachedFromTarget, func(e target.EventDetachedFromTarget) {
		if tab := b.find(func(t *Tab) bool { return t.id == e.SessionID }); tab != nil {
			mention(&b.notes, fmt.Sprintf("Tab %d closed itself.", tab.ID))
			b.remove(tab)
		}
	})
	on(message, cdpbrowser.DownloadWillBegin, func(e cdpbrowser.EventDownloadWillBegin) {
		mention(&b.notes, fmt.Sprintf("The download of %q was not saved. Its address is %s", text.Clip(e.SuggestedFilename, 100), text.Clip(e.URL, 500)))
	})
	if tab := b.find(func(t *Tab) bool { return t.id == message.SessionID }); tab != nil {
		tab.followPage(message)
		tab.followRequests(message)
		tab.followConsole(message)
	}
}

// adopt makes a tab of a new page, which waits to run until tend listens to it.
func (b *Browser) adopt(run *instance, e target.EventAttachedToTarget) {
	s := session{run.wire, e.SessionID}
	if e.TargetInfo.Type != "page" || e.TargetInfo.BrowserContextID != b.context {
		go tell(s, runtime.RunIfWaitingForDebugger, cdp.Empty{})
		return
	}
	if len(b.tabs) >= maxTabs {
		mention(&b.notes, fmt.Sprintf("A pop-up was closed, as %d tabs are open.", maxTabs))
		go tell(run.session, target.CloseTarget, target.CloseTargetParams{TargetID: e.TargetInfo.TargetID})
		return
	}
	b.opened++
	tab := &Tab{
		ID: b.opened, session: s, browser: b, run: run, target: e.TargetInfo.TargetID, address: blank, ready: make(chan struct{}),
		routes: map[string]network.Route{}, requests: map[cdpnetwork.RequestID]request{}, refs: map[string]Element{}, numbers: map[cdp.BackendNodeID]string{},
	}
	tab.life, tab.end = context.WithCancel(context.Background())
	b.tabs = append(b.tabs, tab)
	if e.TargetInfo.OpenerID != "" {
		mention(&b.notes, fmt.Sprintf("The page opened tab %d.", tab.ID))
	}
	go func() {
		defer close(tab.ready)
		tell(s, page.Enable, page.EnableParams{})
		tell(s, runtime.Enable, cdp.Empty{})
		tell(s, cdpnetwork.Enable, cdpnetwork.EnableParams{})
		tell(s, page.SetInterceptFileChooserDialog, page.SetInterceptFileChooserDialogParams{Enabled: true})
		tell(s, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
		tell(s, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{Width: windowWidth, Height: windowHeight, DeviceScaleFactor: 1})
		tell(s, runtime.RunIfWaitingForDebugger, cdp.Empty{})
		// A page that is sent elsewhere before it has taken all that in loses events.
		ctx, cancel := context.WithTimeout(tab.life, stepTime)
		defer cancel()
		_ = do(ctx, s, page.GetFrameTree, cdp.Empty{})
	}()
}

func (t *Tab) followPage(message *cdproto.Message) {
	isMain := func(frame cdp.FrameID) bool { return string(frame) == string(t.target) }
	on(message, page.FrameStartedNavigating, func(e page.EventFrameStartedNavigating) {
		if isMain(e.FrameID) && !strings.HasSuffix(strings.ToLower(string(e.NavigationType)), "samedocument") {
			t.arriving = cdpnetwork.RequestID(e.LoaderID)
		}
	})
	on(message, page.FrameStoppedLoading, func(e page.EventFrameStoppedLoading) {
		if isMain(e.FrameID) {
			t.arriving, t.parsing = "", false
		}
	})
	on(message, page.DomContentEventFired, func(page.EventDomContentEventFired) {
		t.parsing, t.stirred = false, time.Now()
	})
	on(message, page.FrameNavigated, func(e page.EventFrameNavigated) {
		if isMain(e.Frame.ID) {
			t.address, t.outline = cmp.Or(e.Frame.UnreachableURL, e.Frame.URL+e.Frame.URLFragment), ""
			t.arriving, t.parsing = "", true
			t.visit++
			clear(t.refs)
			clear(t.numbers)
		}
	})
	on(message, page.NavigatedWithinDocument, func(e page.EventNavigatedWithinDocument) {
		if isMain(e.FrameID) {
			t.address = e.URL
		}
	})
	on(message, page.FileChooserOpened, func(e page.EventFileChooserOpened) { t.chooser = e.BackendNodeID })
	on(message, page.JavascriptDialogOpening, t.answer)
	on(message, inspector.TargetCrashed, func(inspector.EventTargetCrashed) {
		mention(&t.browser.notes, fmt.Sprintf("Tab %d crashed, and was closed.", t.ID))
		t.browser.remove(t)
		go tell(t.run.session, target.CloseTarget, target.CloseTargetParams{TargetID: t.target})
	})
}

// answer closes a dialog at once, as the page stands still until then.
func (t *Tab) answer(dialog page.EventJavascriptDialogOpening) {
	asks := dialog.Type == page.DialogTypeConfirm || dialog.Type == page.DialogTypePrompt
	reply, outcome := page.HandleJavaScriptDialogParams{Accept: true, PromptText: cmp.Or(t.reply.Text, dialog.DefaultPrompt)}, "accepted"
	if asks && !t.reply.Accept {
		reply.Accept, outcome = false, `dismissed. To accept it, act again with "accept": true`
	}
	mention(&t.browser.notes, fmt.Sprintf("A dialog (%s) said %q, and was %s.", dialog.Type, text.Clip(dialog.Message, 500), outcome))
	go tell(t.session, page.HandleJavaScriptDialog, reply)
}

// request is one that has not ended.
type request struct {
	line  string
	began time.Time
}

func (t *Tab) followRequests(message *cdproto.Message) {
	const mostFollowed = 2000
	on(message, cdpnetwork.RequestWillBeSent, func(e cdpnetwork.EventRequestWillBeSent) {
		if e.Type == cdpnetwork.ResourceTypeDocument && string(e.FrameID) == string(t.target) {
			t.arriving = e.RequestID
		}
		t.stirred = time.Now()
		if len(t.requests) < mostFollowed {
			t.requests[e.RequestID] = request{e.Request.Method + " " + text.Clip(e.Request.URL, 300), t.stirred}
		}
	})
	on(message, cdpnetwork.ResponseReceived, func(e cdpnetwork.EventResponseReceived) {
		if e.Type == cdpnetwork.ResourceTypeDocument && string(e.FrameID) == string(t.target) {
			t.status = int(e.Response.Status)
			if e.Response.MimeType == "application/pdf" {
				mention(&t.browser.notes, "The browser shows no PDF. The read tool gives its text.")
			}
		}
		if e.Response.Status >= 400 && !strings.HasSuffix(e.Response.URL, "/favicon.ico") {
			record(&t.failed, fmt.Sprintf("%s: status %d", t.requests[e.RequestID].line, e.Response.Status))
		}
	})
	on(message, cdpnetwork.LoadingFinished, func(e cdpnetwork.EventLoadingFinished) {
		t.stirred = time.Now()
		delete(t.requests, e.RequestID)
	})
	on(message, cdpnetwork.LoadingFailed, func(e cdpnetwork.EventLoadingFailed) {
		if e.RequestID == t.arriving && e.Canceled { // a download or a refusal, after which the page stays
			t.arriving = ""
		}
		why := e.ErrorText
		if e.CorsErrorStatus != nil {
			why = "CORS: " + string(e.CorsErrorStatus.CorsError)
		} else if strings.Contains(why, "BLOCKED_BY_CLIENT") {
			why = "blocked by tend"
		}
		t.stirred = time.Now()
		if !e.Canceled {
			record(&t.failed, t.requests[e.RequestID].line+": "+cmp.Or(why, string(e.BlockedReason)))
		}
		delete(t.requests, e.RequestID)
	})
}

func (t *Tab) followConsole(message *cdproto.Message) {
	on(message, runtime.ConsoleAPICalled, func(e runtime.EventConsoleAPICalled) {
		record(&t.console, string(e.Type)+": "+logged(e.Args))
	})
	on(message, runtime.ExceptionThrown, func(e runtime.EventExceptionThrown) {
		thrown := describeException(e.ExceptionDetails)
		first, _, _ := strings.Cut(thrown, "\n")
		record(&t.console, "uncaught: "+thrown)
		mention(&t.browser.notes, "The page threw "+text.Clip(first, 200))
	})
}

var placeholder = regexp.MustCompile(`%[sdifoOc%]`)

// logged words the arguments of a console call, of which the first may have places for the others.
func logged(arguments []*runtime.RemoteObject) string {
	var words []string
	for _, argument := range arguments {
		words = append(words, describe(argument))
	}
	if len(words) < 2 || arguments[0].Type != "string" {
		return strings.Join(words, " ")
	}
	rest := words[1:]
	first := placeholder.ReplaceAllStringFunc(words[0], func(place string) (word string) {
		if place == "%%" {
			return "%"
		} else if len(rest) == 0 {
			return place
		}
		word, rest = rest[0], rest[1:]
		if place == "%c" { // a style
			return ""
		}
		return word
	})
	return strings.Join(append([]string{first}, rest...), " ")
}

// record adds to a log that keeps its latest lines.
func record(log *[]string, line string) {
	const most, width = 200, 1000
	*log = append((*log)[max(0, len(*log)-most+1):], text.Clip(line, width))
}
