package html

import (
	"slices"
	"strconv"
	"strings"

	"github.com/JohannesKaufmann/dom"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	// maxSpanned is how many cells the spans of one table may cover. The converter's time grows with its square.
	maxSpanned = 5000
	// maxColumns is the widest row that the other rows are padded to.
	maxColumns = 100
)

// tidy removes what is no text, and what would flood it.
func tidy(document *html.Node) {
	for _, node := range dom.AllNodes(document) {
		if node.Type != html.ElementNode {
			continue
		}
		switch node.Data {
		case "script", "style", "template", "svg", "rt", "rp": // the last two are a phonetic guide, which would break up its word
			dom.RemoveNode(node)
		case "img":
			if strings.HasPrefix(dom.GetAttributeOr(node, "src", ""), "data:") {
				dom.ReplaceNode(node, textNode(dom.GetAttributeOr(node, "alt", "")))
			}
		case "a":
			if target := dom.GetAttributeOr(node, "href", ""); target == "" || strings.HasPrefix(target, "data:") {
				node.Data, node.DataAtom = "span", atom.Span
			}
		case "sup":
			raise(node)
		case "sub":
			setOff(node, "_")
		case "math":
			spellOut(node)
		case "input":
			showTick(node)
		case "option", "button":
			node.AppendChild(textNode(" "))
		case "frame":
			dom.ReplaceNode(node, pointer("A frame shows ", dom.GetAttributeOr(node, "src", "")))
		case "meta":
			showRefresh(document, node)
		case "table":
			boundTable(node)
		}
	}
}

// boundTable keeps a table from becoming far larger as Markdown, where every row has every column.
func boundTable(table *html.Node) {
	cells, spanned := slices.Concat(all(table, "td"), all(table, "th")), 0
	for _, cell := range cells {
		spanned += span(cell, "colspan")*span(cell, "rowspan") - 1
	}
	for _, cell := range cells {
		if spanned > maxSpanned {
			cell.Attr = nil
		}
	}
	for _, row := range all(table, "tr") {
		if len(dom.AllChildElements(row)) > maxColumns {
			table.Data, table.DataAtom = "div", atom.Div // its cells become paragraphs
		}
	}
}

func span(cell *html.Node, name string) int {
	n, _ := strconv.Atoi(dom.GetAttributeOr(cell, name, "")) // anything else spans one
	return min(max(n, 1), maxSpanned+2)
}
