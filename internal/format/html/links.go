package html

import (
	"net/url"
	"strings"

	"github.com/JohannesKaufmann/dom"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// baseOf returns what relative links start from, without a login. It is empty for a page with no address.
func baseOf(document *html.Node, address *url.URL) *url.URL {
	if address == nil {
		return &url.URL{}
	}
	if tag := first(document, "base"); tag != nil {
		if declared, err := address.Parse(dom.GetAttributeOr(tag, "href", "")); err == nil {
			address = declared
		}
	}
	public := *address
	public.User = nil
	return &public
}

// resolveLinks makes the addresses of links and images absolute. The converter
// could, but it takes a base without a host, such as a file's, for the name of one.
func resolveLinks(root *html.Node, address *url.URL) {
	holders := map[string]string{"a": "href", "img": "src"}
	unwrap := strings.NewReplacer("\t", "", "\r", "", "\n", "") // as browsers do
	for node := range root.Descendants() {
		for i, attribute := range node.Attr {
			target := strings.TrimSpace(attribute.Val)
			if attribute.Key != holders[node.Data] || target == "" || target == "#" {
				continue
			}
			if absolute, err := address.Parse(unwrap.Replace(target)); err == nil {
				node.Attr[i].Val = absolute.String()
			}
		}
	}
}

// dropLinksWithin keeps the text of links to the page itself, but not the marks beside headings.
func dropLinksWithin(document *html.Node) {
	for _, link := range all(document, "a") {
		if !strings.HasPrefix(dom.GetAttributeOr(link, "href", ""), "#") {
			continue
		}
		link.Data, link.DataAtom = "span", atom.Span
		if strings.Trim(textOf(link), "¶§#\u200b") == "" && first(link, "img") == nil {
			dom.RemoveNode(link)
		}
	}
}
