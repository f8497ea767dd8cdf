package opendocument

import (
	"strings"

	"tend/internal/format/doc"
	"tend/internal/format/office"
)

// listChanges notes the kind of each tracked change. The text has only marks that refer to them.
func (r *reader) listChanges(list *office.Node) {
	for _, region := range list.All("changed-region") {
		switch {
		case region.Child("deletion") != nil:
			r.changes[region.Attr("id")] = "deletion"
			r.omitted["tracked deletion"]++
		case region.Child("insertion") != nil:
			r.changes[region.Attr("id")] = "insertion"
		}
	}
}

// passMark takes the start or the end of a change, which may lie in different paragraphs.
func (r *reader) passMark(mark *office.Node) {
	switch kind := r.changes[mark.Attr("change-id")]; {
	case kind == "":
	case mark.Name == "change-start":
		r.change = kind
	default:
		r.change = ""
	}
}

// words returns text, unless it is deleted or hidden, and notes it if it is inserted.
func (r *reader) words(n *office.Node, s string) string {
	if r.change == "deletion" {
		return ""
	}
	if r.hidden {
		if strings.TrimSpace(s) != "" {
			r.omitted["hidden passage"]++
		}
		return ""
	}
	r.tracked.Add(r.change, s)
	return r.files.Mark(n, s)
}

// paragraph returns the text of a paragraph or a heading, with its changes named.
func (r *reader) paragraph(p *office.Node) string {
	outerTracked, outerHidden := r.tracked, r.hidden // a note lies inside its paragraph
	r.tracked = doc.Tracked{}
	r.hidden = r.property(p, "text-properties", "display") == "none" || p.Child("hidden-paragraph").Is("is-hidden")
	content := r.inline(p)
	content = r.tracked.Marked(content)
	r.tracked, r.hidden = outerTracked, outerHidden
	return content
}
