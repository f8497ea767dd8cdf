package outline

import "strings"

// cFamily reads C, C++ and Java, in which a declaration is known by its shape and not by a keyword.
type cFamily struct {
	*code
	language
}

// head is a statement up to its body, value or semicolon. Its fields are tokens, or -1.
type head struct {
	// keyword is class, struct or the like, and function the name before the parameters.
	keyword, function int
	stop              int
	typedef, static   bool
	// initialisers is set after the colon of a constructor.
	initialisers bool
}

func parseCFamily(source string, lang language) []Declaration {
	c := cFamily{tokenise(source, lang), lang}
	c.block(0, len(c.tokens), false, 0)
	return c.found
}

func (c cFamily) block(i, end int, inType bool, depth int) {
	for i < end && depth < maxDepth {
		if after := c.afterNoise(i); after > i {
			i = after
		} else {
			i = max(c.statement(i, end, inType, depth), i) + 1
		}
	}
}

// afterNoise steps over a label such as "public:", or a macro that stands alone without a semicolon.
func (c cFamily) afterNoise(i int) int {
	if c.language == java {
		return i
	}
	if c.is(i, "public", "private", "protected", "signals", "slots", "Q_SIGNALS") && (c.is(i+1, ":") || c.is(i+2, ":")) {
		return c.seek(i, i+3, ":") + 1
	}
	after := i + 1
	if c.is(after, "(") {
		after = c.next(after)
	}
	if !c.isMacro(i) || after >= len(c.tokens) || !c.startsLine(after) || c.is(after, "{", ":") {
		return i
	}
	if c.tokens[after].line > c.tokens[after-1].last+1 || c.is(after, "public", "private", "protected", "namespace", "template", "typedef", "class", "extern") {
		return after
	}
	return i
}

func (c cFamily) isMacro(i int) bool {
	word := c.text(i)
	return c.language == cpp && c.isName(i) && len(word) > 2 && word == strings.ToUpper(word)
}

// statement returns its last token.
func (c cFamily) statement(first, end int, inType bool, depth int) int {
	h := c.head(first, end)
	last := c.next(h.stop) - 1
	hasBody := c.is(h.stop, "{")
	switch {
	case hasBody && h.keyword >= 0 && (h.function < 0 || c.isMacro(h.function) && (h.function < h.keyword || c.next(h.function+1) < h.stop) || c.is(h.keyword, "record", "namespace")):
		return c.typeBody(first, end, h, depth)
	case hasBody && c.is(h.stop-2, "extern"):
		c.block(h.stop+1, last, false, depth+1)
		return last
	case !hasBody:
		last = c.seek(h.stop, end, ";")
	}
	switch {
	case h.typedef:
		c.typedef(first, first, last)
	case c.is(h.stop-2, "using") && c.is(h.stop, "="):
		c.add("type", c.text(h.stop-1), first, h.stop-1, last)
	case h.function >= 0 && (hasBody || h.function > first && !c.isMacro(h.function) || inType && !c.isMacro(h.function)):
		c.add(function, c.functionName(h.function), first, h.function, last)
	case c.is(h.stop, "=") && (!inType || h.static):
		named := c.seek(first, h.stop, "[", "=")
		if c.is(named, "[") {
			named--
		}
		if c.isName(named) {
			c.add(variable, c.text(named), first, named, last)
		}
	}
	return last
}

func (c cFamily) head(i, end int) head {
	h := head{keyword: -1, function: -1}
	for ; i < end && !c.is(i, ";", "="); i = c.next(i) {
		switch {
		case c.is(i, "{"):
			if !h.initialisers || c.is(i-1, ")", "}", ".") || c.isMacro(i-1) && c.startsLine(i) {
				h.stop = i
				return h
			}
		case h.initialisers:
		case c.is(i, "<"):
			i = max(i, c.afterAngles(i)-1)
		case c.is(i, "@") && !c.is(i+1, "interface"):
			_, i = c.dotted(i+1, ".")
			if !c.is(i, "(") {
				i--
			}
		case c.is(i, "operator") && c.language == cpp:
			h.function = i
			i = max(i, c.parametersOf(i)-1)
		default:
			c.headWord(&h, i)
		}
	}
	h.stop = min(i, end-1)
	return h
}

func (c cFamily) headWord(h *head, i int) {
	switch {
	case c.is(i, ":"):
		h.initialisers = h.function >= 0 && (h.keyword < 0 || !c.isMacro(h.function))
	case c.is(i, "typedef"):
		h.typedef = true
	case c.is(i, "static"):
		h.static = true
	case c.isTypeKeyword(i):
		if h.keyword < 0 {
			h.keyword = i
		}
	case c.isCall(i) && (h.function < 0 || c.isAttribute(h.function, i)):
		h.function = i
	}
}

