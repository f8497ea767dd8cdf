// Package browser holds the tools that look at pages in a real browser, and act in them.
package browser

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"tend/internal/base/fault"
	"tend/internal/base/network"
	"tend/internal/base/text"
	engine "tend/internal/client/browser"
	"tend/internal/tool"
)

// family is the tools of one browser.
type family struct {
	browser *engine.Browser
	// busy is held by one call at a time. Child agents and MCP clients call
	// at once, and one would read the page that another had just loaded.
	busy chan struct{}
}

func alone[In, Out any](f family, work func(context.Context, *tool.Env, In) (Out, error)) func(context.Context, *tool.Env, In) (Out, error) {
	return func(ctx context.Context, env *tool.Env, in In) (Out, error) {
		return inTurn(ctx, f, func() (Out, error) { return work(ctx, env, in) })
	}
}

func inTurn[Out any](ctx context.Context, f family, work func() (Out, error)) (out Out, err error) {
	select {
	case f.busy <- struct{}{}:
		defer func() { <-f.busy }()
		return work()
	case <-ctx.Done():
		return out, ctx.Err()
	}
}

// Tools returns the family. Nothing starts until one of them is called.
func Tools(b *engine.Browser) []*tool.Tool {
	f := family{b, make(chan struct{}, 1)}
	health := sync.OnceValue(func() tool.Health {
		if _, err := engine.Find(b.Program); err != nil {
			return tool.Health{State: tool.Unavailable, Detail: fault.From(err).Message}
		}
		return tool.Health{State: tool.Healthy}
	})
	spec := func(name string, policy tool.Policy, description string) tool.Spec {
		return tool.Spec{Name: name, Policy: policy, Description: description, Health: health}
	}
	return tool.Family("browser",
		tool.Reader(spec("browser_tab", tool.Network, "Open, list, switch and close the tabs of a headless browser. A page comes as a snapshot, whose references such as e3 browser_action takes."), alone(f, f.tab)),
		tool.Reader(spec("browser_extract", tool.Network, "Read a page after its scripts have run, as Markdown or as a snapshot with references. For a plain page, read is quicker."), alone(f, f.extract)),
		tool.Reader(spec("browser_screenshot", tool.Network, "Take a picture of a page, or of one element."), alone(f, f.screenshot)),
		tool.Actor[stateInput, stateData](spec("browser_state", tool.Network, "Show a page's console, failed requests, cookies or storage. Save a signed-in state, or restore one."), alone(f, f.state)),
		tool.Actor[actionInput, actionData](spec("browser_action", tool.Command, "Act in a page: navigate, click, type, select, press, scroll, wait, upload or evaluate. It cannot be undone. Returns the page's new snapshot."), alone(f, f.act)),
	)
}

// Place says which page a call means.
type Place struct {
	URL   string   `json:"url,omitempty" jsonschema:"an address or a project file to load first"`
	Tab   int      `json:"tab,omitempty" min:"1" jsonschema:"default: the one used last"`
	Hosts []string `json:"hosts,omitempty" jsonschema:"with url: other hosts that the page needs, as a result named them"`
}

// Part says which element a call means.
type Part struct {
	Ref      string `json:"ref,omitempty" jsonschema:"an element's reference in the snapshot"`
	Selector string `json:"selector,omitempty" jsonschema:"CSS, in place of ref"`
}

// Shown is the data of every result about a page.
type Shown struct {
	engine.Info
	Notes   []string `json:"notes,omitempty" jsonschema:"dialogs, new tabs, downloads and errors since the last call"`
	Blocked []string `json:"blocked,omitempty" jsonschema:"hosts that the page wanted, and that need approval"`
}

// journey is a load whose hosts have been admitted.
type journey struct {
	to     engine.Destination
	routes []network.Route
	limit  time.Duration
	reply  engine.Reply
}

func admit(ctx context.Context, env *tool.Env, place Place) (j journey, err error) {
	j.to, err = engine.Admit(ctx, env.Net, env.Files, place.URL)
	if err != nil {
		return j, err
	}
	for _, typed := range place.Hosts {
		hosts, err := hostsOf(typed)
		if err != nil {
			return j, err
		}
		for _, host := range hosts {
			host.Request = "whatever " + j.to.URL + " requests from it"
			route, err := env.Net.Admit(ctx, host)
			if err != nil {
				return j, err
			}
			j.routes = append(j.routes, route)
		}
	}
	return j, nil
}

