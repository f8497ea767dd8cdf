package prose

import (
	"slices"
	"strings"
	"time"

	"tend/internal/base/text"
	"tend/internal/format/office"
)

// entry is a file of XML in the document, with the splices that are to be made in it.
type entry struct {
	text.Doc
	name    string
	splices []text.Splice
	removed map[*office.Node]bool
}

func (e *entry) at(span text.Span) string { return string(e.Body[span.Start:span.End]) }

// xml returns a node as it is written, or "" for nil.
func (e *entry) xml(n *office.Node) string {
	if n == nil {
		return ""
	}
	return e.at(n.Whole)
}

// startTag is one that needs an end tag, even for an empty element.
func (e *entry) startTag(n *office.Node) string {
	tag := e.at(text.Span{Start: n.Whole.Start, End: n.Inner.Start})
	return strings.TrimSuffix(strings.TrimSuffix(tag, ">"), "/") + ">"
}

// named returns a name with the prefix of a node.
func named(like *office.Node, name string) string {
	if like.Prefix == "" {
		return name
	}
	return like.Prefix + ":" + name
}

func endTag(n *office.Node) string { return "</" + named(n, n.Name) + ">" }

func element(like *office.Node, name, attributes, content string) string {
	if content == "" {
		return "<" + named(like, name) + attributes + "/>"
	}
	return "<" + named(like, name) + attributes + ">" + content + "</" + named(like, name) + ">"
}

var escape = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\r", "&#13;").Replace

func now() string { return time.Now().Format("2006-01-02T15:04:05") }

func (e *entry) replace(span text.Span, xml string) {
	e.splices = append(e.splices, text.Splice{Span: span, Text: xml})
}

// insert adds XML at an offset inside an element, which may be written as one empty tag.
func (e *entry) insert(n *office.Node, at int, xml string) {
	if n.Inner.End == n.Whole.End {
		e.replace(n.Whole, e.startTag(n)+xml+endTag(n))
	} else {
		e.replace(text.Span{Start: at, End: at}, xml)
	}
}

// remove deletes a block, unless it holds more than the named elements or no block of its kind would adjoin the gap.
func (e *entry) remove(n *office.Node, plain ...string) bool {
	if !holdsOnly(n, plain) {
		return false
	}
	staying := slices.DeleteFunc(slices.Clone(n.Parent.Children), func(n *office.Node) bool { return n.Name == "" || e.removed[n] })
	i := slices.Index(staying, n)
	isKin := func(other *office.Node) bool {
		return other != n && (other.Name == n.Name || isParagraph(other) || other.Name == "list")
	}
	if !slices.ContainsFunc(staying[max(0, i-1):min(len(staying), i+2)], isKin) {
		return false
	}
	e.removed[n] = true
	e.replace(n.Whole, "")
	return true
}

func holdsOnly(n *office.Node, names []string) bool {
	return !slices.ContainsFunc(n.Children, func(child *office.Node) bool {
		if strings.HasSuffix(child.Name, "Pr") {
			return child.Child("sectPr") != nil
		}
		return child.Name != "" && (!slices.Contains(names, child.Name) || !holdsOnly(child, names))
	})
}

func (e *entry) content() ([]byte, error) {
	slices.SortStableFunc(e.splices, func(a, b text.Splice) int {
		if a.Start == b.Start {
			return a.End - b.End
		}
		return a.Start - b.Start
	})
	out, done := make([]byte, 0, len(e.Body)), 0
	for _, splice := range e.splices {
		if splice.Start < done {
			return nil, refusal("the changes lie inside one another. Make them one at a time.")
		}
		out = append(append(out, e.Body[done:splice.Start]...), splice.Text...)
		done = splice.End
	}
	return e.Form.Encode(append(out, e.Body[done:]...))
}

type fate int

const (
	kept fate = iota
	deleted
	inserted
)

// stretch is a part of what a piece's text comes to.
type stretch struct {
	fate fate
	text string
}

// stretches returns what becomes of each piece, and nil for one that no cut touches.
func (p *paragraph) stretches() [][]stretch {
	all := make([][]stretch, len(p.pieces))
	done := make([]int, len(p.pieces))
	add := func(i int, f fate, end int) {
		start := max(done[i], p.pieces[i].Start)
		if end = min(end, p.pieces[i].End); start < end {
			all[i] = append(all[i], stretch{f, string(p.text[start:end])})
			done[i] = end
		}
	}
	for _, c := range p.cuts {
		first, last := p.touched(c)
		for i := first; i <= last; i++ {
			add(i, kept, c.Start)
			add(i, deleted, c.End)
			if i == first && c.Text != "" {
				all[i] = append(all[i], stretch{inserted, c.Text})
			}
		}
	}
	for i := range all {
		if all[i] != nil {
			add(i, kept, len(p.text))
		}
	}
	return all
}

// outcome returns the text that stretches leave.
func outcome(stretches []stretch) string {
	var out strings.Builder
	for _, s := range stretches {
		if s.fate != deleted {
			out.WriteString(s.text)
		}
	}
	return out.String()
}

// parted splits text before and after each of some ASCII signs.
func parted(s, signs string) []string {
	var parts []string
	for s != "" {
		end := strings.IndexAny(s, signs)
		if end < 0 {
			end = len(s)
		}
		end = max(end, 1)
		parts = append(parts, s[:end])
		s = s[end:]
	}
	return parts
}

func noBreakHere() error {
	return refusal("a new paragraph cannot start inside a link, a tracked change or the like. Start it at plain text.")
}
