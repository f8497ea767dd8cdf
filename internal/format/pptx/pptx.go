// Package pptx reads a PowerPoint presentation as Markdown, slide by slide:
// titles, lists, tables, the speaker's notes and comments.
package pptx

import (
	"cmp"
	"slices"
	"strings"

	"tend/internal/format/doc"
	"tend/internal/format/office"
)

type presentation struct {
	files  *office.Package
	slides []string // in the order of the show, which is not that of their names
}

// Open takes the package and the name of its main entry.
func Open(files *office.Package, main string) (doc.Document, error) {
	links, err := files.Relations(main)
	if err != nil {
		return nil, err
	}
	root, err := files.Tree(main)
	p := presentation{files: files}
	for _, slide := range root.Child("sldIdLst").All("sldId") {
		p.slides = append(p.slides, links.ByID(slide.Relation()).Target)
	}
	return p, err
}

func (p presentation) Parts() (string, []string) { return "slide", make([]string, len(p.slides)) }

func (presentation) Close() {}

func (p presentation) Read(index int) (doc.Part, error) {
	root, err := p.files.Tree(p.slides[index])
	if err != nil {
		return doc.Part{}, err
	}
	s := slide{files: p.files, omitted: doc.Omitted{}}
	s.links, err = p.files.Relations(p.slides[index])
	if err != nil {
		return doc.Part{}, err
	}
	notes, err := p.files.Optional(s.links.Target("notesSlide"))
	if err != nil {
		return doc.Part{}, err
	}
	comments, err := p.files.Optional(s.links.Target("comments"))
	if err != nil {
		return doc.Part{}, err
	}
	var out doc.Markdown
	if root.Attr("show") != "" && !root.Is("show") {
		out.Paragraph(doc.HiddenSlide)
	}
	for _, shape := range root.All("sp") {
		if isTitle(shape) && !isHidden(shape) {
			out.Heading(3, s.plain(shape))
		}
	}
	s.shapes(&out, root.Find("spTree"))
	s.links = office.Relations{}
	for _, shape := range notes.All("sp") {
		if content := s.plain(shape); content != "" && (role(shape) == "body" || role(shape) == "") {
			out.Paragraph("Notes: " + content)
		}
	}
	for _, comment := range comments.All("cm") {
		out.Paragraph("Comment: " + cmp.Or(comment.Child("text").Text(), s.plain(comment)))
	}
	return out.Part(s.omitted)
}

type slide struct {
	files   *office.Package
	links   office.Relations
	omitted doc.Omitted
}

// role returns the kind of placeholder that a shape fills, or "".
func role(shape *office.Node) string {
	if placeholder := shape.Child("nvSpPr", "nvPr", "ph"); placeholder != nil {
		return cmp.Or(placeholder.Attr("type"), "body")
	}
	return ""
}

func isTitle(shape *office.Node) bool { return role(shape) == "title" || role(shape) == "ctrTitle" }

// isHidden looks at the properties that open a shape of any kind.
func isHidden(shape *office.Node) bool {
	return slices.ContainsFunc(shape.Content(), func(n *office.Node) bool { return n.Child("cNvPr").Is("hidden") })
}

func (s slide) shapes(out *doc.Markdown, group *office.Node) {
	for _, n := range group.Content() {
		if !isHidden(n) {
			s.shape(out, n)
			continue
		}
		var hidden doc.Markdown
		s.shape(&hidden, n)
		out.HiddenShape(hidden.String())
	}
}

func (s slide) shape(out *doc.Markdown, n *office.Node) {
	switch {
	case n.Name == "sp":
		if (!isTitle(n) || isHidden(n)) && role(n) != "sldNum" {
			s.body(out, n)
		}
	case n.Name == "pic" && cmp.Or(n.Find("videoFile"), n.Find("audioFile")) != nil:
		s.omitted["recording"]++
	case n.Name == "pic":
		out.Paragraph(s.omitted.Image(n.Find("cNvPr").Attr("descr")))
	case n.Name == "graphicFrame" && n.Find("tbl") == nil:
		s.omitted[cmp.Or(n.Graphic(), "embedded object")]++
	case n.Name == "graphicFrame":
		var table doc.Table
		for _, row := range n.All("tr") {
			var cells []string
			for _, cell := range row.All("tc") {
				cells = append(cells, s.plain(cell))
			}
			table.Add(cells)
		}
		out.Table(&table)
	case n.Name != "Fallback":
		s.shapes(out, n)
	}
}

func (s slide) body(out *doc.Markdown, shape *office.Node) {
	var counter doc.Counter
	for _, p := range shape.All("p") {
		look, content := p.Child("pPr"), s.inline(p)
		level := doc.Level(look.Int("lvl", 0))
		switch numbered := look.Child("buAutoNum"); {
		case strings.TrimSpace(content) == "":
		case numbered != nil:
			counter.Next(level, numbered.Int("startAt", 1))
			out.Item(level, label(counter.Value(level, 1), numbered.Attr("type")), content)
		case look.Child("buChar") != nil || role(shape) == "body" && look.Child("buNone") == nil:
			counter.Restart(level)
			out.Item(level, "-", content)
		default:
			counter.Restart(level)
			out.Paragraph(content)
		}
	}
}

// label writes a number by a scheme such as "alphaLcParenR".
func label(n int, scheme string) string {
	style := map[string]string{"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}[scheme[:min(len(scheme), len("alphaLc"))]]
	switch numeral := doc.Numeral(n, style); {
	case strings.HasSuffix(scheme, "ParenBoth"):
		return "(" + numeral + ")"
	case strings.HasSuffix(scheme, "ParenR"):
		return numeral + ")"
	default:
		return numeral + "."
	}
}

// plain returns the paragraphs inside, one a line.
func (s slide) plain(n *office.Node) string {
	var lines []string
	for _, p := range n.All("p") {
		lines = append(lines, s.inline(p))
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

func (s slide) inline(p *office.Node) string {
	var out strings.Builder
	for _, n := range p.Children {
		if out.Len() > doc.MaxText {
			break
		}
		look, content := n.Child("rPr"), s.files.Mark(n.Child("t"), n.Child("t").Text())
		switch link := s.links.ByID(look.Child("hlinkClick").Relation()); {
		case n.Name == "br":
			content = s.files.Mark(n, "\n")
		case n.Find("oMath") != nil:
			s.omitted["equation"]++
		case link.Kind == "hyperlink":
			content = doc.Link(content, link.Target)
		case look.Attr("strike") != "" && look.Attr("strike") != "noStrike":
			content = doc.Struck(content)
		case look.Int("baseline", 0) > 0:
			content = doc.Raised(content)
		}
		out.WriteString(content)
	}
	return doc.JoinStruck(out.String())
}
