package browser

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"

	"tend/internal/base/fault"
	"tend/internal/base/text"
)

// maxValue bounds what is taken from a page at once.
const maxValue = 8 << 20

// Element is a part of a page. The zero value is the whole document.
type Element struct {
	node  cdp.BackendNodeID
	visit int
	// frame is empty for the page itself.
	frame cdp.FrameID
	// Label is its role and name, and Address that of the frame which holds it.
	Label, Address string
}

// rootsOf lists a document and the open shadow trees in it.
const rootsOf = `function roots(root) {
	return [root, ...[...root.querySelectorAll("*")].flatMap(e => e.shadowRoot ? roots(e.shadowRoot) : [])];
}`

// Find returns the element of a reference or a CSS selector, or with neither the document.
func (t *Tab) Find(ctx context.Context, ref, selector string) (element Element, err error) {
	switch {
	case ref != "" && selector != "":
		return element, fault.New(fault.Invalid, "give ref or selector, not both.")
	case ref != "":
		return t.referred(strings.Trim(ref, "[] "))
	case selector == "":
		return Element{Address: t.Address()}, nil
	}
	const pick = `function (selector) {
		const outer = [...document.querySelectorAll(selector)];
		const all = outer.length ? outer : (` + rootsOf + `)(document).flatMap(root => [...root.querySelectorAll(selector)]), shown = all.filter(e => e.checkVisibility());
		const found = shown.length ? shown : all;
		return found.length == 1 ? found[0] : found.length;
	}`
	element = Element{visit: t.visiting(), Label: text.Clip(selector, 200), Address: t.Address()}
	err = t.within(ctx, stepTime, func(ctx context.Context) error {
		found, err := t.apply(ctx, Element{}, false, pick, selector)
		switch {
		case err != nil:
			return err
		case string(found.Value) == "0":
			return fault.New(fault.NoMatch, "nothing in the page matches %s. Look at a snapshot, or wait for it.", element.Label)
		case found.ObjectID == "":
			return fault.New(fault.Ambiguous, "%s elements match %s. Narrow it, or use a ref.", found.Value, element.Label)
		}
		described, err := call(ctx, t.session, dom.DescribeNode, dom.DescribeNodeParams{ObjectID: found.ObjectID})
		if err == nil {
			element.node = described.Node.BackendNodeID
		}
		return err
	})
	return element, err
}

func (t *Tab) referred(ref string) (Element, error) {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	switch holder := t.browser.find(func(other *Tab) bool { return other.refs[ref].node != 0 }); holder {
	case t:
		return t.refs[ref], nil
	case nil:
		return Element{}, fault.New(fault.Stale, `the page in tab %d has no %s. Get its references from browser_extract with "format": "snapshot".`, t.ID, text.Clip(ref, 40))
	default:
		return Element{}, fault.New(fault.Stale, `%s is in tab %d, not in tab %d. Add "tab": %[2]d.`, ref, holder.ID, t.ID)
	}
}

func (t *Tab) visiting() (visit int) {
	t.locked(func() { visit = t.visit })
	return visit
}

func (t *Tab) resolve(ctx context.Context, element Element) (runtime.RemoteObjectID, error) {
	if element.node == 0 {
		document, err := call(ctx, t.session, runtime.Evaluate, runtime.EvaluateParams{Expression: "document", ObjectGroup: objectGroup})
		if err != nil {
			return "", err
		}
		return document.Result.ObjectID, nil
	}
	if element.visit != t.visiting() {
		return "", element.gone()
	}
	resolved, err := call(ctx, t.session, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: element.node, ObjectGroup: objectGroup})
	if err != nil && ctx.Err() == nil && !isWorded(err) {
		return "", element.gone()
	} else if err != nil {
		return "", err
	}
	return resolved.Object.ObjectID, nil
}

const objectGroup = "tend"

func (e Element) gone() error {
	return fault.New(fault.Stale, "%s is no longer in the page, and nothing was done. Take a new snapshot.", e.Label)
}

