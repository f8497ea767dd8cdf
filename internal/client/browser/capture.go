package browser

import (
	"context"
	"net/url"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"

	"tend/internal/base/fault"
	"tend/internal/format/html"
)

// rendered writes out what is shown: with shadow trees and the frames that the page may read, and without what is hidden.
const rendered = `function (most) {
	const escape = s => s.replace(/[&<"]/g, c => "&#" + c.charCodeAt(0) + ";");
	const all = nodes => [...nodes].map(write).join("");
	function write(node) {
		if (node.nodeType == Node.TEXT_NODE) return escape(node.data);
		if (node.nodeType != Node.ELEMENT_NODE) return "";
		const name = node.localName, style = getComputedStyle(node);
		if (style.display == "none" || style.visibility == "hidden" || /^(script|style|noscript|svg)$/.test(name)) return "";
		if (name == "iframe") return node.contentDocument?.body ? "<div>" + all(node.contentDocument.body.childNodes) + "</div>" : "";
		if (name == "slot" && node.assignedNodes().length) return all(node.assignedNodes());
		const open = "<" + name + node.getAttributeNames().map(a => " " + a + '="' + escape(node.getAttribute(a) ?? "") + '"').join("") + ">";
		return /^(br|hr|img|input|wbr|col)$/.test(name) ? open : open + all((node.shadowRoot ?? node).childNodes) + "</" + name + ">";
	}
	const root = this.documentElement ?? this, part = root.closest("table") && root.matches("tr, tbody, thead");
	const markup = part ? "<table>" + write(root) + "</table>" : write(root);
	return {markup: markup.length > most ? "" : markup, large: markup.length > most, base: this.baseURI};
}`

// Markdown returns what an element shows, after its scripts have run.
func (t *Tab) Markdown(ctx context.Context, element Element) (string, error) {
	var got struct {
		Markup, Base string
		Large        bool
	}
	if err := t.within(ctx, stepTime, func(ctx context.Context) error { return t.runOn(ctx, element, &got, rendered, maxValue) }); err != nil {
		return "", err
	} else if got.Large {
		return "", fault.New(fault.TooLarge, "the page has more than %d MB of markup. Name a part of it with selector.", maxValue>>20)
	}
	var options html.Options
	if base, err := url.Parse(got.Base); err == nil && base.Host != "" { // a file's links stay relative
		options.Address = base
	}
	converted, err := html.Convert(got.Markup, options)
	return converted.Markdown, err
}

// Resize sets the size of the tab's window. Zero stands for the usual size.
func (t *Tab) Resize(ctx context.Context, width, height int) error {
	params := emulation.SetDeviceMetricsOverrideParams{Width: windowWidth, Height: windowHeight, DeviceScaleFactor: 1}
	if width > 0 {
		params.Width = int64(width)
	}
	if height > 0 {
		params.Height = int64(height)
	}
	return t.Act(ctx, stepTime, Reply{}, func(ctx context.Context) error { return do(ctx, t.session, emulation.SetDeviceMetricsOverride, params) })
}

// MaxSide is the most pixels that a screenshot or a window has in either direction.
const MaxSide = 6000

// Screenshot returns a PNG of an element, the window or the whole page. cut reports that it was larger than [MaxSide].
func (t *Tab) Screenshot(ctx context.Context, element Element, whole bool) (image []byte, cut bool, err error) {
	err = t.within(ctx, stepTime, func(ctx context.Context) (err error) {
		tell(t.session, page.BringToFront, cdp.Empty{})
		params := page.CaptureScreenshotParams{Format: "png"}
		if whole || element.node != 0 {
			params.Clip, err = t.area(ctx, element)
			if err != nil {
				return err
			}
			cut = max(params.Clip.Width, params.Clip.Height) > MaxSide
			params.Clip.Width = min(params.Clip.Width, MaxSide)
			params.Clip.Height = min(params.Clip.Height, MaxSide)
			params.CaptureBeyondViewport = new(true)
		}
		shot, err := call(ctx, t.session, page.CaptureScreenshot, params)
		image = shot.Data
		return err
	})
	return image, cut, err
}

func (t *Tab) area(ctx context.Context, element Element) (*page.Viewport, error) {
	if element.node != 0 {
		tell(t.session, dom.ScrollIntoViewIfNeeded, dom.ScrollIntoViewIfNeededParams{BackendNodeID: element.node})
	}
	layout, err := call(ctx, t.session, page.GetLayoutMetrics, cdp.Empty{})
	if err != nil {
		return nil, err
	} else if element.node == 0 {
		return &page.Viewport{Width: layout.CSSContentSize.Width, Height: layout.CSSContentSize.Height, Scale: 1}, nil
	}
	box, err := call(ctx, t.session, dom.GetBoxModel, dom.GetBoxModelParams{BackendNodeID: element.node})
	if err != nil || box.Model.Width == 0 || box.Model.Height == 0 {
		return nil, fault.New(fault.Stale, "%s is not visible, so it has no picture.", element.Label)
	}
	window := layout.CSSVisualViewport
	return &page.Viewport{X: box.Model.Border[0] + window.PageX, Y: box.Model.Border[1] + window.PageY, Width: float64(box.Model.Width), Height: float64(box.Model.Height), Scale: 1}, nil
}
