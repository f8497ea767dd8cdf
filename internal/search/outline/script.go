package outline

import "strings"

// scriptScope says what the statements of a JavaScript or TypeScript block may be.
type scriptScope int

const (
	moduleScope scriptScope = iota
	localScope
	classScope
	objectScope
)

func parseScript(source string) []Declaration {
	c := tokenise(source, script)
	c.scriptBlock(0, len(c.tokens), moduleScope, 0)
	return c.found
}

func (c *code) scriptBlock(i, end int, scope scriptScope, depth int) {
	for i < end && depth < maxDepth {
		var last int
		if scope == classScope || scope == objectScope {
			last = c.scriptMember(i, end, scope, depth)
		} else {
			last = c.scriptStatement(i, end, scope, depth)
		}
		i = max(last, i) + 1
	}
}

// scriptInner looks into the blocks and objects of an expression.
func (c *code) scriptInner(i, end, depth int) {
	inClass := false
	for ; i < end; i++ {
		inClass = inClass || c.is(i, "class") && !c.is(i-1, ".") && (c.isName(i+1) || c.is(i+1, "{"))
		if !c.is(i, "{") {
			continue
		}
		scope := localScope
		if inClass {
			scope = classScope
		} else if c.is(i-1, "=", "(", ",", ":", "[", "?", "|", "&", "<", "return", "default") {
			scope = objectScope
		}
		c.scriptBlock(i+1, c.tokens[i].end, scope, depth+1)
		i = c.tokens[i].end
		inClass = false
	}
}

func (c *code) afterDecorators(i int) int {
	for c.is(i, "@") {
		_, i = c.dotted(i+1, ".")
		if c.is(i, "(") {
			i = c.next(i)
		}
	}
	return i
}

// scriptStatement returns the statement's last token.
func (c *code) scriptStatement(first, end int, scope scriptScope, depth int) int {
	i := c.afterDecorators(first)
	for c.is(i, "export", "default", "declare", "abstract", "async") && c.isName(i+1) || c.is(i, "const") && c.is(i+1, "enum") {
		i++
	}
	kind, named := c.text(i), i+1
	if c.is(named, "*") {
		named++
	}
	name, _ := c.dotted(named, ".")
	if c.is(i-1, "default") || c.is(i-2, "default") {
		if name == "" || name == "extends" {
			name = "default"
		}
	} else if kind == "module" && strings.ContainsAny(c.text(named), `"'`) {
		name = strings.Trim(c.text(named), `"'`)
	}
	if name == "" || !c.is(i, "function", "class", "interface", "enum", "namespace", "module") {
		last := c.scriptEnd(i, end, c.is(i, "if", "for", "while", "switch", "try", "catch", "finally", "else", "do", "{"))
		c.scriptValues(first, i, last, scope)
		c.scriptInner(i, last+1, depth)
		return last
	}
	last := c.scriptEnd(i, end, true)
	inner := classScope
	switch kind {
	case "function":
		kind, inner = function, localScope
	case "namespace", "module":
		inner = moduleScope
	}
	c.add(kind, name, first, named, last)
	c.scriptBody(i, last, inner, depth)
	return last
}

func (c *code) scriptBody(i, last int, scope scriptScope, depth int) {
	for ; i < last; i = c.next(i) {
		if c.is(i, "{") && c.tokens[i].end == last {
			c.scriptBlock(i+1, last, scope, depth+1)
		}
	}
}

// scriptValues records what a statement declares without the keyword of a function or class.
func (c *code) scriptValues(first, i, last int, scope scriptScope) {
	name, after := c.dotted(i, ".")
	switch {
	case c.is(i, "type") && c.isName(i+1) && c.is(i+2, "=", "<"):
		c.add("type", c.text(i+1), first, i, last)
	case c.is(i, "const", "let", "var") && c.isName(i+1):
		value := c.seek(i, last+1, "=") + 1
		if c.isFunction(value) {
			c.add(function, c.text(i+1), first, i, last)
		} else if scope == moduleScope && !c.is(value, "require") || c.is(value, "class") {
			c.add(variable, c.text(i+1), first, i, last)
		}
	case name != "" && c.is(after, "="):
		for _, next := c.dotted(after+1, "."); next > after+1 && c.is(next, "="); _, next = c.dotted(after+1, ".") {
			after = next
		}
		name = strings.Replace(name, ".prototype", "", 1)
		if c.isFunction(after + 1) {
			c.add(function, name, first, i, last)
		} else if scope == moduleScope && c.is(after+1, "{", "[", "class") {
			c.add(variable, name, first, i, last)
		}
	case c.is(i, "describe", "it", "test", "suite") && c.is(after, "(") && strings.ContainsAny(c.text(after+1), "\"'`"):
		c.add(c.text(i), strings.Join(strings.Fields(strings.Trim(c.text(after+1), "\"'`")), " "), first, i, last)
	}
}