func (c cFamily) isTypeKeyword(i int) bool {
	if c.language == java {
		return c.is(i, "class", "interface", "enum") || c.is(i, "record") && c.isName(i+1)
	}
	return c.is(i, "class", "struct", "union", "enum", "namespace")
}

// isCall reports whether a name has what may be parameters after it.
func (c cFamily) isCall(i int) bool {
	open := c.afterAngles(i + 1)
	return c.isName(i) && c.is(open, "(") && !c.is(open+1, "(", "*", "^") &&
		!c.is(i, "decltype", "noexcept", "throw", "alignas", "requires", "explicit", "sizeof", "static_assert", "_Static_assert", "typeof", "__typeof__", "__declspec", "asm", "__asm", "__asm__", "void", "int")
}

// isAttribute reports whether what seemed to be a function's name is a macro before the real one.
func (c cFamily) isAttribute(earlier, later int) bool {
	if c.is(earlier, "operator") || c.isMacro(later) && !c.isMacro(earlier) {
		return false
	}
	if strings.HasPrefix(c.text(earlier), "__") && !strings.HasPrefix(c.text(later), "__") && c.next(earlier+1) < later && !c.is(later-1, "const", "noexcept", "::", ">", "->") {
		return true
	}
	return c.isMacro(earlier) && (!c.isMacro(later) || c.startsLine(later))
}

// parametersOf returns the bracket that follows an operator's name.
func (c cFamily) parametersOf(operator int) int {
	const longest = 16
	i := operator + 2
	for i < min(operator+longest, len(c.tokens)) && !c.is(i, "(", ";") {
		i++
	}
	return min(i, len(c.tokens))
}

// functionName includes the classes that qualify it. A macro that makes a function, as TEST(a, b) does, is named with its words.
func (c cFamily) functionName(i int) string {
	name := c.text(i)
	if name == "operator" {
		for at := i + 1; at < c.parametersOf(i); at++ {
			if c.isName(at) {
				name += " "
			}
			name += c.text(at)
		}
	} else if c.isMacro(i) && c.isName(i+2) && c.is(i+3, ",") && c.is(i+5, ")") {
		name += "." + c.text(i+2) + "." + c.text(i+4)
	}
	if c.is(i-1, "~") {
		name = "~" + name
		i--
	}
	for c.is(i-1, "::") {
		i = c.beforeAngles(i - 2)
		if !c.isName(i) {
			break
		}
		name = c.text(i) + "." + name
	}
	return name
}

func (c cFamily) beforeAngles(i int) int {
	for depth := 0; !c.is(i, "", ";", "{", "}") && (depth > 0 || c.is(i, ">")); i-- {
		if c.is(i, ">") {
			depth++
		} else if c.is(i, "<") {
			depth--
		}
	}
	return i
}

// typeBody records a class, a namespace or the like with its members, and returns its last token.
func (c cFamily) typeBody(first, end int, h head, depth int) int {
	closing := c.tokens[h.stop].end
	last := closing
	if c.language == cpp && !c.is(h.keyword, "namespace") {
		last = c.seek(closing, end, ";")
	}
	named := c.typeName(h)
	if h.typedef {
		c.typedef(first, closing+1, last)
	}
	if named >= 0 && (!h.typedef || c.text(named) != c.text(last-1)) {
		c.add(c.text(h.keyword), c.functionName(named), first, named, last)
	}
	members := h.stop + 1
	if c.is(h.keyword, "enum") {
		members = c.seek(members, closing, ";") + 1
	}
	c.block(members, closing, !c.is(h.keyword, "namespace"), depth+1)
	return last
}

// typeName passes over the macros that may stand on either side of the name.
func (c cFamily) typeName(h head) int {
	if c.language == java {
		return h.keyword + 1
	}
	named := -1
	for i := h.keyword + 1; i < h.stop && !c.is(i, ":", "<"); i = c.next(i) {
		if c.isName(i) && !c.is(i, "class", "struct", "final") && !c.is(i+1, "(") && (named < 0 || !c.isMacro(i) || c.isMacro(named)) {
			named = i
		}
	}
	return named
}

// typedef records the name that is declared from token i on.
func (c cFamily) typedef(first, i, last int) {
	named := -1
	for i < last && !c.is(i, ",") {
		if c.is(i, "(") && !c.is(i-1, "__attribute__", "decltype") {
			if closing := c.tokens[i].end; c.is(closing+1, "(", "[") && c.isName(closing-1) {
				named = closing - 1
				break
			}
		} else if c.isName(i) && !c.is(i, "__attribute__") {
			named = i
		}
		i = max(c.next(i), c.afterAngles(i))
	}
	c.add("type", c.text(named), first, named, last)
}
