package prose

import (
	"fmt"
	"slices"
	"strings"

	"tend/internal/base/text"
	"tend/internal/format/office"
)

// word is the dialect of docx.
type word struct {
	tracking bool
	// lastID is the highest id of an annotation.
	lastID int
}

func newWord(trace *office.Trace, root *office.Node) (dialect, error) {
	links, err := trace.Files.Relations(root.Entry)
	if err != nil {
		return nil, err
	}
	settings, err := trace.Files.Optional(links.Target("settings"))
	if err != nil {
		return nil, err
	}
	isOn := func(value string) bool { return !slices.Contains([]string{"0", "false", "off"}, value) }
	track, protection := settings.Child("trackRevisions"), settings.Child("documentProtection")
	w := &word{tracking: track != nil && isOn(track.Attr("val"))}
	if enforced := protection.Attr("enforcement"); enforced != "" && isOn(enforced) {
		switch protection.Attr("edit") {
		case "trackedChanges":
			w.tracking = true
		case "readOnly", "comments":
			return nil, refusal("the document is protected against editing. Stop the protection in Word first.")
		}
	}
	if w.tracking {
		for _, root := range trace.Roots {
			w.noteIDs(root)
		}
	}
	return w, nil
}

func (w *word) noteIDs(n *office.Node) {
	if n.Attr("author") != "" || n.Name == "bookmarkStart" {
		w.lastID = max(w.lastID, n.Int("id", 0))
	}
	for _, child := range n.Children {
		w.noteIDs(child)
	}
}

// isComputed reports whether a field's result would lose an edit. One that
// repeats other text of the document changes along with that.
func isComputed(code string) bool {
	name := strings.ToUpper(append(strings.Fields(code), "")[0])
	return !slices.Contains([]string{"HYPERLINK", "FORMTEXT", "TOC", "INDEX", "REF", "STYLEREF"}, name)
}

func (*word) survey(s *surveyor, n *office.Node) {
	switch n.Name {
	case "hyperlink":
		s.enclose(aLink, false)
	case "fldSimple":
		s.enclose(aField, isComputed(n.Attr("instr")))
	case "sdt":
		s.enclose(aField, n.Child("sdtPr", "dataBinding") != nil || n.Child("sdtPr", "showingPlcHdr") != nil)
	case "ins", "del", "moveTo", "moveFrom":
		own := n.Name == "ins" && n.Attr("author") == author
		s.enclose(aChange, !own)
		s.inserted = own
	case "fldChar":
		switch n.Attr("fldCharType") {
		case "begin":
			s.begin(aField, isComputed(fieldCode(n.Parent)))
		case "end":
			s.end(aField)
		}
	}
}

// fieldCode returns the start of the code of the field that begins in a run.
func fieldCode(run *office.Node) string {
	code := ""
	for _, n := range run.Parent.Children[slices.Index(run.Parent.Children, run):] {
		if n != run && n.Child("fldChar") != nil {
			break
		}
		code += n.Child("instrText").Text()
	}
	return code
}

func (*word) finish(*entry) {}

// stamp returns the attributes of a new tracked change.
func (w *word) stamp(like *office.Node) string {
	w.lastID++
	return fmt.Sprintf(` %s="%d" %s="%s" %s="%sZ"`, named(like, "id"), w.lastID, named(like, "author"), author, named(like, "date"), now())
}

// wordParagraph is a paragraph that is being rewritten.
type wordParagraph struct {
	*word
	out  *entry
	node *office.Node
	// breaks counts the new paragraphs that are still to start.
	breaks int
}

func (w *word) rewrite(out *entry, p *paragraph) error {
	if p.removed && !w.tracking && out.remove(p.node, "r", "t", "tab", "br", "proofErr", "noBreakHyphen", "softHyphen", "lastRenderedPageBreak") {
		return nil
	}
	wp := &wordParagraph{word: w, out: out, node: p.node}
	for _, c := range p.cuts {
		wp.breaks += strings.Count(c.Text, paragraphBreak)
	}
	if wp.breaks > 0 {
		wp.setProperties(wp.properties("ins"))
	} else if p.removed && w.tracking && p.node.Child("pPr", "sectPr") == nil {
		wp.setProperties(wp.properties("del"))
	}
	changes := map[*office.Node][]stretch{}
	var runs []*office.Node
	for i, stretches := range p.stretches() {
		n := p.pieces[i].node
		switch {
		case stretches == nil:
		case n == p.node:
			wp.fill(outcome(stretches))
		case n.Parent.Name != "r":
			return refusal("the text lies outside a run. Save the document again from its program.")
		default:
			changes[n] = stretches
			runs = append(runs, n.Parent)
		}
	}
	for _, run := range slices.Compact(runs) {
		if err := wp.rewriteRun(run, changes); err != nil {
			return err
		}
	}
	return nil
}

// properties returns the paragraph's own without the end of a section, with its mark tracked as ins or del.
func (p *wordParagraph) properties(change string) string {
	own := p.node.Child("pPr")
	var content, look string
	for _, n := range own.Content() {
		if !slices.Contains([]string{"rPr", "sectPr", "pPrChange"}, n.Name) {
			content += p.out.xml(n)
		}
	}
	if earlier := own.Child("rPr", "ins"); earlier != nil && change == "del" {
		look = p.out.xml(earlier)
	}
	if p.tracking {
		look += element(p.node, change, p.stamp(p.node), "")
	}
	if look += p.look(own.Child("rPr")); look != "" {
		content += element(p.node, "rPr", "", look)
	}
	return element(p.node, "pPr", "", content)
}

