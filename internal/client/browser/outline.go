package browser

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/chromedp/cdproto/accessibility"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/domsnapshot"

	"tend/internal/base/text"
)

const maxFrames = 20

// Snapshot returns the page's accessibility tree, one line a node, with a
// reference for each thing that can be acted on. last is the one before it, of the same page.
func (t *Tab) Snapshot(ctx context.Context) (outline, last string, err error) {
	err = t.within(ctx, stepTime, func(ctx context.Context) error {
		w := &outliner{tab: t, visit: t.visiting(), clickable: t.clickable(ctx)}
		if err := w.frame(ctx, "", t.Address(), 0); err != nil {
			return err
		}
		outline = w.out.String()
		t.locked(func() { last, t.outline = t.outline, outline })
		return ctx.Err()
	})
	return outline, last, err
}

// clickable returns the elements that listen for clicks, which many pages use in place of buttons.
func (t *Tab) clickable(ctx context.Context) map[cdp.BackendNodeID]bool {
	found := map[cdp.BackendNodeID]bool{}
	got, _ := call(ctx, t.session, domsnapshot.CaptureSnapshot, domsnapshot.CaptureSnapshotParams{ComputedStyles: []string{}}) // selectors still reach them
	for _, document := range got.Documents {
		nodes := document.Nodes
		if nodes.IsClickable == nil {
			continue
		}
		for _, i := range nodes.IsClickable.Index {
			if name := got.Strings[nodes.NodeName[i]]; !slices.Contains([]string{"HTML", "BODY", "LABEL"}, name) && !strings.HasPrefix(name, "#") {
				found[nodes.BackendNodeID[i]] = true
			}
		}
	}
	return found
}

type outliner struct {
	clickable map[cdp.BackendNodeID]bool
	tab       *Tab
	visit     int
	out       strings.Builder
	frames    int
}

// tree is one frame's nodes.
type tree struct {
	nodes   map[accessibility.NodeID]*accessibility.Node
	id      cdp.FrameID
	address string
}

func (w *outliner) frame(ctx context.Context, id cdp.FrameID, address string, depth int) error {
	got, err := call(ctx, w.tab.session, accessibility.GetFullAXTree, accessibility.GetFullAXTreeParams{FrameID: id})
	if err != nil || len(got.Nodes) == 0 {
		return err
	}
	frame := tree{map[accessibility.NodeID]*accessibility.Node{}, id, address}
	for _, node := range got.Nodes {
		frame.nodes[node.NodeID] = node
	}
	if own := property(got.Nodes[0], "url"); id != "" && own != "" && !strings.HasPrefix(own, "about:") {
		frame.address = own
	}
	w.children(ctx, frame, got.Nodes[0], "", depth)
	return nil
}

// children writes what is under a node, except for text that only repeats its name.
func (w *outliner) children(ctx context.Context, frame tree, parent *accessibility.Node, said string, depth int) {
	var words []string
	flush := func() {
		if line := text.OneLine(strings.Join(words, "")); line != "" && !strings.Contains(said, line) {
			w.line(depth, text.Clip(line, 400))
		}
		words = nil
	}
	var visit func(*accessibility.Node)
	visit = func(parent *accessibility.Node) {
		for _, id := range parent.ChildIDs {
			node := frame.nodes[id]
			if node == nil {
				continue
			}
			switch role := valueOf(node.Role); {
			case role == "InlineTextBox" || role == "ListMarker":
			case node.Ignored || isInline(role):
				visit(node)
			case role == "StaticText" || role == "LineBreak":
				words = append(words, valueOf(node.Name))
			default:
				flush()
				w.node(ctx, frame, node, said, depth)
			}
		}
	}
	visit(parent)
	flush()
}

