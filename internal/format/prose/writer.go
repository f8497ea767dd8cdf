package prose

import (
	"fmt"
	"slices"
	"strings"

	"tend/internal/format/office"
)

// writer is the dialect of odt. Its text has only marks of tracked changes, which a list describes.
type writer struct {
	list     *office.Node
	tracking bool
	regions  map[string]*office.Node
	// added is the XML of new regions by the body, header or footer that lists them, and lastID the number of the last.
	added  map[*office.Node][]string
	lastID int
	// own are the nodes in insertions that tend has tracked.
	own map[*office.Node]bool
}

func newWriter(trace *office.Trace, root *office.Node) *writer {
	w := &writer{list: root.Child("body", "text", "tracked-changes"), regions: map[string]*office.Node{}, own: map[*office.Node]bool{}}
	w.added = map[*office.Node][]string{}
	w.tracking = w.list != nil && w.list.Attr("track-changes") != "false"
	for _, root := range trace.Roots {
		for _, region := range root.All("changed-region") {
			w.regions[region.Attr("id")] = region
		}
	}
	return w
}

func (w *writer) survey(s *surveyor, n *office.Node) {
	switch n.Name {
	case "a":
		s.enclose(aLink, false)
	case "change":
		s.cross(aChange)
	case "change-start":
		region := w.regions[n.Attr("change-id")]
		own := region.Child("insertion").Find("creator").Text() == author
		s.begin(aChange, !own && region.Child("format-change") == nil)
		s.inserted = own
	case "change-end":
		s.end(aChange)
	case "text-input", "bookmark-ref", "meta", "ruby":
		s.enclose(aField, false)
	case "", "span", "ruby-base", "s", "tab", "line-break":
		w.own[n] = s.inserted
	default:
		inline := n.Parent != nil && (isParagraph(n.Parent) || n.Parent.Name == "span" || n.Parent.Name == "a")
		if inline && n.Text() != "" && n.Find("p") == nil && n.Find("h") == nil && n.Name != "frame" {
			s.enclose(aField, true)
		}
	}
}

func (w *writer) finish(out *entry) {
	for owner, regions := range w.added {
		if !strings.EqualFold(out.name, owner.Entry) {
			continue
		}
		xml := strings.Join(regions, "")
		if list := owner.Child("tracked-changes"); list != nil {
			out.insert(list, list.Inner.End, xml)
		} else {
			out.insert(owner, owner.Inner.Start, element(w.list, "tracked-changes", "", xml))
		}
	}
}

// writerParagraph is a paragraph that is being rewritten.
type writerParagraph struct {
	*writer
	out  *entry
	node *office.Node
	// swallows is set where programs would drop a plain space: at the start, and after another.
	swallows bool
}

func (w *writer) rewrite(out *entry, p *paragraph) error {
	if p.removed && !w.tracking && out.remove(blockOf(p.node), "p", "h", "span", "s", "tab", "line-break", "soft-page-break") {
		return nil
	}
	wp := &writerParagraph{writer: w, out: out, node: p.node, swallows: true}
	changed := false
	for i, stretches := range p.stretches() {
		piece := p.pieces[i]
		old := string(p.text[piece.Start:piece.End])
		if stretches == nil && changed && wp.swallows && piece.node.Name == "" && strings.HasPrefix(old, " ") {
			stretches = []stretch{{kept, old}}
		}
		changed = stretches != nil
		if !changed {
			wp.swallows = piece.node.Name == "" && strings.HasSuffix(old, " ")
			continue
		}
		if err := wp.rewritePiece(piece.node, stretches); err != nil {
			return err
		}
	}
	return nil
}

// blockOf returns the item of a list that a paragraph is all of, or else the paragraph.
func blockOf(p *office.Node) *office.Node {
	if p.Parent.Name == "list-item" && !slices.ContainsFunc(p.Parent.Children, func(n *office.Node) bool { return n != p && n.Name != "" }) {
		return p.Parent
	}
	return p
}

