// Package outline finds the declarations of source files and the headings of
// Markdown. It needs no outside program, keeps no tables, and takes code that
// does not compile.
//
// Go and Markdown have real parsers. The other languages are cut into tokens,
// without comments and with each string as one, and read by their brackets,
// indentation or keywords. That is fast enough to do for every file in a page of matches.
package outline

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// Languages names what has an outline, for messages.
const Languages = "Go, Python, JavaScript, TypeScript, Rust, Java, C, C++, Lua and Markdown"

// Kinds that several languages share. Other kinds are the language's keywords.
const (
	function = "func"
	variable = "var"
	heading  = "heading"
)

// maxDepth bounds how far nested code is followed.
const maxDepth = 64

// Declaration is a named part of a file. Lines count from 1.
type Declaration struct {
	Kind string
	// Name is as declared, with dots between its parts. Parent names what it lies in.
	Name, Parent string
	Depth        int
	// First is where its comment or attributes start, and Line where its name is.
	First, Line, Last int
}

// FullName includes what the declaration lies in, except for a heading.
func (d Declaration) FullName() string {
	if d.Kind == heading {
		return d.Name
	}
	return d.path()
}

func (d Declaration) path() string { return strings.TrimPrefix(d.Parent+"."+d.Name, ".") }

// Label is the name, with what kind of thing it is.
func (d Declaration) Label() string {
	switch d.Kind {
	case function:
		return d.Name + "()"
	case variable, heading:
		return d.Name
	}
	return d.Kind + " " + d.Name
}

// Outline is a file's declarations in order, each before those that lie in it.
type Outline []Declaration

// Parser returns what outlines a file of this name, or nil if its language is not known.
func Parser(name string) func(source string) Outline {
	var parse func(string) []Declaration
	switch strings.ToLower(path.Ext(name)) {
	case ".go":
		parse = parseGo
	case ".py", ".pyi", ".pyw":
		parse = parsePython
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts":
		parse = parseScript
	case ".rs":
		parse = parseRust
	case ".java":
		parse = func(source string) []Declaration { return parseCFamily(source, java) }
	case ".c", ".h", ".cc", ".cpp", ".cxx", ".c++", ".hh", ".hpp", ".hxx", ".h++", ".ipp", ".inl", ".tcc":
		parse = func(source string) []Declaration { return parseCFamily(source, cpp) }
	case ".lua":
		parse = parseLua
	case ".md", ".markdown", ".mdx":
		parse = parseMarkdown
	default:
		return nil
	}
	return func(source string) Outline { return nest(parse(source)) }
}

// nest orders declarations, and gives each its place among those whose lines hold it.
func nest(all []Declaration) Outline {
	slices.SortStableFunc(all, func(a, b Declaration) int { return cmp.Or(a.First-b.First, b.Last-a.Last) })
	var open []Declaration
	for i := range all {
		d := &all[i]
		for len(open) > 0 && !open[len(open)-1].holds(*d) {
			open = open[:len(open)-1]
		}
		if d.Depth = len(open); d.Depth > 0 {
			d.Parent = open[d.Depth-1].path()
		}
		if d.Depth < maxDepth {
			open = append(open, *d)
		}
	}
	return all
}

func (d Declaration) holds(inner Declaration) bool {
	if d.First == inner.First && d.Last == inner.Last { // on one line, only a type is taken to have members
		return inner.Kind == function && d.Kind != function && d.Kind != variable
	}
	return inner.Last <= d.Last && inner.Line < d.Last || inner.Last <= d.Last && d.Kind == heading
}

// Enclosing returns the innermost declaration that holds a line.
func (o Outline) Enclosing(line int) (found Declaration, ok bool) {
	for _, d := range o {
		if d.First > line {
			break
		}
		if line <= d.Last {
			found, ok = d, true
		}
	}
	return found, ok
}

// Named returns the declarations with a full name or, if there are none, those whose full name ends so.
func (o Outline) Named(name string) Outline {
	dotted := withDots(name)
	for _, fits := range []func(Declaration) bool{
		func(d Declaration) bool { return d.FullName() == name || d.Label() == name || d.path() == dotted },
		func(d Declaration) bool { return strings.HasSuffix(d.path(), "."+dotted) },
		func(d Declaration) bool {
			return d.Kind == heading && strings.EqualFold(d.Name, strings.TrimLeft(name, "# "))
		},
	} {
		if found := slices.DeleteFunc(slices.Clone(o), func(d Declaration) bool { return !fits(d) }); len(found) > 0 {
			return found
		}
	}
	return nil
}

// withDots takes a name as its language writes it: A::b, A:b, A#b, (*A).b or b().
func withDots(name string) string {
	name = strings.NewReplacer("::", ".", ":", ".", ".prototype.", ".", ".#", ".#", "(*", "", ").", ".").Replace(name)
	if owner, member, found := strings.Cut(name, "#"); found && owner != "" && !strings.HasSuffix(owner, ".") {
		name = owner + "." + member
	}
	if strings.HasSuffix(name, "operator()") {
		return name
	}
	return strings.TrimPrefix(strings.TrimSuffix(name, "()"), "(")
}

// Near returns up to count full names, the most like name first.
func (o Outline) Near(name string, count int) []string {
	wanted := strings.ToLower(withDots(name))
	likeness := map[string]float64{}
	var names []string
	for _, d := range o {
		full := d.FullName()
		if _, seen := likeness[full]; !seen {
			names = append(names, full)
			likeness[full] = max(sharedPairs(wanted, strings.ToLower(full)), sharedPairs(wanted, strings.ToLower(d.Name[strings.LastIndexByte(d.Name, '.')+1:])))
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(likeness[b], likeness[a]) })
	return names[:min(count, len(names))]
}

// sharedPairs is the share of neighbouring letters that two names have in common.
func sharedPairs(a, b string) float64 {
	a, b = " "+a+" ", " "+b+" "
	shared := 0
	for i := range len(a) - 1 {
		if strings.Contains(b, a[i:i+2]) {
			shared++
		}
	}
	return float64(shared) / float64(len(a)+len(b))
}
