package html

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/JohannesKaufmann/dom"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"tend/internal/format/doc"
)

// This file puts into text what a page says by other means, which Markdown would lose.

func textNode(text string) *html.Node { return &html.Node{Type: html.TextNode, Data: text} }

// raise keeps 10⁶ from becoming 106, and 2ⁿ from becoming 2n.
func raise(sup *html.Node) {
	switch text := textOf(sup); {
	case doc.Raised(text) != text:
		for _, node := range dom.AllNodes(sup) {
			if node.Type == html.TextNode {
				node.Data = doc.Raised(node.Data)
			}
		}
	case !slices.Contains([]string{"st", "nd", "rd", "th"}, text):
		setOff(sup, "^")
	}
}

// setOff puts a sign before a node's text, with brackets if that is long. Marks such as ® and [1] need none.
func setOff(node *html.Node, sign string) {
	text := textOf(node)
	if strings.HasPrefix(text, "[") || !strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
		return
	}
	if node.Data == "sub" && strings.Trim(text, "0123456789") == "" {
		dom.ReplaceNode(node, textNode(strings.Map(func(digit rune) rune { return digit - '0' + '₀' }, text)))
		return
	}
	if utf8.RuneCountInString(text) > 1 {
		sign += "("
		node.AppendChild(textNode(")"))
	}
	node.InsertBefore(textNode(sign), node.FirstChild)
}

// spellOut gives a formula as the TeX that it was made from, or else with signs for its layout.
func spellOut(math *html.Node) {
	annotation := dom.FindFirstNode(math, func(node *html.Node) bool { return dom.GetAttributeOr(node, "encoding", "") == "application/x-tex" })
	if tex := cmp.Or(dom.GetAttributeOr(math, "alttext", ""), textOf(annotation)); tex != "" {
		dom.ReplaceNode(math, textNode("$"+tex+"$"))
		return
	}
	signs := map[string][]string{"msup": {"", "^"}, "msub": {"", "_"}, "msubsup": {"", "_", "^"}, "mfrac": {" ", "/"}, "msqrt": {"√"}}
	for _, node := range dom.AllNodes(math) {
		if layout := signs[dom.NodeName(node)]; layout != nil {
			parts := dom.AllChildElements(node)
			if node.Data == "msqrt" {
				parts = []*html.Node{node}
			}
			for i, part := range parts[:min(len(parts), len(layout))] {
				setOff(part, layout[i])
			}
		}
	}
}

func showTick(input *html.Node) {
	if !strings.EqualFold(dom.GetAttributeOr(input, "type", ""), "checkbox") || dom.NodeName(input.Parent) != "li" {
		return
	}
	box := "[ ] "
	if _, ticked := dom.GetAttribute(input, "checked"); ticked {
		box = "[x] "
	}
	dom.ReplaceNode(input, textNode(box))
}

// showRefresh names the page that a browser would go on to.
func showRefresh(document, meta *html.Node) {
	if !strings.EqualFold(dom.GetAttributeOr(meta, "http-equiv", ""), "refresh") {
		return
	}
	_, target, _ := strings.Cut(dom.GetAttributeOr(meta, "content", ""), "=")
	if body := first(document, "body"); body != nil && target != "" {
		body.AppendChild(pointer("This page leads on to ", strings.Trim(target, ` '"`)))
	}
}

// pointer returns a paragraph that ends in a link.
func pointer(words, target string) *html.Node {
	link := &html.Node{Type: html.ElementNode, Data: "a", DataAtom: atom.A, Attr: []html.Attribute{{Key: "href", Val: target}}}
	link.AppendChild(textNode("another page"))
	paragraph := &html.Node{Type: html.ElementNode, Data: "p", DataAtom: atom.P}
	paragraph.AppendChild(textNode(words))
	paragraph.AppendChild(link)
	return paragraph
}
