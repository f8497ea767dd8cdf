package browser

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"
	"time"

	"tend/internal/base/fault"
	"tend/internal/base/network"
	"tend/internal/base/text"
	engine "tend/internal/client/browser"
	"tend/internal/tool"
)

const (
	usualSeconds, mostSeconds = 30, 120
	// leeway is for starting the browser, and for the page to settle and be read after a step.
	leeway = 3 * time.Minute
)

type actionInput struct {
	Action string `json:"action" enum:"navigate,back,forward,reload,click,hover,type,select,press,scroll,wait,upload,evaluate"`
	Part
	Text      *string  `json:"text,omitempty" jsonschema:"type: replaces the field's content. wait: what the page should show. With accept: a prompt's answer"`
	Submit    bool     `json:"submit,omitempty" jsonschema:"type: press Enter after it"`
	Options   []string `json:"options,omitempty" jsonschema:"select: labels or values"`
	Key       string   `json:"key,omitempty" jsonschema:"press: such as Enter or Control+a"`
	Direction string   `json:"direction,omitempty" enum:"up,down,top,bottom" jsonschema:"scroll: without it, to the element"`
	Gone      bool     `json:"gone,omitempty" jsonschema:"wait: until the text or selector is no longer shown"`
	Paths     []string `json:"paths,omitempty" jsonschema:"upload: files"`
	Script    string   `json:"script,omitempty" jsonschema:"evaluate: JavaScript, whose last value is returned; await works"`
	Accept    bool     `json:"accept,omitempty" jsonschema:"accept a confirm or prompt dialog, which is otherwise dismissed"`
	Timeout   int      `json:"timeout,omitempty" min:"1" jsonschema:"seconds, by default 30"`
	Place
}

type actionData struct {
	Shown
	Value string `json:"value,omitempty" jsonschema:"of a script, or the position after scrolling"`
}

func (in actionInput) words() string {
	if in.Text == nil {
		return ""
	}
	return *in.Text
}

func (in actionInput) limit() time.Duration {
	return time.Duration(cmp.Or(in.Timeout, usualSeconds)) * time.Second
}

func (in actionInput) reply() engine.Reply { return engine.Reply{Accept: in.Accept, Text: in.words()} }

// withReply adds to a question what dialogs would be told.
func (in actionInput) withReply(detail string) string {
	if !in.Accept {
		return detail
	}
	return strings.TrimSuffix(detail, "\n") + "\nand accept any dialog " + in.words()
}

func (f family) act(ctx context.Context, env *tool.Env, in actionInput) (tool.Proposal, error) {
	if in.Timeout > mostSeconds {
		return nil, fault.New(fault.Invalid, "timeout is in seconds, and at most %d.", mostSeconds)
	} else if in.Action == "navigate" {
		return f.navigate(ctx, env, in)
	}
	s, err := stepFor(env, in)
	if err != nil {
		return nil, err
	}
	if s.needsElement && in.Part == (Part{}) {
		return nil, fault.New(fault.Invalid, "%s needs ref, from a snapshot, or selector.", in.Action)
	}
	part := in.Part
	if in.Action == "wait" { // for what is not there yet
		part = Part{}
	}
	tab, element, err := f.element(ctx, env, in.Place, part)
	if err != nil {
		return nil, err
	}
	approved := tab.Address()
	work := func(ctx context.Context) (tool.Result, error) {
		if now := tab.Address(); siteOf(now) != siteOf(approved) && !s.onlyLooks {
			return tool.Result{}, fault.New(fault.Stale, "the tab has gone on to %s, and nothing was done. Look at it again.", text.Clip(now, 300))
		}
		var value string
		limit := in.limit()
		if in.Action == "wait" {
			limit += time.Second // so that it is the wait that runs out
		}
		err := tab.Act(ctx, limit, in.reply(), func(ctx context.Context) (err error) {
			value, err = s.do(ctx, tab, element)
			return err
		})
		if err != nil {
			return tool.Result{}, err
		}
		return f.outcome(ctx, env, tab, value), nil
	}
	if s.onlyLooks && !in.Accept {
		return work(ctx)
	}
	summary, detail := strings.TrimSpace(s.verb+" "+element.Label), "in "+title(tab.Info(ctx))+"\n"+s.detail
	if element.Label == "" {
		summary = strings.TrimSuffix(summary, " in")
	}
	return f.propose(summary+" on "+siteOf(element.Address), in.withReply(detail), element.Address, in.limit(), work), nil
}

func (f family) navigate(ctx context.Context, env *tool.Env, in actionInput) (tool.Proposal, error) {
	if in.URL == "" {
		return nil, fault.New(fault.Invalid, "navigate needs url.")
	}
	j, err := admit(ctx, env, in.Place)
	j.limit, j.reply = in.limit(), in.reply()
	return f.propose("go to a page on "+siteOf(j.to.URL), in.withReply(j.to.URL), j.to.URL, in.limit(), func(ctx context.Context) (tool.Result, error) {
		f.browser.Use(env.Net, env.Programs)
		tab, err := f.load(ctx, env, in.Tab, false, j)
		if err != nil {
			return tool.Result{}, err
		}
		return f.outcome(ctx, env, tab, ""), nil
	}), err
}

func (f family) propose(summary, detail, address string, limit time.Duration, work func(context.Context) (tool.Result, error)) tool.Proposal {
	do := func(ctx context.Context, _ io.Writer) (tool.Result, error) {
		return inTurn(ctx, f, func() (tool.Result, error) { return work(ctx) })
	}
	host, isWeb := hostOf(address)
	action := tool.Action{Summary: summary, Detail: detail, Host: host.Name, Port: host.Port, Timeout: limit + leeway, Do: do}
	// A page without an address of its own may be any site's, so no grant covers it.
	if isWeb || strings.HasPrefix(address, "file:") {
		action.Scope = siteOf(address) + " in the browser"
	}
	return action
}

// outcome shows the page after a step. The step was taken, so a page that cannot be read is no failure.
func (f family) outcome(ctx context.Context, env *tool.Env, tab *engine.Tab, value string) tool.Result {
	outline, last, err := tab.Snapshot(ctx)
	head, shown := f.describe(ctx, tab)
	if value != "" {
		head += value + "\n"
	}
	switch {
	case !slices.Contains(f.browser.Tabs(), tab):
	case err != nil:
		head += fmt.Sprintf("[Done, but %s]\n", fault.From(err).Message)
	case outline == last && last != "":
		head += "[Done. The snapshot is unchanged.]\n"
	default:
		if value != "" {
			head += "[The page is now:]\n"
		}
		head += shortOutline(outline, last, env.Budget-min(len(head), env.Budget/2))
	}
	return tool.Result{OK: true, Text: head, Data: actionData{shown, text.Clip(value, env.Budget)}}
}

func hostOf(address string) (network.Host, bool) {
	if parts := strings.SplitN(address, "/", 4); len(parts) == 4 {
		address = strings.Join(parts[:3], "/") // browsers accept paths that url.Parse does not
	}
	parsed, err := url.Parse(address)
	if err != nil {
		return network.Host{}, false
	}
	host, err := network.HostOf(parsed)
	return host, err == nil
}

// siteOf names what a grant for actions covers.
func siteOf(address string) string {
	if host, ok := hostOf(address); ok {
		return host.String()
	} else if strings.HasPrefix(address, "file:") {
		return "local files"
	}
	return text.Clip(address, 100)
}
