package prose

import (
	"slices"

	"tend/internal/format/office"
)

const (
	aField  = "a field"
	aLink   = "a link"
	aChange = "a tracked change"
)

// zone is a stretch of a paragraph in which no field, link or tracked change begins or ends.
type zone struct {
	number int
	// border names what lies between it and the zone before.
	border string
	// lock names what it lies in, if that keeps it from changing.
	lock string
	// inserted is set in an insertion that tend has tracked, which then simply changes.
	inserted bool
}

// surveyor goes through an entry in order, and gives each node its zone.
type surveyor struct {
	zone
	dialect dialect
	zones   map[*office.Node]zone
	// outer are the zones around the spans that are open.
	outer []zone
	// after is what ends with the element that is being surveyed.
	after string
}

func (s *surveyor) cross(border string) {
	s.number++
	s.border = border
}

// begin opens a span, which lasts until end.
func (s *surveyor) begin(border string, locked bool) {
	s.outer = append(s.outer, s.zone)
	s.cross(border)
	if locked {
		s.lock = border
	}
}

func (s *surveyor) end(border string) {
	s.cross(border)
	if last := len(s.outer) - 1; last >= 0 {
		s.lock = s.outer[last].lock
		s.inserted = s.outer[last].inserted
		s.outer = s.outer[:last]
	}
}

// enclose opens a span that is the element itself.
func (s *surveyor) enclose(border string, locked bool) {
	s.begin(border, locked)
	s.after = border
}

func (s *surveyor) walk(n *office.Node) {
	around := s.zone
	s.after = ""
	s.dialect.survey(s, n)
	after := s.after
	s.zones[n] = s.zone
	for _, child := range n.Children {
		s.walk(child)
	}
	if after != "" {
		s.end(after)
	}
	if isParagraph(n) { // a note or a text box does not divide the paragraph that it lies in
		s.number = around.number
		s.border = around.border
	}
}

func (d *Document) zoneOf(n *office.Node) zone {
	if _, known := d.zones[n]; !known {
		s := surveyor{dialect: d.dialect, zones: d.zones}
		s.walk(closest(n, func(n *office.Node) bool { return n.Parent == nil }))
	}
	return d.zones[n]
}

func cutThrough(what string) error {
	return refusal("the change would cut through %s, so nothing was changed. Change the words on each side of it apart, or use the document's own program.", what)
}

// check refuses a cut that does not lie in one zone that may change.
func (d *Document) check(p *paragraph, c cut) error {
	first, last := p.touched(c)
	start := d.zoneOf(p.pieces[first].node)
	for _, piece := range p.pieces[first : last+1] {
		if z := d.zoneOf(piece.node); z.number != start.number {
			return cutThrough(z.border)
		}
	}
	switch start.lock {
	case "":
		return nil
	case aChange:
		return refusal("the text lies in a tracked change, so nothing was changed. Accept or reject that first, in the document's own program.")
	default:
		return refusal("the text lies in %s, which its program would fill in again, so nothing was changed. Change it in that program.", start.lock)
	}
}

// withCopies adds the paragraphs that read leaves out as repeats, with the same
// cuts: those of a header that equals another, and of a text box's form for older programs.
func (d *Document) withCopies(edited []*paragraph) []*paragraph {
	all := slices.Clone(edited)
	add := func(p *paragraph, shown, repeat *office.Node) {
		index := slices.Index(filled(shown), p.node)
		others := filled(repeat)
		if index < 0 || index >= len(others) {
			return
		}
		twin := d.paragraphs[others[index]]
		if twin == nil {
			twin = &paragraph{node: others[index]}
			twin.gather(twin.node)
		}
		if string(twin.text) == string(p.text) && twin.cuts == nil {
			twin.cuts = p.cuts
			twin.removed = p.removed
			all = append(all, twin)
		}
	}
	for _, p := range edited {
		margin := closest(p.node, func(n *office.Node) bool { return n.Name == "hdr" || n.Name == "ftr" })
		for _, root := range d.trace.Roots {
			if margin != nil && root != margin && root.Name == margin.Name && wording(root) == wording(margin) {
				add(p, margin, root)
			}
		}
	}
	for _, p := range slices.Clone(all) {
		if choice := closest(p.node, func(n *office.Node) bool { return n.Name == "Choice" }); choice != nil {
			add(p, choice, choice.Parent.Child("Fallback"))
		}
	}
	return all
}

func wording(n *office.Node) string {
	var all []byte
	for _, t := range n.All("t") {
		all = append(all, t.Text()...)
	}
	return string(all)
}

// filled returns the paragraphs that have text, at any depth.
func filled(n *office.Node) []*office.Node {
	var all []*office.Node
	for _, p := range n.All("p") {
		if p.Find("t") != nil {
			all = append(all, p)
		}
		all = append(all, filled(p)...)
	}
	return all
}

// gather finds the pieces of an Office paragraph that no reader went through.
func (p *paragraph) gather(parent *office.Node) {
	for _, n := range parent.Children {
		switch n.Name {
		case "t":
			p.add(n, n.Text())
		case "tab", "ptab":
			p.add(n, "\t")
		case "br", "cr":
			p.add(n, "\n")
		case "noBreakHyphen":
			p.add(n, "-")
		case "p", "pPr", "del", "moveFrom", "rt", "oMath":
		default:
			p.gather(n)
		}
	}
}