// apply calls a JavaScript function on an element that is still in the page. The arguments travel as data.
func (t *Tab) apply(ctx context.Context, element Element, byValue bool, function string, arguments ...any) (*runtime.RemoteObject, error) {
	tell(t.session, runtime.ReleaseObjectGroup, runtime.ReleaseObjectGroupParams{ObjectGroup: objectGroup})
	object, err := t.resolve(ctx, element)
	if err != nil {
		return nil, err
	}
	const removed = "the element was removed"
	function = `function (all) {
		if (!this.isConnected || this.ownerDocument?.defaultView === null) throw "` + removed + `";
		return (` + function + `).apply(this, all);
	}`
	// They go as one list, because an empty string on its own is left out of the message.
	encoded, err := json.Marshal(arguments)
	if err != nil {
		return nil, err
	}
	params := runtime.CallFunctionOnParams{
		FunctionDeclaration: function, ObjectID: object, Arguments: []*runtime.CallArgument{{Value: encoded}}, ReturnByValue: &byValue, AwaitPromise: new(true),
	}
	got, err := call(ctx, t.session, runtime.CallFunctionOn, params)
	if err == nil && got.ExceptionDetails != nil {
		first, _, _ := strings.Cut(describeException(got.ExceptionDetails), "\n")
		if first == removed {
			return nil, element.gone()
		}
		return nil, fault.New(fault.Invalid, "%s", text.Clip(first, 2000))
	}
	return got.Result, err
}

// runOn is apply for a function whose result is decoded into result, unless that is nil.
func (t *Tab) runOn(ctx context.Context, element Element, result any, function string, arguments ...any) error {
	got, err := t.apply(ctx, element, true, function, arguments...)
	if err != nil || result == nil {
		return err
	}
	return json.Unmarshal(got.Value, result)
}

// Evaluate runs a script as the console would, and returns its last value as text.
func (t *Tab) Evaluate(ctx context.Context, script string) (string, error) {
	const show = `async function (most) {
		const value = await this;
		const markup = (_, v) => v instanceof Node ? v.outerHTML ?? v.textContent : v instanceof Error ? String(v) : typeof v == "bigint" ? String(v) :
			v instanceof NodeList || v instanceof HTMLCollection || v instanceof Set || v instanceof Map ? [...v] : v;
		try { return (typeof value == "string" ? value : JSON.stringify(value, markup) ?? String(value)).slice(0, most) } catch { return String(value) }
	}`
	got, err := call(ctx, t.session, runtime.Evaluate, runtime.EvaluateParams{Expression: script, ObjectGroup: objectGroup, ReplMode: new(true), AwaitPromise: new(true), UserGesture: new(true)})
	if err == nil && got.ExceptionDetails == nil && got.Result.ObjectID != "" {
		most := []*runtime.CallArgument{{Value: fmt.Append(nil, maxValue)}}
		var shown runtime.CallFunctionOnResult
		shown, err = call(ctx, t.session, runtime.CallFunctionOn, runtime.CallFunctionOnParams{FunctionDeclaration: show, ObjectID: got.Result.ObjectID, Arguments: most, AwaitPromise: new(true)})
		got.Result, got.ExceptionDetails = shown.Result, shown.ExceptionDetails
	}
	if err != nil {
		return "", err
	} else if got.ExceptionDetails != nil {
		return "", fault.New(fault.Failed, "the script threw %s", text.Clip(describeException(got.ExceptionDetails), 2000))
	}
	return text.Clip(describe(got.Result), maxValue), nil
}

func describe(value *runtime.RemoteObject) string {
	if len(value.Value) > 0 {
		return plain(value.Value)
	}
	if value.Preview == nil || value.Subtype != "" && value.Subtype != "array" {
		return cmp.Or(value.Description, string(value.Subtype), string(value.Type))
	}
	var parts []string
	for _, p := range value.Preview.Properties {
		if value.Subtype == "array" {
			parts = append(parts, p.Value)
		} else {
			parts = append(parts, p.Name+": "+p.Value)
		}
	}
	if value.Preview.Overflow {
		parts = append(parts, "…")
	}
	if value.Subtype == "array" {
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

func describeException(details *runtime.ExceptionDetails) string {
	if details.Exception == nil {
		return details.Text
	}
	return describe(details.Exception)
}
