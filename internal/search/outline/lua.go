package outline

import "slices"

func parseLua(source string) []Declaration {
	c := tokenise(source, lua)
	var open []int
	for i, t := range c.tokens {
		switch t.text {
		case "function", "if", "do", "repeat":
			open = append(open, i)
		case "end", "until":
			if n := len(open) - 1; n >= 0 {
				c.luaFunction(open[n], i)
				open = open[:n]
			}
		case "{":
			if len(open) == 0 && c.is(i-1, "=") && c.tokens[t.end].line > t.line {
				c.luaAssignment(variable, i-1, t.end)
			}
		}
	}
	for _, start := range slices.Backward(open) {
		c.luaFunction(start, len(c.tokens)-1)
	}
	return c.found
}

func (c *code) luaFunction(start, last int) {
	if !c.is(start, "function") {
		return
	}
	if name, _ := c.dotted(start+1, ".", ":"); name != "" {
		c.add(function, name, c.withLocal(start), start, last)
	} else if c.is(start-1, "=") {
		c.luaAssignment(function, start-1, last)
	}
}

func (c *code) luaAssignment(kind string, equals, last int) {
	first := equals - 1
	for c.is(first-1, ".") && c.isName(first-2) {
		first -= 2
	}
	name, _ := c.dotted(first, ".")
	c.add(kind, name, c.withLocal(first), first, last)
}

func (c *code) withLocal(i int) int {
	if c.is(i-1, "local") {
		return i - 1
	}
	return i
}