func (c *code) isFunction(i int) bool {
	if c.is(i, "async") {
		i++
	}
	i = c.afterAngles(i)
	return c.is(i, "function") || c.is(c.next(i), "=>") || c.is(i, "(") && c.is(c.next(i), ":")
}

// scriptMember returns the last token of a member of a class, an interface or an object.
func (c *code) scriptMember(first, end int, scope scriptScope, depth int) int {
	i := c.afterDecorators(first)
	for c.is(i, "*", "#") || c.is(i, "public", "private", "protected", "static", "abstract", "override", "readonly", "declare", "async", "get", "set") && !c.is(i+1, "(", "<", ":", "=", "?", ",", ";", "}") {
		i++
	}
	if i >= end || c.is(i, ";", ",") {
		return i
	}
	name, after := strings.Trim(c.text(i), `"'`), c.next(i)
	if c.is(i, "[") {
		name, _ = c.dotted(i+1, ".")
		name = "[" + name + "]"
	} else if c.is(i-1, "#") {
		name = "#" + name
	}
	if c.is(after, "?", "!") {
		after++
	}
	method := c.is(c.afterAngles(after), "(") && !c.is(i, "(", "<", ".")
	last := c.scriptEnd(i, end, method || c.is(i, "{"))
	if method {
		c.add(function, name, first, i, last)
		c.scriptBody(after, last, localScope, depth)
		return last
	}
	if scope == objectScope {
		last = c.propertyEnd(i, last)
	}
	if scope == objectScope && c.is(after, ":") && c.isFunction(after+1) || scope == classScope && c.isFunction(c.seek(i, last+1, "=")+1) && c.is(c.seek(i, last+1, "="), "=") {
		c.add(function, name, first, i, last)
	}
	c.scriptInner(i, last+1, depth)
	return last
}

func (c *code) propertyEnd(i, last int) int {
	for i < last && !c.is(i, ",") {
		i = max(c.next(i), c.afterAngles(i))
	}
	return min(i, last)
}

// scriptEnd returns the last token of a statement: a semicolon, the end of its
// body, or the end of a line after which it cannot go on.
func (c *code) scriptEnd(i, end int, hasBody bool) int {
	inObject := c.is(i+1, ":") || c.is(i-1, ",")
	for ; i < end; i = c.next(i) {
		if after := c.afterAngles(i); after > i && after <= end && (hasBody || inObject) {
			i = after - 1
		}
		last := c.tokens[i].end
		if c.is(i, ";") || c.is(i, ",") && inObject && c.startsProperty(i+1) ||
			hasBody && c.is(i, "{") && !c.is(i-1, ":", "|", "&", "=>", "?", "extends", "is", "keyof") ||
			c.startsLine(last+1) && !c.goesOn(last) {
			return min(last, end-1)
		}
	}
	return end - 1
}

func (c *code) startsProperty(i int) bool { return c.is(i+1, ":", "(", ",") }

func (c *code) goesOn(last int) bool {
	return c.is(last, ",", ".", "=", "==", "!=", "=>", "<", "<=", "+", "-", "*", "/", "%", "&", "|", "^", "?", ":", "extends", "implements", "new", "keyof", "const", "let", "var") ||
		c.is(last+1, ",", ".", "=", "==", "!=", "=>", ">", "+", "-", "/", "&", "|", "?", ":", "{", "extends", "implements") ||
		c.is(last+1, "<") && c.is(last, ">", "}") && !c.is(c.afterAngles(last+1), "(")
}
