package prose

import (
	"strings"

	"tend/internal/format/office"
)

// slides is the dialect of pptx, where a run has one text and a link is a property of runs.
type slides struct{}

func (slides) survey(s *surveyor, n *office.Node) {
	linkOf := func(run *office.Node) string { return run.Child("rPr", "hlinkClick").Relation() }
	switch n.Name {
	case "fld":
		s.enclose(aField, true)
	case "r":
		var previous *office.Node
		for _, other := range n.Parent.Children {
			if other == n {
				break
			}
			if other.Name == "r" {
				previous = other
			}
		}
		if linkOf(previous) != linkOf(n) {
			s.cross(aLink)
		}
	}
}

func (slides) finish(*entry) {}

func (slides) rewrite(out *entry, p *paragraph) error {
	if p.removed && out.remove(p.node, "r", "t", "br") {
		return nil
	}
	for i, stretches := range p.stretches() {
		if stretches == nil {
			continue
		}
		run := closest(p.pieces[i].node, func(n *office.Node) bool { return n.Parent == p.node })
		look := out.xml(run.Child("rPr"))
		var xml strings.Builder
		for _, part := range parted(outcome(stretches), "\n"+paragraphBreak) {
			switch part {
			case "\n":
				xml.WriteString(element(run, "br", "", look))
			case paragraphBreak:
				xml.WriteString(endTag(p.node) + out.startTag(p.node) + out.xml(p.node.Child("pPr")))
			default:
				xml.WriteString(element(run, "r", "", look+element(run, "t", "", escape(part))))
			}
		}
		out.replace(run.Whole, xml.String())
	}
	return nil
}
