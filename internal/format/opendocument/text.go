package opendocument

import (
	"cmp"
	"strconv"
	"strings"

	"tend/internal/format/doc"
	"tend/internal/format/office"
)

const maxSpaces = 200

type reader struct {
	*document
	omitted  doc.Omitted
	notes    doc.Markdown
	noted    int
	counters map[string]*doc.Counter // of lists, by style
	// frames wait for the end of their paragraph.
	frames []*office.Node
	// repeated is the size of what repeated rows and cells have come to.
	repeated int
}

func (r *reader) inside(n *office.Node) string {
	var out doc.Markdown
	r.blocks(&out, n)
	return out.String()
}

func (r *reader) blocks(out *doc.Markdown, parent *office.Node) {
	for _, n := range parent.Content() {
		r.block(out, n)
	}
}

func (r *reader) block(out *doc.Markdown, n *office.Node) {
	switch n.Name {
	case "h":
		out.Heading(n.Int("outline-level", 1), r.inline(n))
	case "p":
		if style := n.Attr("style-name"); style == "Title" || r.styles["style "+style].Attr("parent-style-name") == "Title" {
			out.Heading(1, r.inline(n))
		} else {
			out.Paragraph(r.inline(n))
		}
	case "list":
		r.list(out, n, "", 0)
	case "table":
		out.Table(r.table(n))
	case "frame":
		r.frame(out, n)
	case "notes":
		if notes := strings.TrimSpace(r.inside(n)); notes != "" {
			out.Paragraph("Notes: " + notes)
		}
	case "annotation":
		if r.unit != "sheet" { // a cell puts the mark after its value
			out.Paragraph(r.comment(n))
		}
	case "tracked-changes":
		r.omitted["tracked deletion"] += len(n.All("deletion"))
	default:
		r.blocks(out, n)
	}
	r.flush(out)
}

func (r *reader) flush(out *doc.Markdown) {
	frames := r.frames
	r.frames = nil
	for _, frame := range frames {
		r.block(out, frame)
	}
}

func (r *reader) frame(out *doc.Markdown, n *office.Node) {
	switch {
	case n.Attr("class") == "title":
		out.Heading(3, r.inside(n))
	case n.Attr("class") == "page-number":
	case n.Child("object") != nil || n.Child("object-ole") != nil:
		r.omitted["embedded object"]++
	case n.Child("image") != nil && n.Child("table") == nil:
		out.Paragraph(r.omitted.Image(cmp.Or(n.Child("desc"), n.Child("title")).Text()))
	default:
		r.blocks(out, n)
	}
}

func (r *reader) list(out *doc.Markdown, list *office.Node, style string, depth int) {
	style = cmp.Or(list.Attr("style-name"), style)
	counter, level := cmp.Or(r.counters[style], &doc.Counter{}), doc.Level(depth)
	if r.counters[style] = counter; !list.Is("continue-numbering") && list.Attr("continue-list") == "" {
		counter.Restart(level)
	}
	for _, item := range list.Children {
		labelled := item.Name != "list-item"
		for _, n := range item.Children {
			if n.Name == "list" {
				r.list(out, n, style, depth+1)
			}
			if n.Name != "p" && n.Name != "h" {
				continue
			}
			label := ""
			if !labelled {
				label, labelled = r.label(style, level, item), true
			}
			if n.Name == "h" {
				out.Heading(n.Int("outline-level", 1), strings.TrimPrefix(label, "-")+" "+r.inline(n))
			} else {
				out.Item(depth, label, r.inline(n))
			}
			r.flush(out)
		}
	}
}

// label counts an item, and returns what stands before it.
func (r *reader) label(style string, level int, item *office.Node) string {
	var looks [doc.MaxLevels]*office.Node
	for _, n := range r.styles["list-style "+style].All("list-level-style-number") {
		looks[doc.Level(n.Int("level", 1)-1)] = n
	}
	counter, look := r.counters[style], looks[level]
	if item.Attr("start-value") != "" {
		counter.Restart(level)
	}
	if counter.Next(level, item.Int("start-value", look.Int("start-value", 1))); look.Attr("num-format") == "" {
		return "-"
	}
	var numbers []string
	for i := max(0, level+1-look.Int("display-levels", 1)); i <= level; i++ {
		numbers = append(numbers, doc.Numeral(counter.Value(i, 1), looks[i].Attr("num-format")))
	}
	return look.Attr("num-prefix") + strings.Join(numbers, ".") + look.Attr("num-suffix")
}

func (r *reader) inline(parent *office.Node) string {
	var out strings.Builder
	for _, n := range parent.Children {
		switch n.Name {
		case "":
			out.WriteString(strings.ReplaceAll(n.Data, "\n", " "))
		case "s":
			out.WriteString(strings.Repeat(" ", min(max(n.Int("c", 1), 0), maxSpaces)))
		case "tab":
			out.WriteString("\t")
		case "line-break":
			out.WriteString("\n")
		case "a":
			out.WriteString(doc.Link(r.inline(n), n.Attr("href")))
		case "span":
			out.WriteString(r.span(n))
		case "note":
			out.WriteString(r.note("", r.inside(n.Child("note-body"))))
		case "annotation":
			out.WriteString(r.comment(n))
		case "frame", "custom-shape", "g":
			r.frames = append(r.frames, n)
		default:
			out.WriteString(r.inline(n))
		}
	}
	return doc.JoinStruck(out.String())
}

func (r *reader) span(n *office.Node) string {
	look := r.styles["style "+n.Attr("style-name")].Child("text-properties")
	switch {
	case look.Attr("display") == "none":
		r.omitted["hidden passage"]++
		return ""
	case cmp.Or(look.Attr("text-line-through-style"), "none") != "none":
		return doc.Struck(r.inline(n))
	case look.Attr("text-position") != "" && strings.Trim(look.Attr("text-position")[:1], "123456789") == "", strings.HasPrefix(look.Attr("text-position"), "super"):
		return doc.Raised(r.inline(n))
	default:
		return r.inline(n)
	}
}

func (r *reader) comment(n *office.Node) string {
	return r.note("comment", strings.TrimPrefix(n.Child("creator").Text()+": ", ": ")+r.inside(n))
}

// note keeps a note for the end, and returns its mark.
func (r *reader) note(kind, content string) string {
	r.noted++
	name := kind + strconv.Itoa(r.noted)
	r.notes.Note(name, content)
	return "[^" + name + "]"
}
