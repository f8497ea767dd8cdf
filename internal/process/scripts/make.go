package scripts

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// makeSyntax is compiled when a Makefile is first read.
var makeSyntax = sync.OnceValue(func() (s struct{ assignment, reference, call *regexp.Regexp }) {
	s.assignment = regexp.MustCompile(`^(?:(?:export|override|private)\s+)*([^\s:=#]+?)\s*(:{0,3}|[?+!])=`)
	s.reference = regexp.MustCompile(`\$[({](?:call\s+)?([\w.-]+)`)
	s.call = regexp.MustCompile(`\$[({]MAKE[)}]`)
	return s
})

func parseMakefile(r *reader, content string) error {
	var targets []*entry
	var defining *entry
	for _, line := range logicalLines(content) {
		trimmed := strings.TrimSpace(line)
		words := append(strings.Fields(trimmed), "", "")
		switch assignment := makeSyntax().assignment.FindStringSubmatch(trimmed); {
		case defining != nil:
			defining.addMakeLine(line)
			if words[0] == "endef" {
				defining = nil
			}
		case strings.HasPrefix(line, "\t") && targets != nil:
			for _, target := range targets {
				target.addMakeLine(line)
				target.addRecipe(trimmed)
			}
		case trimmed == "" || trimmed[0] == '#' || slices.Contains([]string{"ifeq", "ifneq", "ifdef", "ifndef", "else", "endif"}, words[0]):
			// A recipe goes on after these.
		case words[0] == "define":
			defining, targets = r.entry(variablePrefix+words[1]), nil
			defining.addMakeLine(line)
		case assignment != nil:
			variable := r.entry(variablePrefix + assignment[1])
			variable.addMakeLine(line)
			if assignment[2] == "!" || strings.Contains(line, "$(shell") || strings.HasSuffix(assignment[1], "SHELL") {
				r.entry(always).needs = append(r.entry(always).needs, variablePrefix+assignment[1])
			}
			targets = nil
		case slices.Contains([]string{"include", "-include", "sinclude"}, words[0]):
			names, _, _ := strings.Cut(trimmed[len(words[0]):], "#")
			for name := range strings.FieldsSeq(names) {
				r.includeIfReadable(r.folder, name, trimmed)
			}
		case strings.HasPrefix(trimmed, "$(shell"):
			r.entry(always).addMakeLine(line)
		default:
			targets = r.addRule(line)
		}
	}
	return nil
}

// addRule returns the targets of a rule's first line, or nil if it is none.
func (r *reader) addRule(line string) []*entry {
	head, recipe, _ := strings.Cut(line, ";")
	head, _, commented := strings.Cut(head, "#")
	names, prerequisites, isRule := strings.Cut(head, ":")
	if !isRule || strings.Count(names, "(") != strings.Count(names, ")") {
		return nil
	}
	targets := []*entry{}
	for name := range strings.FieldsSeq(strings.TrimSuffix(names, "&")) {
		if name == `\` || name[0] == '.' && name == strings.ToUpper(name) || strings.ContainsAny(name, "%$()") {
			continue
		}
		target := r.entry(name)
		target.addMakeLine(line)
		target.needs, target.unlisted = append(target.needs, strings.Fields(prerequisites)...), name[0] == '.'
		if recipe != "" && !commented {
			target.addRecipe(strings.TrimSpace(recipe))
		}
		targets = append(targets, target)
	}
	return targets
}

func (e *entry) addMakeLine(line string) {
	e.written += line + "\n"
	for _, reference := range makeSyntax().reference.FindAllStringSubmatch(line, -1) {
		e.needs = append(e.needs, variablePrefix+reference[1])
	}
}

func (e *entry) addRecipe(command string) {
	command = makeSyntax().call.ReplaceAllString(strings.TrimLeft(command, "@-+ "), "make")
	if command == "" || command[0] == '#' {
		return
	}
	e.commands = append(e.commands, strings.ReplaceAll(command, "$$", "$"))
	if _, targets, calls := strings.Cut(command, "make "); calls {
		e.needs = append(e.needs, strings.Fields(targets)...)
	}
}
