package scripts

import (
	"path/filepath"
	"regexp"
	"strings"
	"sync"
)

// justSyntax is compiled when a justfile is first read.
var justSyntax = sync.OnceValue(func() (s struct{ assignment, recipe, name, quoted, insertion *regexp.Regexp }) {
	const quoted = `"(?:[^"\\]|\\.)*"|'[^']*'`
	s.assignment = regexp.MustCompile(`^(?:(export|alias|set)\s+)?([\w-]+)\s*:=`)
	s.recipe = regexp.MustCompile(`(?s)^@?([A-Za-z_][\w-]*)((?:` + quoted + `|[^:"'])*):(.*)`)
	s.name = regexp.MustCompile(`[A-Za-z_][\w-]*`)
	s.quoted = regexp.MustCompile(quoted)
	s.insertion = regexp.MustCompile(`\{\{.*?\}\}`)
	return s
})

func parseJustfile(r *reader, content string) error {
	syntax := justSyntax()
	var current *entry
	// attributes stand above the next recipe. fence is what ends a text of several lines.
	attributes := ""
	fence := ""
	isRecipe := false
	for _, line := range logicalLines(content) {
		trimmed := strings.TrimSpace(line)
		assignment, recipe := syntax.assignment.FindStringSubmatch(line), syntax.recipe.FindStringSubmatch(line)
		switch {
		case fence != "":
			current.written += line + "\n"
			if strings.Contains(line, fence) {
				fence = ""
			}
		case trimmed == "" || line[0] == '#':
		case (line[0] == ' ' || line[0] == '\t') && current != nil:
			current.written += line + "\n"
			if isRecipe {
				current.addJustCommand(trimmed)
			}
		case line[0] == '[':
			attributes += line + "\n"
		case assignment != nil:
			current = r.addJustValue(assignment, line)
			isRecipe = false
			fence = openFence(line)
			attributes = ""
		case recipe != nil:
			current, isRecipe = r.entry(recipe[1]), true
			dependencies, _, _ := strings.Cut(syntax.quoted.ReplaceAllString(recipe[3], ""), "#")
			current.written += attributes + line + "\n"
			current.needs = append(current.needs, syntax.name.FindAllString(dependencies, -1)...)
			current.useVariables(recipe[2] + dependencies)
			current.unlisted, attributes = recipe[1][0] == '_' || strings.Contains(attributes, "private"), ""
		case strings.HasPrefix(line, "import"):
			r.includeIfReadable(filepath.Dir(r.current), strings.Trim(syntax.quoted.FindString(line), `"'`), trimmed)
		}
	}
	return nil
}

// addJustValue adds a variable, a setting or an alias.
func (r *reader) addJustValue(assignment []string, line string) *entry {
	keyword := assignment[1]
	name := assignment[2]
	value := line[len(assignment[0]):]
	if keyword != "alias" {
		name = variablePrefix + name
	}
	e := r.entry(name)
	e.written += line + "\n"
	if keyword == "alias" {
		e.needs, e.unlisted = strings.Fields(value), true
		return e
	}
	// just works out every variable before it runs anything, and backticks run commands.
	e.useVariables(value)
	if keyword != "" || strings.Contains(value, "`") || strings.Contains(value, "shell(") {
		r.entry(always).needs = append(r.entry(always).needs, name)
	}
	return e
}

func openFence(line string) string {
	for _, fence := range []string{`"""`, "'''", "```"} {
		if strings.Count(line, fence)%2 == 1 {
			return fence
		}
	}
	return ""
}

func (e *entry) useVariables(expression string) {
	for _, name := range justSyntax().name.FindAllString(expression, -1) {
		e.needs = append(e.needs, variablePrefix+name)
	}
}

func (e *entry) addJustCommand(command string) {
	for _, insertion := range justSyntax().insertion.FindAllString(command, -1) {
		e.useVariables(insertion)
	}
	command = strings.TrimLeft(command, "@-")
	if command == "" || command[0] == '#' {
		return
	}
	e.commands = append(e.commands, command)
	if _, recipes, calls := strings.Cut(command, "just "); calls {
		e.needs = append(e.needs, strings.Fields(recipes)...)
	}
}
