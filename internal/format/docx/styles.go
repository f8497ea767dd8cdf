package docx

import (
	"strconv"
	"strings"

	"tend/internal/format/office"
)

// styles are a document's styles by id. Ids are in the author's language, but
// the names of built-in styles are always English.
type styles map[string]*office.Node

func readStyles(files *office.Package, entry string) (styles, error) {
	root, err := files.Shared(entry)
	all := styles{}
	for _, style := range root.All("style") {
		all[style.Attr("styleId")] = style
	}
	return all, err
}

// ancestry returns the style that an element names, and those that it is based on.
func (s styles) ancestry(named *office.Node) []*office.Node {
	const most = 16 // styles may be based on each other in a circle
	var chain []*office.Node
	for style := s[named.Attr("val")]; style != nil && len(chain) < most; style = s[style.Child("basedOn").Attr("val")] {
		chain = append(chain, style)
	}
	return chain
}

// hides reports whether the style that an element names makes text hidden.
func (s styles) hides(named *office.Node) bool {
	for _, style := range s.ancestry(named) {
		if vanish := style.Child("rPr", "vanish"); vanish != nil {
			return on(vanish)
		}
	}
	return false
}

// heading returns the level, from 1, of a paragraph with these properties, or 0.
func (s styles) heading(own *office.Node) int {
	const bodyText = 9
	if outline := own.Child("outlineLvl").Int("val", bodyText); outline < bodyText {
		return outline + 1
	}
	for _, style := range s.ancestry(own.Child("pStyle")) {
		if level := levelNamed(style.Child("name").Attr("val")); level > 0 {
			return level
		}
		if outline := style.Child("pPr", "outlineLvl"); outline != nil {
			return (outline.Int("val", bodyText) + 1) % (bodyText + 1)
		}
	}
	return levelNamed(own.Child("pStyle").Attr("val"))
}

func levelNamed(name string) int {
	name = strings.ToLower(name)
	if name == "title" {
		return 1
	}
	number, isHeading := strings.CutPrefix(name, "heading")
	if level, err := strconv.Atoi(strings.TrimSpace(number)); isHeading && err == nil {
		return level
	}
	return 0
}

// place is where a paragraph stands in a list.
type place struct {
	list  string
	level int
	// indent is more depth, for styles such as "List Bullet 2" that are lists of their own.
	indent int
}

func (s styles) list(own *office.Node) place {
	at := place{list: own.Child("numPr", "numId").Attr("val"), level: own.Child("numPr", "ilvl").Int("val", -1)}
	for _, style := range s.ancestry(own.Child("pStyle")) {
		if at.level < 0 {
			at.level = style.Child("pPr", "numPr", "ilvl").Int("val", -1)
		}
		if at.list == "" {
			at.list = style.Child("pPr", "numPr", "numId").Attr("val")
		}
		if words := strings.Fields(style.Child("name").Attr("val")); len(words) == 3 && words[0] == "List" && at.indent == 0 {
			n, _ := strconv.Atoi(words[2])
			at.indent = max(n-1, 0)
		}
	}
	return at
}
