// Package browser drives a headless Chromium or Chrome, which starts on first use.
//
// Each request of a page is paused until its host or its file has passed tend's
// checks, and connects through a proxy that dials only what has passed.
package browser

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"

	"tend/internal/base/fault"
	"tend/internal/base/network"
	"tend/internal/base/text"
	"tend/internal/files/workspace"
	"tend/internal/process/proc"
)

const (
	maxTabs = 20
	// stepTime bounds each thing that is asked of a page.
	stepTime = 30 * time.Second
)

// Browser is a project's browser. Set its fields before the first use.
type Browser struct {
	// Program may be empty, for whichever is installed.
	Program string
	Files   *workspace.Workspace
	// Profiles and Saved are folders of tend's own.
	Profiles, Saved string

	starting sync.Mutex
	// mu guards what follows, and all that changes in the tabs.
	mu      sync.Mutex
	run     *instance
	context cdp.BrowserContextID
	// guard and programs are those of the latest call.
	guard    network.Guard
	programs proc.Guard
	tabs     []*Tab
	current  *Tab
	opened   int
	// numbered only grows, so that a reference never means a new element, or one in another tab.
	numbered int
	// notes and blocked are what happened since the last report.
	notes, blocked []string
	// standIn is an address that is answered with an empty page.
	standIn string
}

// Use makes a call's guards the ones that the pages' requests, and a start of the browser, pass from now on.
func (b *Browser) Use(guard network.Guard, programs proc.Guard) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.guard = guard
	b.programs = programs
}

// Check returns the refusal that a start would meet, unless the browser runs already.
func (b *Browser) Check() error {
	if run, _ := b.running(); run != nil && !run.isLost() {
		return nil
	}
	_, err := b.admitStart()
	if _, dryRun := errors.AsType[proc.Preview](err); dryRun {
		return nil
	}
	return err
}

func (b *Browser) admitStart() (*proc.Runner, error) {
	b.mu.Lock()
	programs := b.programs
	b.mu.Unlock()
	return programs.Admit("the browser")
}

// Close ends the browser, and removes its profile.
func (b *Browser) Close() {
	b.mu.Lock()
	run := b.run
	b.run = nil
	b.tabs = nil
	b.current = nil
	b.mu.Unlock()
	if run != nil {
		run.end()
	}
}

func (b *Browser) running() (*instance, cdp.BrowserContextID) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.run, b.context
}

func (b *Browser) start(ctx context.Context) (*instance, cdp.BrowserContextID, error) {
	b.starting.Lock()
	defer b.starting.Unlock()
	if run, _ := b.running(); run == nil || run.isLost() {
		b.Close()
		if err := b.launch(ctx); err != nil {
			return nil, "", err
		}
	}
	run, pages := b.running()
	return run, pages, nil
}

// Open opens an empty tab, which becomes the current one.
func (b *Browser) Open(ctx context.Context) (*Tab, error) {
	tab, err := b.newTab(ctx)
	if err != nil {
		return nil, err
	}
	return b.Tab(tab.ID)
}

func (b *Browser) newTab(ctx context.Context) (tab *Tab, err error) {
	if len(b.Tabs()) >= maxTabs {
		return nil, fault.New(fault.TooLarge, "%d tabs are open, which is the limit. Close one with browser_tab.", maxTabs)
	}
	run, pages, err := b.start(ctx)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, startTime)
	defer cancel()
	made, err := call(ctx, run.session, target.CreateTarget, target.CreateTargetParams{URL: blank, BrowserContextID: pages})
	if err != nil {
		return nil, err
	}
	err = until(ctx, func() bool {
		b.mu.Lock()
		defer b.mu.Unlock()
		tab = b.find(func(t *Tab) bool { return t.target == made.TargetID })
		return tab != nil
	})
	return tab, err
}

// Tabs returns the open tabs, oldest first.
func (b *Browser) Tabs() []*Tab {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.run == nil || b.run.isLost() {
		return nil
	}
	return slices.Clone(b.tabs)
}

// Tab returns a tab and makes it the current one, which 0 stands for.
func (b *Browser) Tab(id int) (*Tab, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.run != nil && b.run.isLost() {
		return nil, errLost()
	}
	tab := b.find(func(t *Tab) bool { return t.ID == id || id == 0 && (t == b.current || b.current == nil) })
	if tab != nil {
		b.current = tab
		return tab, nil
	}
	why := fmt.Sprintf("there is no tab %d. browser_tab lists those that are open.", id)
	if len(b.tabs) == 0 {
		why = "no tab is open. Give a url, or open one with browser_tab."
	}
	// The notes tell of a tab that has crashed or closed itself.
	for _, note := range b.notes {
		why += "\n[" + text.VisibleLine(note) + "]"
	}
	b.notes = nil
	return nil, fault.New(fault.NotFound, "%s", why)
}

func (b *Browser) find(wanted func(*Tab) bool) *Tab {
	if i := slices.IndexFunc(b.tabs, wanted); i >= 0 {
		return b.tabs[i]
	}
	return nil
}

func (b *Browser) remove(tab *Tab) {
	b.tabs = slices.DeleteFunc(b.tabs, func(t *Tab) bool { return t == tab })
	tab.end()
	if b.current == tab {
		b.current = nil
		if len(b.tabs) > 0 {
			b.current = b.tabs[len(b.tabs)-1]
		}
	}
	if len(b.tabs) == 0 && b.run != nil {
		b.run.proxy.forget()
	}
}

// Report returns what happened beside the calls since the last one, and the hosts that were not contacted.
func (b *Browser) Report() (notes, blocked []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	notes, blocked = b.notes, b.blocked
	b.notes, b.blocked = nil, nil
	return notes, blocked
}

// mention adds to a short list that has each thing once.
func mention(list *[]string, what string) {
	const most = 20
	if len(*list) < most && !slices.Contains(*list, what) {
		*list = append(*list, what)
	}
}

// until waits for a condition.
func until(ctx context.Context, holds func() bool) error {
	for !holds() {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(20 * time.Millisecond):
		}
	}
	return nil
}

func isWorded(err error) bool {
	_, worded := errors.AsType[*fault.Error](err)
	return worded
}