func (w *outliner) node(ctx context.Context, frame tree, node *accessibility.Node, said string, depth int) {
	role, name := valueOf(node.Role), text.OneLine(valueOf(node.Name))
	acts := node.BackendDOMNodeID != 0 && (property(node, "focusable") == "true" || isControl(role) || w.clickable[node.BackendDOMNodeID])
	if acts && role == "generic" && property(node, "editable") != "" {
		role = "textbox"
	} else if acts && role == "generic" {
		role, name = "clickable", cmp.Or(name, frame.onlyText(node))
	}
	if !acts && (name == "" || strings.HasPrefix(role, "Layout") || strings.HasSuffix(role, "cell")) && !isLandmark(role) {
		before := w.out.Len()
		w.children(ctx, frame, node, said, depth)
		if w.out.Len() == before && (role == "cell" || role == "gridcell" || role == "columnheader") {
			w.line(depth, "(empty)") // or the cells after it would seem to be in its column
		}
		return
	}
	label := strings.ToLower(role)
	if name != "" {
		label += " " + strconv.Quote(text.Clip(name, 200))
	}
	line := label + states(node)
	if role == "link" && name == "" { // an icon, of which only the address tells
		line += " to " + text.Clip(property(node, "url"), 200)
	}
	if acts && !frame.inDropDown(node) {
		line = "[" + w.tab.refer(Element{node: node.BackendDOMNodeID, visit: w.visit, frame: frame.id, Label: label, Address: frame.address}) + "] " + line
	}
	w.line(depth, line)
	switch {
	case role == "Iframe" && w.frames < maxFrames:
		w.frames++
		owner, err := call(ctx, w.tab.session, dom.DescribeNode, dom.DescribeNodeParams{BackendNodeID: node.BackendDOMNodeID})
		if err != nil || owner.Node.FrameID == "" || w.frame(ctx, owner.Node.FrameID, frame.address, depth+1) != nil {
			w.line(depth+1, "(its content cannot be read)")
		}
	case role == "Date" || role == "DateTime" || role == "InputTime": // whose parts take no text
	case property(node, "editable") != "plaintext":
		w.children(ctx, frame, node, name, depth+1)
	}
}

// onlyText returns the words of a node that holds nothing else.
func (f tree) onlyText(node *accessibility.Node) string {
	for len(node.ChildIDs) == 1 && f.nodes[node.ChildIDs[0]] != nil {
		node = f.nodes[node.ChildIDs[0]]
		if valueOf(node.Role) == "StaticText" {
			return strings.TrimSpace(valueOf(node.Name))
		}
	}
	return ""
}

// inDropDown knows the options that are chosen through their list, and cannot be clicked.
func (f tree) inDropDown(node *accessibility.Node) bool {
	parent := f.nodes[node.ParentID]
	return parent != nil && (valueOf(parent.Role) == "MenuListPopup" || f.inDropDown(parent))
}

func (w *outliner) line(depth int, content string) {
	const deepest = 12
	w.out.WriteString(strings.Repeat(" ", min(depth, deepest)) + content + "\n")
}

// refer gives an element its reference, which it keeps for as long as the page lasts.
func (t *Tab) refer(element Element) (ref string) {
	t.locked(func() {
		current := element.visit == t.visit
		ref = t.numbers[element.node]
		if ref == "" || !current {
			t.browser.numbered++
			ref = "e" + strconv.Itoa(t.browser.numbered)
		}
		if current {
			t.numbers[element.node], t.refs[ref] = ref, element
		}
	})
	return ref
}

func states(node *accessibility.Node) (words string) {
	if value := valueOf(node.Value); value != "" {
		words = fmt.Sprintf(" = %q", text.Clip(value, 200))
	}
	for _, name := range []string{"checked", "pressed", "selected", "expanded", "disabled", "required", "invalid"} {
		switch property(node, name) {
		case "true":
			words += " " + name
		case "mixed":
			words += " partly " + name
		}
	}
	return words
}

func isInline(role string) bool {
	return slices.Contains([]string{"strong", "emphasis", "code", "mark", "time", "subscript", "superscript", "Abbr"}, role)
}

// isControl knows what can be acted on even where it takes no focus.
func isControl(role string) bool {
	return slices.Contains([]string{"button", "link", "textbox", "checkbox", "radio", "switch", "tab", "option", "combobox", "treeitem"}, role) || strings.HasPrefix(role, "menuitem")
}

func isLandmark(role string) bool {
	return slices.Contains([]string{"navigation", "main", "form", "dialog", "alertdialog", "alert", "table", "row", "Iframe"}, role)
}

func property(node *accessibility.Node, name string) string {
	for _, p := range node.Properties {
		if string(p.Name) == name {
			return valueOf(p.Value)
		}
	}
	return ""
}

func valueOf(value *accessibility.Value) string {
	if value == nil {
		return ""
	}
	return plain(value.Value)
}

// plain returns a JSON string's content, and any other value as it is written.
func plain(encoded []byte) string {
	var content string
	if len(encoded) > 0 && encoded[0] == '"' && json.Unmarshal(encoded, &content) == nil {
		return content
	}
	return string(encoded)
}
