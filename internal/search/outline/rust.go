package outline

import "strings"

func parseRust(source string) []Declaration {
	c := tokenise(source, rust)
	c.rustItems(0, len(c.tokens), 0)
	return c.found
}

func (c *code) rustItems(i, end, depth int) {
	for i < end && depth < maxDepth {
		if c.is(i, "#") && c.is(i+1, "!") {
			i = c.next(i + 2)
			continue
		}
		keyword := c.afterRustModifiers(i)
		stop := c.seek(keyword, end, ";", "{")
		if c.is(keyword, "const", "static", "type", "use", "let") {
			stop = c.seek(keyword, end, ";")
		}
		last := c.next(stop) - 1
		named := keyword + 1
		if c.is(named, "mut", "!", "ref") {
			named++
		}
		if c.is(named, "r") && c.is(named+1, "#") {
			named += 2
		}
		switch kind := c.text(keyword); {
		case kind == "impl":
			c.add(kind, c.implementedType(keyword+1, stop), i, keyword, last)
		case !c.isName(named) || c.is(named, "_"):
		case kind == "fn":
			c.add(function, c.text(named), i, named, last)
		case c.is(keyword, "const", "static", "type", "struct", "enum", "union", "trait", "mod", "macro", "macro_rules"):
			c.add(strings.TrimSuffix(kind, "_rules"), c.text(named), i, named, last)
		}
		if c.is(stop, "{") && !c.is(keyword, "macro", "macro_rules", "struct", "enum") {
			c.rustItems(stop+1, last, depth+1)
		}
		i = last + 1
	}
}

func (c *code) afterRustModifiers(i int) int {
	for {
		switch {
		case c.is(i, "#") && c.is(i+1, "["), c.is(i, "pub") && c.is(i+1, "("):
			i = c.next(i + 1)
		case c.is(i, "pub", "async", "unsafe", "safe", "default", "auto", "extern"), c.is(i-1, "extern") && strings.HasPrefix(c.text(i), `"`),
			c.is(i, "const") && c.is(i+1, "fn", "unsafe", "async", "extern", "trait", "impl"):
			i++
		default:
			return i
		}
	}
}

// implementedType returns T of "impl<A> Trait for path::T<A>".
func (c *code) implementedType(i, end int) string {
	name := "_"
	for i < end && !c.is(i, "where") {
		if after := c.afterAngles(i); after > i {
			i = after
			continue
		}
		if c.is(i, "for") {
			name = "_"
		} else if c.isName(i) && !c.is(i-1, "+", "'") {
			name = c.text(i)
		}
		i = c.next(i)
	}
	return name
}
