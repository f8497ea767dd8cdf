package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/config"
	"tend/internal/executor/policy"
	"tend/internal/process/shell"
)

var rulesCommand = Command{Name: "rules", Usage: "[remove [RULE]]", Summary: "list the rules, or remove a saved one", Run: rules}

func rules(ctx context.Context, c *Conversation, argument string) (Reply, error) {
	verb, name, _ := strings.Cut(argument, " ")
	switch strings.ToLower(verb) {
	case "":
		return c.project.listRules()
	case "remove":
		return c.removeRule(ctx, strings.TrimSpace(name))
	}
	return nil, fault.New(fault.Invalid, "/rules takes remove and a saved rule, such as `/rules remove go test`. Alone, it lists them.")
}

// savedRule is a saved rule as it is listed. Its name, unlike a number, still means it after another tend has saved one.
type savedRule struct {
	config.SavedRule
	kind, name string
}

// readSaved returns the saved rules, and a line for each file that holds none.
func (p *Project) readSaved() (saved []savedRule, problems []string) {
	for _, entry := range p.Saved.Entries() {
		switch {
		case entry.Problem != nil:
			problems = append(problems, fmt.Sprintf("%s allows nothing, as %v", entry.Path, entry.Problem))
		case entry.Undoable:
			saved = append(saved, savedRule{entry.SavedRule, "start in mode", string(policy.Undoable)})
		case entry.Host != "":
			saved = append(saved, savedRule{entry.SavedRule, "allow host", entry.Host})
		default:
			saved = append(saved, savedRule{entry.SavedRule, "allow command", shell.Phrase(entry.Command).String()})
		}
	}
	slices.SortFunc(saved, func(a, b savedRule) int { return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.name, b.name)) })
	return saved, problems
}

func ruleLine(kind, name string) string { return fmt.Sprintf("%-13s  %s", kind, name) }

func (p *Project) listRules() (Reply, error) {
	var out strings.Builder
	section := func(source string, lines []string) {
		if len(lines) > 0 {
			out.WriteString(text.VisibleLine(source) + "\n")
		}
		for _, line := range slices.Compact(lines) {
			out.WriteString("  " + text.VisibleLine(line) + "\n")
		}
	}
	saved, problems := p.readSaved()
	var lines []string
	for _, rule := range saved {
		lines = append(lines, ruleLine(rule.kind, rule.name))
	}
	section("Saved for this project (/rules remove takes one back)", append(lines, problems...))
	for _, source := range p.ruleSources {
		section("From "+source.name, ruleLines(source.rules))
	}
	section("From --allow-host", ruleLines(config.Rules{Allow: config.RuleList{Hosts: p.options.Hosts}}))
	return Text(cmp.Or(strings.TrimSuffix(out.String(), "\n"), "There are no rules. The answer s to a question saves one.")), nil
}

// ruleSource is a file of settings, with the rules that it had when tend started.
type ruleSource struct {
	name  string
	rules config.Rules
}

func ruleLines(rules config.Rules) []string {
	var lines []string
	add := func(kind string, names []string) {
		for _, name := range names {
			lines = append(lines, ruleLine(kind, name))
		}
	}
	addList := func(ruling string, list config.RuleList) {
		add(ruling+" command", list.Commands)
		add(ruling+" path", list.Paths)
		add(ruling+" host", list.Hosts)
		add(ruling+" tool", list.Tools)
	}
	addList("deny", rules.Deny)
	addList("ask", rules.Ask)
	addList("allow", rules.Allow)
	return lines
}

func (c *Conversation) removeRule(ctx context.Context, name string) (Reply, error) {
	p := c.project
	saved, _ := p.readSaved()
	if name == "" && len(saved) > 0 && p.front.Dialog != nil {
		var choices []Choice
		for _, rule := range saved {
			choices = append(choices, Choice{Label: rule.name, About: rule.kind})
		}
		chosen, err := p.front.Dialog.Choose(ctx, "Remove which rule?", choices)
		if err != nil {
			return nil, err
		}
		name = saved[chosen].name
	}
	if name == "" {
		return p.listRules()
	}
	saved = slices.DeleteFunc(saved, func(rule savedRule) bool { return text.OneLine(rule.name) != text.OneLine(name) })
	if len(saved) == 0 {
		return nil, fault.New(fault.NotFound, "no saved rule is %q. Give one as /rules lists it. A rule from a file goes when you delete it there.", name)
	}
	for _, rule := range saved {
		if err := p.Saved.Remove(rule.SavedRule); err != nil {
			return nil, err
		}
	}
	mode := c.Executor.Policy.Mode()
	if mode.Approve == policy.Undoable && slices.ContainsFunc(saved, func(rule savedRule) bool { return rule.Undoable }) {
		mode.Approve = policy.Ask
		c.SetMode(mode)
		return Text("Removed. tend asks first again."), nil
	}
	return Text("Removed the rule for `" + text.VisibleLine(name) + "`."), nil
}
