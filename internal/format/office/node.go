package office

import (
	"encoding/xml"
	"strconv"
	"strings"
)

// Node is an element or, with no name, text. Names have no prefix, so that the
// strict and the usual form of a format read alike. A nil Node has nothing in it.
type Node struct {
	Name     string
	Data     string
	Children []*Node
	attrs    []xml.Attr
	*Place
}

// size is about the memory that a node takes, without its children.
func (n *Node) size() int {
	const perNode, perAttribute = 112, 64
	size := perNode + len(n.Name) + len(n.Data)
	for _, a := range n.attrs {
		size += perAttribute + len(a.Name.Space) + len(a.Name.Local) + len(a.Value)
	}
	return size
}

// Attr returns an attribute's value, or "".
func (n *Node) Attr(name string) string {
	if n != nil {
		for _, a := range n.attrs {
			if a.Name.Local == name && a.Name.Space != "xmlns" {
				return a.Value
			}
		}
	}
	return ""
}

// Int returns an attribute's number, or otherwise if it has none.
func (n *Node) Int(name string, otherwise int) int {
	if value := n.Attr(name); value != "" {
		if number, err := strconv.ParseInt(value, 10, 32); err == nil {
			return int(number)
		}
	}
	return otherwise
}

// Is reports whether an attribute is true.
func (n *Node) Is(name string) bool { return n.Attr(name) == "1" || n.Attr(name) == "true" }

// Relation returns r:id, which may stand beside a plain id.
func (n *Node) Relation() string {
	if n != nil {
		for _, a := range n.attrs {
			if a.Name.Local == "id" && a.Name.Space != "" {
				return a.Value
			}
		}
	}
	return ""
}

// Content returns the children.
func (n *Node) Content() []*Node {
	if n == nil {
		return nil
	}
	return n.Children
}

// Child follows a path of names, by the first child of each.
func (n *Node) Child(path ...string) *Node {
	if len(path) == 0 {
		return n
	}
	for _, child := range n.Content() {
		if child.Name == path[0] {
			return child.Child(path[1:]...)
		}
	}
	return nil
}

// All returns the outermost elements of a name, at any depth.
func (n *Node) All(name string) []*Node { return n.collect(name, nil) }

func (n *Node) collect(name string, found []*Node) []*Node {
	for _, child := range n.Content() {
		if child.Name == name {
			found = append(found, child)
		} else {
			found = child.collect(name, found)
		}
	}
	return found
}

// Find returns the first element of a name, at any depth.
func (n *Node) Find(name string) *Node { return append(n.All(name), nil)[0] }

// Text returns all the text inside.
func (n *Node) Text() string {
	switch {
	case n == nil:
		return ""
	case len(n.Children) == 0:
		return n.Data
	case len(n.Children) == 1:
		return n.Children[0].Text()
	}
	var out strings.Builder
	for _, child := range n.Children {
		out.WriteString(child.Text())
	}
	return out.String()
}

// Graphic returns the noun for what a drawing holds, if it is more than a picture, a table or a shape.
func (n *Node) Graphic() string {
	uri := n.Find("graphicData").Attr("uri")
	switch uri[strings.LastIndexByte(uri, '/')+1:] {
	case "chart", "chartex":
		return "chart"
	case "diagram":
		return "diagram"
	case "ole":
		return "embedded object"
	default:
		return ""
	}
}