// hostsOf reads a host as a grant covers it: without a port, it has both of the web's.
func hostsOf(typed string) (hosts []network.Host, err error) {
	addresses := []string{"https://" + typed, "http://" + typed}
	if strings.Contains(typed, "://") {
		addresses = []string{typed}
	}
	for _, address := range addresses {
		host, ok := hostOf(address)
		if !ok {
			return nil, fault.New(fault.Invalid, "%q is not a host. Give one such as cdn.example.com or localhost:3000.", typed)
		}
		hosts = append(hosts, host)
	}
	return hosts, nil
}

// load makes the journey in the tab of that number or the current one, or in a new one if there is none or fresh is set.
func (f family) load(ctx context.Context, env *tool.Env, id int, fresh bool, j journey) (tab *engine.Tab, err error) {
	fresh = fresh || id == 0 && len(f.browser.Tabs()) == 0
	if fresh {
		tab, err = f.browser.Open(ctx)
	} else {
		tab, err = f.browser.Tab(id)
	}
	if err != nil {
		return nil, err
	}
	for _, route := range j.routes {
		tab.Allow(route)
	}
	err = tab.Go(ctx, j.to, j.limit, j.reply, func(address string) (engine.Destination, error) {
		return engine.Admit(ctx, env.Net, env.Files, address)
	})
	// What has loaded of a slow page can still be read.
	if err != nil && fresh && !fault.Is(err, fault.Timeout) {
		tab.Close()
	}
	return tab, err
}

// page returns the tab that a call means, with its address loaded if it gave one.
func (f family) page(ctx context.Context, env *tool.Env, place Place, fresh bool) (*engine.Tab, error) {
	f.browser.Use(env.Net, env.Programs)
	if place.URL == "" && len(place.Hosts) > 0 {
		return nil, fault.New(fault.Invalid, "hosts needs url, as the page must load again to use them.")
	} else if place.URL == "" {
		return f.browser.Tab(place.Tab)
	}
	if err := f.browser.Check(); err != nil { // first, so that nobody is asked about a host in vain
		return nil, err
	}
	j, err := admit(ctx, env, place)
	if err != nil {
		return nil, err
	}
	return f.load(ctx, env, place.Tab, fresh, j)
}

// element is page, and then the element that the call means.
func (f family) element(ctx context.Context, env *tool.Env, place Place, part Part) (*engine.Tab, engine.Element, error) {
	tab, err := f.page(ctx, env, place, false)
	if err == nil && place.URL != "" && part.Ref != "" {
		_, _, err = tab.Snapshot(ctx) // a new browser numbers a page as the last one did
	}
	if err != nil {
		return nil, engine.Element{}, err
	}
	element, err := tab.Find(ctx, part.Ref, part.Selector)
	return tab, element, err
}

// describe returns the lines that head a result, and its data.
func (f family) describe(ctx context.Context, tab *engine.Tab) (string, Shown) {
	shown := Shown{Info: tab.Info(ctx)}
	shown.Notes, shown.Blocked = f.browser.Report()
	head := "[" + title(shown.Info) + "]\n"
	for _, note := range shown.Notes {
		head += "[" + text.VisibleLine(note) + "]\n"
	}
	if len(shown.Blocked) > 0 {
		head += "[Not contacted, for lack of approval: " + strings.Join(shown.Blocked, ", ") + ". If the page needs one, load its url again with hosts.]\n"
	}
	return head, shown
}

func title(info engine.Info) string {
	line := fmt.Sprintf("tab %d: %s", info.Tab, info.URL)
	if info.Title != "" && !strings.HasSuffix(strings.TrimSuffix(info.URL, "/"), info.Title) {
		line += fmt.Sprintf(" %q", info.Title)
	}
	if info.Status >= 400 {
		line += fmt.Sprintf(", status %d", info.Status)
	}
	return text.VisibleLine(line)
}
