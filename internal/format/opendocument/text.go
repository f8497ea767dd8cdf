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
	remarks  []string
	// changes are the kinds of tracked changes by id, change is that of the one
	// that is being read, and tracked has those of the paragraph.
	changes map[string]string
	change  string
	tracked doc.Tracked
	// hidden says that the text that is being read is not shown.
	hidden bool
}

// stream reads the blocks of the element that was just entered, with only one in memory.
func (r *reader) stream(out *doc.Markdown, stream *office.Stream) error {
	return stream.Inside(func(n *office.Node) error {
		switch {
		case out.Full():
			return doc.TooMuchText()
		case n.Name == "table":
			err := stream.Table(out, "table-row", r.row)
			r.flush(out)
			return err
		case n.Name == "section" && !isHiddenSection(n): // it may hold the whole text
			return nil
		}
		err := stream.Fill(n)
		if err == nil {
			r.block(out, n)
		}
		return err
	})
}

func isHiddenSection(n *office.Node) bool {
	return n.Name == "section" && (n.Attr("display") == "none" || n.Is("is-hidden"))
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
	switch shown := n.Attr("display"); {
	case isHiddenSection(n):
		r.omitted["hidden passage"]++
	case r.unit == "slide" && (shown == "none" || shown == "printer"):
		var hidden doc.Markdown
		r.content(&hidden, n)
		out.HiddenShape(hidden.String())
	default:
		r.content(out, n)
	}
}

func (r *reader) content(out *doc.Markdown, n *office.Node) {
	switch n.Name {
	case "h":
		out.Heading(n.Int("outline-level", 1), r.paragraph(n))
	case "p":
		if style := n.Attr("style-name"); style == "Title" || r.styles["style "+style].Attr("parent-style-name") == "Title" {
			out.Heading(1, r.paragraph(n))
		} else {
			out.Paragraph(r.paragraph(n))
		}
	case "list":
		r.list(out, n, "", 0)
	case "table":
		var table doc.Table
		for _, row := range n.All("table-row") {
			r.row(&table, row)
		}
		out.Table(&table)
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
		r.listChanges(n)
	case "change-start", "change-end":
		r.passMark(n)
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
	r.counters[style] = counter
	if !list.Is("continue-numbering") && list.Attr("continue-list") == "" {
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
				out.Heading(n.Int("outline-level", 1), strings.TrimPrefix(label, "-")+" "+r.paragraph(n))
			} else {
				out.Item(depth, label, r.paragraph(n))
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
	counter.Next(level, item.Int("start-value", look.Int("start-value", 1)))
	if look.Attr("num-format") == "" {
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
		if out.Len() > doc.MaxText {
			break
		}
		switch n.Name {
		case "":
			out.WriteString(r.words(n, strings.ReplaceAll(n.Data, "\n", " ")))
		case "change-start", "change-end":
			r.passMark(n)
		case "ruby-text": // a phonetic guide
		case "hidden-text":
			if n.Is("is-hidden") {
				r.omitted["hidden passage"]++
			} else {
				out.WriteString(r.inline(n))
			}
		case "s":
			out.WriteString(r.words(n, strings.Repeat(" ", min(max(n.Int("c", 1), 0), maxSpaces))))
		case "tab":
			out.WriteString(r.words(n, "\t"))
		case "line-break":
			out.WriteString(r.words(n, "\n"))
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
	if shown := r.property(n, "text-properties", "display"); shown != "" {
		defer func(outer bool) { r.hidden = outer }(r.hidden)
		r.hidden = shown == "none"
	}
	switch {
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