func (p *writerParagraph) rewritePiece(n *office.Node, stretches []stretch) error {
	tracked := p.tracking && !p.own[n]
	var xml strings.Builder
	for _, s := range stretches {
		switch {
		case s.fate == deleted && tracked:
			gone := writerParagraph{node: p.node, swallows: true}
			content := gone.content(s.text)
			for span := n.Parent; span != p.node; span = span.Parent {
				if span.Name == "span" {
					content = p.out.startTag(span) + content + endTag(span)
				}
			}
			xml.WriteString(element(p.node, "change", p.region("deletion", p.again(p.node)+content+endTag(p.node)), ""))
		case s.fate == kept && n.Name == "":
			first, rest := s.text[:1], s.text[1:] // the rest may be white space that only lays out the XML
			xml.WriteString(p.content(first) + escape(rest))
			if rest != "" {
				p.swallows = strings.HasSuffix(rest, " ")
			}
		case s.fate == kept:
			p.swallows = true
			xml.WriteString(p.content(s.text))
		case s.fate == inserted:
			content, err := p.inserted(n, s.text)
			if err != nil {
				return err
			}
			if tracked {
				id := p.region("insertion", "")
				content = element(p.node, "change-start", id, "") + content + element(p.node, "change-end", id, "")
			}
			xml.WriteString(content)
		}
	}
	p.out.replace(n.Whole, xml.String())
	return nil
}

// inserted writes new text in place of a node.
func (p *writerParagraph) inserted(n *office.Node, s string) (string, error) {
	var xml strings.Builder
	for _, part := range parted(s, paragraphBreak) {
		if part != paragraphBreak {
			xml.WriteString(p.content(part))
			continue
		}
		outside, starts := p.node.Parent, ""
		if outside.Name == "list-item" {
			outside = outside.Parent
		}
		for open := n.Parent; open != outside; open = open.Parent {
			if open != p.node && open.Name != "span" && open.Name != "list-item" {
				return "", noBreakHere()
			}
			xml.WriteString(endTag(open))
			starts = p.again(open) + starts
		}
		xml.WriteString(starts)
		p.swallows = true
	}
	return xml.String(), nil
}

// again returns the start tag of another element in the style of n, without what must be unique.
func (p *writerParagraph) again(n *office.Node) string {
	tag := "<" + named(n, n.Name)
	for _, name := range []string{"style-name", "outline-level"} {
		if value := n.Attr(name); value != "" {
			tag += " " + named(n, name) + `="` + strings.ReplaceAll(escape(value), `"`, "&quot;") + `"`
		}
	}
	return tag + ">"
}

// content writes text so that all its white space shows.
func (p *writerParagraph) content(s string) string {
	var xml strings.Builder
	for _, part := range parted(s, " \t\n") {
		plainSpace := part == " " && !p.swallows
		p.swallows = plainSpace
		if name := map[string]string{" ": "s", "\t": "tab", "\n": "line-break"}[part]; name != "" && !plainSpace {
			xml.WriteString(element(p.node, name, "", ""))
		} else {
			xml.WriteString(escape(part))
		}
	}
	return xml.String()
}

// region describes a new tracked change, and returns the attribute that refers to it.
func (p *writerParagraph) region(kind, content string) string {
	const info = `<office:change-info xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0" xmlns:dc="http://purl.org/dc/elements/1.1/">` +
		`<dc:creator>%s</dc:creator><dc:date>%s</dc:date></office:change-info>`
	id := ""
	for id == "" || p.regions[id] != nil {
		p.lastID++
		id = fmt.Sprintf("ct%d", p.lastID)
	}
	change := element(p.list, kind, "", fmt.Sprintf(info, author, now())+content)
	owner := closest(p.node, func(n *office.Node) bool {
		return n == p.list.Parent || n.Parent == nil || n.Parent.Name == "master-page"
	})
	p.added[owner] = append(p.added[owner], element(p.list, "changed-region", fmt.Sprintf(` xml:id="%s" %s="%[1]s"`, id, named(p.list, "id")), change))
	return fmt.Sprintf(` %s="%s"`, named(p.list, "change-id"), id)
}
