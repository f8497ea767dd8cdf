package docx

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"tend/internal/format/doc"
	"tend/internal/format/office"
)

// inline returns the text of an element's children.
func (r *reader) inline(n *office.Node) string {
	var out strings.Builder
	for _, child := range n.Content() {
		if out.Len() > doc.MaxText {
			break
		}
		out.WriteString(r.piece(child))
	}
	return out.String()
}

func (r *reader) piece(n *office.Node) string {
	switch n.Name {
	case "t":
		return r.files.Mark(n, n.Text())
	case "r":
		return r.run(n)
	case "tab", "ptab":
		return r.files.Mark(n, "\t")
	case "br", "cr":
		return r.files.Mark(n, "\n")
	case "noBreakHyphen":
		return r.files.Mark(n, "-")
	case "sym":
		r.omitted["symbol"]++
	case "checkBox":
		if on(cmp.Or(n.Child("checked"), n.Child("default"))) {
			return "☒"
		}
		return "☐"
	case "hyperlink":
		return doc.Link(r.inline(n), r.links.ByID(n.Relation()).Target)
	case "footnoteReference", "endnoteReference", "commentReference":
		return "[^" + r.mark(strings.TrimSuffix(n.Name, "Reference"), n.Attr("id")) + "]"
	case "del":
		r.omitted["tracked deletion"]++
	case "ins":
		return r.changed("insertion", n)
	case "moveTo":
		return r.changed("move", n)
	case "instrText":
		r.field = append(r.field, n.Text()...)
	case "fldChar":
		return r.endField() + r.inline(n)
	case "drawing", "pict", "object":
		return r.drawing(n)
	case "oMath":
		return formula(n)
	case "pPr", "rPr", "sdtPr", "moveFrom", "Fallback", "rt":
	default:
		return r.inline(n)
	}
	return ""
}

func (r *reader) changed(kind string, n *office.Node) string {
	outer := r.change
	r.change = kind
	content := r.inline(n)
	r.change = outer
	return content
}

// rubyField matches the field that older programs write for a phonetic guide. Its group is the text below the guide.
var rubyField = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*EQ\b.*\\o(?:\\a\w)?\(\\s\\up\s*\d+\(.*\)[,;](.*)\)\s*$`)
})

// endField returns the text that only a field's code holds.
func (r *reader) endField() string {
	code := r.field
	r.field = nil
	if found := rubyField().FindSubmatch(code); found != nil {
		return string(found[1])
	}
	return ""
}

// isHidden takes the properties of a run.
func (r *reader) isHidden(look *office.Node) bool {
	if vanish := look.Child("vanish"); vanish != nil {
		return on(vanish)
	}
	return r.hiddenStyle != r.styles.hides(look.Child("rStyle")) // one style undoes the other
}

func (r *reader) run(n *office.Node) string {
	look, content := n.Child("rPr"), r.inline(n)
	if content == "" {
		return ""
	}
	if r.isHidden(look) {
		r.omitted["hidden passage"]++
		return ""
	}
	if n.Child("ruby") == nil { // which has runs of its own
		r.tracked.Add(r.change, content)
	}
	switch {
	case on(look.Child("strike")) || on(look.Child("dstrike")):
		return doc.Struck(content)
	case look.Child("vertAlign").Attr("val") == "superscript":
		return doc.Raised(content)
	default:
		return content
	}
}

// on reports whether a switch is there and not turned off.
func on(n *office.Node) bool {
	return n != nil && (n.Attr("val") == "" || n.Attr("val") == "on" || n.Is("val"))
}

// mark names a note by the order in which the text refers to those of its kind.
func (r *reader) mark(kind, id string) string {
	if r.marks[kind+id] == "" {
		r.counts[kind]++
		r.marks[kind+id] = strings.TrimPrefix(kind, "footnote") + strconv.Itoa(r.counts[kind])
	}
	return r.marks[kind+id]
}

func (r *reader) drawing(n *office.Node) string {
	boxes := n.All("txbxContent")
	r.boxes = append(r.boxes, boxes...)
	switch {
	case len(boxes) > 0:
	case n.Name == "object":
		r.omitted["embedded object"]++
	case n.Graphic() != "":
		r.omitted[n.Graphic()]++
	case n.Find("blip") != nil || n.Find("imagedata") != nil:
		return r.omitted.Image(n.Find("docPr").Attr("descr"))
	default:
		r.omitted["shape"]++
	}
	return ""
}

// formula writes an equation on one line.
func formula(n *office.Node) string {
	var out strings.Builder
	for _, child := range n.Content() {
		switch content := formula(child); {
		case child.Name == "del" || child.Name == "moveFrom":
		case child.Name == "t":
			out.WriteString(child.Text())
		case child.Name == "naryPr":
			out.WriteString(cmp.Or(child.Child("chr").Attr("val"), "∫"))
		case child.Name == "d":
			out.WriteString(cmp.Or(child.Child("dPr", "begChr").Attr("val"), "(") + content + cmp.Or(child.Child("dPr", "endChr").Attr("val"), ")"))
		case content == "":
		case child.Name == "num":
			out.WriteString(grouped(content) + "/")
		case child.Name == "den":
			out.WriteString(grouped(content))
		case child.Name == "sup":
			out.WriteString("^" + grouped(content))
		case child.Name == "sub":
			out.WriteString("_" + grouped(content))
		case child.Name == "deg":
			out.WriteString(doc.Raised(content))
		case child.Name == "e" && n.Name == "rad":
			out.WriteString("√" + grouped(content))
		default:
			out.WriteString(content)
		}
	}
	return out.String()
}

func grouped(s string) string {
	if len([]rune(s)) == 1 {
		return s
	}
	return "(" + s + ")"
}
