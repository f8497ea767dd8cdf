// Package epub reads a book as Markdown, chapter by chapter in reading order.
package epub

import (
	"bytes"
	"regexp"
	"strings"
	"sync"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/format/doc"
	"tend/internal/format/html"
	"tend/internal/format/office"
)

// Marker is the entry that makes a zip a book.
const Marker = "META-INF/container.xml"

const (
	// maxTags is more than a long novel has that is kept in one file.
	maxTags = 250_000
	// nodesPerTag is how much more work a tag of HTML is than a node of XML.
	nodesPerTag = 25
)

type book struct {
	files    *office.Package
	title    string
	chapters []string
}

// Open reads the book's list of chapters.
func Open(files *office.Package) (doc.Document, error) {
	container, err := files.Tree(Marker)
	if err != nil {
		return nil, err
	}
	index := container.Find("rootfile").Attr("full-path")
	root, err := files.Tree(index)
	if err != nil {
		return nil, err
	}
	encryption, err := files.Optional("META-INF/encryption.xml")
	if err != nil {
		return nil, err
	}
	locked, entries := map[string]bool{}, map[string]string{}
	for _, n := range encryption.All("CipherReference") { // often only the fonts
		locked[office.Resolve("", n.Attr("URI"))] = true
	}
	for _, item := range root.All("item") {
		entries[item.Attr("id")] = office.Resolve(index, item.Attr("href"))
	}
	b := book{files: files, title: text.OneLine(root.Find("title").Text())}
	if author := text.OneLine(root.Find("creator").Text()); author != "" {
		b.title += ", by " + author
	}
	for _, item := range root.All("itemref") {
		if locked[entries[item.Attr("idref")]] {
			return nil, doc.Encrypted()
		}
		if entry := entries[item.Attr("idref")]; entry != "" {
			b.chapters = append(b.chapters, entry)
		}
	}
	return b, nil
}

func (b book) Parts() (string, []string) { return "chapter", make([]string, len(b.chapters)) }

func (book) Close() {}

// emptyElement matches what XHTML may close in one tag. As HTML, <title/> would swallow the chapter.
var emptyElement = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`<(title|script|style|textarea|iframe|a|span|div|p|i|b|em|strong)(\s[^<>]*)?/>`)
})

func (b book) Read(index int) (doc.Part, error) {
	stored, err := b.files.Bytes(b.chapters[index])
	if err != nil {
		return doc.Part{}, err
	}
	tags := bytes.Count(stored, []byte("<"))
	if tags > maxTags {
		return doc.Part{}, fault.New(fault.TooLarge, "a chapter of the book is over the limit of %d tags. Select other chapters.", maxTags)
	}
	if err := b.files.Spend(tags*nodesPerTag + len(stored)/2); err != nil {
		return doc.Part{}, err
	}
	source := emptyElement().ReplaceAllString(html.Decode(stored, ""), "<$1$2></$1>")
	page, err := html.Convert(source, html.Options{})
	if err != nil {
		return doc.Part{}, err
	}
	var out doc.Markdown
	if index == 0 && b.title != "" {
		out.Paragraph("Book: " + b.title)
	}
	out.Paragraph(page.Markdown)
	return out.Part(doc.Omitted{"image": strings.Count(source, "<img") + strings.Count(source, "<svg")})
}