// look returns the content of a run's properties without tracked changes, whose ids must not repeat.
func (p *wordParagraph) look(properties *office.Node) string {
	look := ""
	for _, n := range properties.Content() {
		if n.Attr("author") == "" {
			look += p.out.xml(n)
		}
	}
	return look
}

func (p *wordParagraph) setProperties(xml string) {
	if own := p.node.Child("pPr"); own != nil {
		p.out.replace(own.Whole, xml)
	} else {
		p.out.insert(p.node, p.node.Inner.Start, xml)
	}
}

// fill gives an empty paragraph text, in the formatting of its mark.
func (p *wordParagraph) fill(s string) {
	content := p.content(s, "t")
	if look := p.look(p.node.Child("pPr", "rPr")); look != "" {
		content = element(p.node, "rPr", "", look) + content
	}
	run := element(p.node, "r", "", content)
	if p.tracking {
		run = element(p.node, "ins", p.stamp(p.node), run)
	}
	p.out.insert(p.node, p.node.Inner.End, run)
}

// content writes text as the children of a run.
func (p *wordParagraph) content(s, name string) string {
	var out strings.Builder
	for _, part := range parted(s, "\t\n") {
		switch part {
		case "\t":
			out.WriteString(element(p.node, "tab", "", ""))
		case "\n":
			out.WriteString(element(p.node, "br", "", ""))
		default:
			out.WriteString(element(p.node, name, ` xml:space="preserve"`, escape(part)))
		}
	}
	return out.String()
}

// runPart is XML for a run, a child that stays as it is, or else the start of a paragraph.
type runPart struct {
	fate  fate
	xml   string
	child *office.Node
}

// parts returns what one changed child of a run comes to.
func (p *wordParagraph) parts(n *office.Node, stretches []stretch, tracked bool) []runPart {
	if !tracked && n.Name == "t" {
		stretches = []stretch{{kept, outcome(stretches)}}
	}
	var parts []runPart
	for _, s := range stretches {
		f := s.fate
		if !tracked {
			f = kept
		}
		switch {
		case s.fate == deleted && !tracked:
		case s.fate != inserted && n.Name != "t": // such as a page break
			parts = append(parts, runPart{fate: f, xml: p.out.xml(n)})
		case s.fate == deleted:
			parts = append(parts, runPart{fate: f, xml: p.content(s.text, "delText")})
		default:
			for _, words := range parted(s.text, paragraphBreak) {
				parts = append(parts, runPart{fate: f, xml: p.content(strings.TrimPrefix(words, paragraphBreak), "t")})
			}
		}
	}
	return parts
}

// rewriteRun writes a run again, as several where tracking or new paragraphs divide it.
func (p *wordParagraph) rewriteRun(run *office.Node, changes map[*office.Node][]stretch) error {
	tracked := p.tracking && closest(run, func(n *office.Node) bool { return n.Name == "ins" || n == p.node }) == p.node
	var parts []runPart
	for _, n := range run.Children {
		if stretches := changes[n]; stretches != nil {
			parts = append(parts, p.parts(n, stretches, tracked)...)
		} else if n.Name != "rPr" && n.Name != "" {
			parts = append(parts, runPart{child: n})
		}
	}
	start := p.out.startTag(run) + p.out.xml(run.Child("rPr"))
	var out strings.Builder
	done := run.Whole.Start
	for i, part := range parts {
		if part.startsParagraph() {
			if run.Parent != p.node {
				return noBreakHere()
			}
			out.WriteString(p.nextParagraph())
			continue
		}
		change := map[fate]string{deleted: "del", inserted: "ins"}[part.fate]
		if i == 0 || !part.joins(parts[i-1]) {
			if change != "" {
				out.WriteString("<" + named(run, change) + p.stamp(run) + ">")
			}
			out.WriteString(start)
			if properties := run.Child("rPr"); properties.Child("rPrChange") != nil {
				start = p.out.startTag(run) + element(run, "rPr", "", p.look(properties))
			}
		}
		if part.child != nil { // it is passed over, as a text box in it may change too
			p.out.replace(text.Span{Start: done, End: part.child.Whole.Start}, out.String())
			out.Reset()
			done = part.child.Whole.End
		}
		out.WriteString(part.xml)
		if i == len(parts)-1 || !part.joins(parts[i+1]) {
			out.WriteString(endTag(run))
			if change != "" {
				out.WriteString("</" + named(run, change) + ">")
			}
		}
	}
	p.out.replace(text.Span{Start: done, End: run.Whole.End}, out.String())
	return nil
}

func (r runPart) startsParagraph() bool { return r.xml == "" && r.child == nil }

func (r runPart) joins(other runPart) bool { return r.fate == other.fate && !other.startsParagraph() }

// nextParagraph ends one paragraph and starts another. The last keeps the mark that was there.
func (p *wordParagraph) nextParagraph() string {
	p.breaks--
	properties := p.out.xml(p.node.Child("pPr"))
	if p.breaks > 0 {
		properties = p.properties("ins")
	}
	return endTag(p.node) + "<" + named(p.node, "p") + ">" + properties
}
