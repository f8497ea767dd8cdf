package browser

import (
	"context"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"

	"tend/internal/base/fault"
)

// Hover moves the mouse onto an element.
func (t *Tab) Hover(ctx context.Context, element Element) error {
	return t.mouse(ctx, element, "mouseMoved")
}

// Click clicks an element, unless another is in the way.
func (t *Tab) Click(ctx context.Context, element Element) error {
	return t.mouse(ctx, element, "mouseMoved", "mousePressed", "mouseReleased")
}

func (t *Tab) mouse(ctx context.Context, element Element, steps ...input.DispatchMouseEventType) error {
	at, err := t.reach(ctx, element)
	for _, step := range steps {
		event := input.DispatchMouseEventParams{Type: step, X: at.X, Y: at.Y}
		if step != "mouseMoved" {
			event.Button, event.ClickCount = "left", 1
		}
		if err == nil {
			err = do(ctx, t.session, input.DispatchMouseEvent, event)
		}
	}
	return err
}

// spot is where a click would hit an element, or else why none would.
type spot struct {
	X, Y     float64
	Obstacle string
	// Width and Height are those of the window that the point lies in.
	Width, Height float64
}

// reach scrolls to an element, and returns a point of the tab's window at which a click would hit it.
func (t *Tab) reach(ctx context.Context, element Element) (at spot, err error) {
	// What slides in or fades out gets a moment to do so.
	moment, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	_ = until(moment, func() bool {
		at, err = t.aim(ctx, element)
		if err == nil && at.Obstacle == "" && element.frame != "" {
			at, err = t.throughFrame(ctx, element.frame, at)
		}
		return err != nil || at.Obstacle == ""
	})
	if err == nil && at.Obstacle != "" {
		err = fault.New(fault.Stale, "%s %s, and nothing was done. Deal with that first.", element.Label, at.Obstacle)
	}
	return at, err
}

// aim looks for a spot in the element's own frame. A styled checkbox is often hidden, and only its label takes clicks.
func (t *Tab) aim(ctx context.Context, element Element) (at spot, err error) {
	const aim = `function () {
		if (this.matches(":disabled")) return {obstacle: "is disabled"};
		const above = e => e.assignedSlot ?? e.parentNode ?? e.host;
		const holds = (outer, e) => !!e && (e == outer || holds(outer, above(e)));
		const control = "a[href], button, input, select, textarea, [onclick], [role=button], [role=link]";
		const under = (root, x, y) => {
			const hit = root.elementFromPoint(x, y);
			return hit?.shadowRoot && hit.shadowRoot != root ? under(hit.shadowRoot, x, y) ?? hit : hit;
		};
		// At text that a component shows in a slot, the browser names only the component.
		const slotted = (target, hit, x, y) => [...hit.childNodes].some(text => {
			if (text.nodeType != Node.TEXT_NODE || !text.assignedSlot || !holds(target, text)) return false;
			const range = new Range();
			range.selectNode(text);
			return [...range.getClientRects()].some(r => r.left <= x && x <= r.right && r.top <= y && y <= r.bottom);
		});
		let obstacle;
		for (const target of [this, ...this.labels ?? []]) {
			target.scrollIntoView({block: "center", inline: "center", behavior: "instant"});
			for (const box of [...target.getClientRects()].filter(r => r.width && r.height).slice(0, 5)) {
				for (const [across, down] of [[.5, .5], [.15, .5], [.85, .5], [.5, .15], [.5, .85], [.03, .5]]) {
					const x = box.x + box.width * across, y = box.y + box.height * down;
					const hit = under(target.getRootNode(), x, y), inner = hit?.closest(control);
					// Only the element's own middle may belong to a control in it, unlike a link in its label.
					const stray = (target != this || across != .5 || down != .5) && inner && inner != this && inner != target && holds(target, inner);
					if (hit && !stray && (holds(target, hit) || slotted(target, hit, x, y) || !inner && hit.closest("label")?.control == this)) return {x, y, width: innerWidth, height: innerHeight};
					obstacle ??= hit ? "is covered by " + hit.cloneNode().outerHTML.slice(0, 200) : "is out of view";
				}
			}
		}
		return {obstacle: obstacle ?? "is not visible"};
	}`
	err = t.runOn(ctx, element, &at, aim)
	return at, err
}

// throughFrame moves a spot in a frame into the tab's window, where the pages around the frame may cover it.
func (t *Tab) throughFrame(ctx context.Context, frame cdp.FrameID, at spot) (spot, error) {
	owner, err := call(ctx, t.session, dom.GetFrameOwner, dom.GetFrameOwnerParams{FrameID: frame})
	if err != nil {
		return at, err
	}
	box, err := call(ctx, t.session, dom.GetBoxModel, dom.GetBoxModelParams{BackendNodeID: owner.BackendNodeID})
	if err != nil {
		return at, err
	}
	corners := box.Model.Content
	across := at.X / at.Width
	down := at.Y / at.Height
	at.X = corners[0] + (corners[2]-corners[0])*across + (corners[6]-corners[0])*down
	at.Y = corners[1] + (corners[3]-corners[1])*across + (corners[7]-corners[1])*down
	layout, err := call(ctx, t.session, page.GetLayoutMetrics, cdp.Empty{})
	if err != nil {
		return at, err
	}
	window := layout.CSSVisualViewport
	hit, err := call(ctx, t.session, dom.GetNodeForLocation, dom.GetNodeForLocationParams{X: int64(at.X + window.PageX), Y: int64(at.Y + window.PageY)})
	if err != nil {
		return spot{Obstacle: "is out of view"}, ctx.Err()
	} else if hit.FrameID == frame {
		return at, nil
	}
	var cover string
	err = t.runOn(ctx, Element{node: hit.BackendNodeID, visit: t.visiting(), Label: "what covers it"}, &cover, `function () { return (this.element ?? this).cloneNode().outerHTML?.slice(0, 200) ?? "text" }`)
	return spot{Obstacle: "is covered by " + cover}, err
}
