// Package html turns HTML into Markdown, whole or reduced to its main text.
package html

import (
	"bytes"
	"cmp"
	"net/url"
	"strings"
	"unicode/utf8"

	readability "codeberg.org/readeck/go-readability/v2"
	"github.com/JohannesKaufmann/dom"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/marker"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"

	"tend/internal/base/fault"
	"tend/internal/base/text"
)

// Options say how a page is converted.
type Options struct {
	// Address, if set, makes relative links absolute.
	Address *url.URL
	// Readable keeps only the main text of a page that has one, under its title.
	Readable bool
}

// Page is a converted page.
type Page struct {
	Title, Markdown string
	// Reduced is set if navigation and the like were left out.
	Reduced bool
}

// Decode returns HTML as UTF-8. Its mark decides, then contentType, which may be empty, then its meta tag.
func Decode(source []byte, contentType string) string {
	encoding, _, certain := charset.DetermineEncoding(source, contentType)
	// The library looks only at the start, which may be plain ASCII.
	if certain || !utf8.Valid(source) || bytes.Contains(source, []byte("\x1b$B")) {
		if decoded, err := encoding.NewDecoder().Bytes(source); err == nil {
			source = decoded
		}
	}
	return strings.TrimPrefix(string(source), "\ufeff")
}

// Convert turns HTML in UTF-8 into Markdown.
func Convert(source string, options Options) (Page, error) {
	document, err := html.Parse(strings.NewReader(source))
	if err != nil {
		return Page{}, fault.New(fault.Unsupported, "the HTML cannot be parsed (%v). Read its source with :raw.", err)
	}
	page, address := Page{Title: textOf(first(document, "title"))}, baseOf(document, options.Address)
	tidy(document)
	if options.Readable {
		dropLinksWithin(document)
		if main := mainText(document, address); main != nil {
			document, page.Reduced = main, true
		}
	}
	if address.IsAbs() {
		resolveLinks(document, address)
	}
	markdown, err := newConverter().ConvertNode(document)
	if err != nil {
		return Page{}, fault.New(fault.Unsupported, "the HTML cannot be converted (%v). Read its source with :raw.", err)
	}
	page.Markdown = string(markdown)
	if options.Readable && page.Title != "" && first(document, "h1") == nil {
		page.Markdown = strings.TrimSpace("# " + page.Title + "\n\n" + page.Markdown)
	}
	if page.Markdown != "" {
		page.Markdown += "\n"
	}
	return page, nil
}

func newConverter() *converter.Converter {
	c := converter.NewConverter(converter.WithPlugins(
		base.NewBasePlugin(),
		commonmark.NewCommonmarkPlugin(commonmark.WithListEndComment(false), commonmark.WithHorizontalRule("---"),
			commonmark.WithLinkEmptyContentBehavior(commonmark.LinkBehaviorSkip), commonmark.WithLinkEmptyHrefBehavior(commonmark.LinkBehaviorSkip)),
		strikethrough.NewStrikethroughPlugin(),
		table.NewTablePlugin(table.WithNewlineBehavior(table.NewlineBehaviorPreserve), table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal),
			table.WithSkipEmptyRows(true), table.WithHeaderPromotion(true)),
	))
	// The cells of a table that Markdown cannot hold would otherwise run together, as would a list of terms.
	for _, name := range []string{"tr", "td", "th", "dt", "dd", "summary"} {
		c.Register.TagType(name, converter.TagTypeBlock, converter.PriorityStandard)
	}
	// Models and grep take text as it stands, so snake_case and List<T> are not escaped.
	// With & set aside first, a page's own "&lt;" survives.
	replacing := func(pairs ...string) converter.HandleTextTransformFunc {
		replacer := strings.NewReplacer(pairs...)
		return func(_ converter.Context, text string) string { return replacer.Replace(text) }
	}
	undone := []string{"&amp;", "&", "&lt;", "<", "&gt;", ">"}
	for _, sign := range []string{"_", "*", "[", "]", `\`} {
		undone = append(undone, string(marker.BytesMarkerEscaping)+sign, sign)
	}
	c.Register.TextTransformer(replacing("&", "&amp;"), converter.PriorityEarly)
	c.Register.TextTransformer(replacing(undone...), converter.PriorityLate+1)
	return c
}

// mainText returns the article of a page, or nil if it is not that kind of page.
func mainText(document *html.Node, address *url.URL) *html.Node {
	if !readability.CheckDocument(document) {
		return nil
	}
	parser := readability.NewParser()
	parser.KeepClasses = true // they name the language of code
	article, err := parser.ParseDocument(document, address)
	if err != nil || article.Node == nil {
		return nil
	}
	// Readability is made for prose. Where it drops code, tables or much of what the
	// page calls its content, or strays beyond that, the page knows better.
	content := cmp.Or(first(document, "main"), first(document, "body"), document)
	lost := func(name string) bool { return len(all(article.Node, name)) < len(all(content, name)) }
	switch kept, whole := len(textOf(article.Node)), len(textOf(content)); {
	case kept*2 >= whole && (kept <= whole || dom.NodeName(content) != "main") && !lost("pre") && !lost("th"):
		return article.Node
	case dom.NodeName(content) == "main":
		return content
	}
	return nil
}

func all(root *html.Node, name string) []*html.Node {
	return dom.FindAllNodes(root, func(node *html.Node) bool { return dom.NodeName(node) == name })
}

func first(root *html.Node, name string) *html.Node {
	return dom.FindFirstNode(root, func(node *html.Node) bool { return dom.NodeName(node) == name && node.Namespace == "" })
}

func textOf(node *html.Node) string {
	if node == nil {
		return ""
	}
	return text.OneLine(dom.CollectText(node))
}
