package outline

// pythonBlock is a def or class whose end has not come.
type pythonBlock struct {
	kind         string
	first, named int
}

func parsePython(source string) []Declaration {
	c := tokenise(source, python)
	var open []pythonBlock
	closeBefore := func(i, column int) {
		for n := len(open) - 1; n >= 0 && c.tokens[open[n].first].column >= column; n-- {
			c.add(open[n].kind, c.text(open[n].named), open[n].first, open[n].named, i-1)
			open = open[:n]
		}
	}
	first := 0 // of the statement with its decorators
	for i := 0; i < len(c.tokens); {
		closeBefore(i, c.tokens[i].column)
		end := c.next(i)
		for end < len(c.tokens) && (!c.startsLine(end) || c.is(end-1, `\`)) {
			end = c.next(end)
		}
		keyword := i
		if c.is(i, "async") {
			keyword++
		}
		switch {
		case c.is(keyword, "def") && c.isName(keyword+1):
			open = append(open, pythonBlock{function, first, keyword + 1})
		case c.is(i, "class") && c.isName(i+1):
			open = append(open, pythonBlock{"class", first, i + 1})
		case len(open) > 0:
		case c.is(i, "type") && c.isName(i+1):
			c.add("type", c.text(i+1), i, i, end-1)
		case c.tokens[i].column == 0 && c.isName(i) && c.is(i+1, "=", ":") && !c.is(i, "try", "else", "except", "finally"):
			c.add(variable, c.text(i), i, i, end-1)
		}
		if !c.is(i, "@") {
			first = end
		}
		i = end
	}
	closeBefore(len(c.tokens), 0)
	return c.found
}
