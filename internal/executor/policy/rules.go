package policy

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/config"
	"tend/internal/process/shell"
	"tend/internal/tool"
)

// Rules are the user's lasting decisions. Deny beats ask, and ask beats allow.
// The zero value has none.
type Rules struct {
	allow, ask, deny ruleList
	// flagged are the hosts of --allow-host.
	flagged []hostPattern
	saved   config.Saved
}

type ruleList struct {
	commands []shell.Phrase
	paths    []pathPattern
	hosts    []hostPattern
	tools    []string
}

// NewRules checks the rules of the settings. root and home anchor their paths.
func NewRules(settings config.Rules, root, home string) (Rules, error) {
	allow, allowErr := newRuleList("allow", settings.Allow, root, home)
	ask, askErr := newRuleList("ask", settings.Ask, root, home)
	deny, denyErr := newRuleList("deny", settings.Deny, root, home)
	return Rules{allow: allow, ask: ask, deny: deny}, cmp.Or(allowErr, askErr, denyErr)
}

func newRuleList(name string, given config.RuleList, root, home string) (ruleList, error) {
	bad := func(key, rule, advice string) (ruleList, error) {
		return ruleList{}, fault.New(fault.Invalid, "the setting rules.%s.%s has a bad entry, %q. %s", name, key, rule, advice)
	}
	list := ruleList{tools: given.Tools}
	for _, rule := range given.Commands {
		// A final star says what every rule means anyway, and other tools ask for it.
		phrase, ok := shell.ParsePhrase(strings.TrimSuffix(strings.TrimSuffix(strings.TrimSpace(rule), " *"), ":*"))
		list.commands = append(list.commands, phrase)
		if !ok {
			return bad("commands", rule, `Give the first words of one command, without wildcards, such as "git push".`)
		}
	}
	for _, rule := range given.Paths {
		pattern, ok := newPathPattern(rule, root, home)
		list.paths = append(list.paths, pattern)
		if !ok {
			return bad("paths", rule, `Give a name or a glob, such as "docs" or "src/**/*.lock".`)
		}
	}
	for _, rule := range given.Hosts {
		pattern, ok := newHostPattern(rule)
		list.hosts = append(list.hosts, pattern)
		if !ok {
			return bad("hosts", rule, `Give a host without a scheme or a path, such as "example.com", "*.example.com" or "localhost:3000".`)
		}
	}
	for _, rule := range given.Tools {
		if _, err := path.Match(rule, ""); err != nil || rule == "" {
			return bad("tools", rule, `Give a tool's name or a glob, such as "bash" or "mcp__github__*".`)
		}
	}
	return list, nil
}

// UnknownTools returns the rules that fit none of the tools, and so may be
// misspelt. A server's tools are known only once it runs.
func (r Rules) UnknownTools(tools []*tool.Tool) []string {
	return slices.DeleteFunc(slices.Concat(r.allow.tools, r.ask.tools, r.deny.tools), func(rule string) bool {
		return strings.HasPrefix(rule, "mcp__") || slices.ContainsFunc(tools, func(t *tool.Tool) bool { return namesTool(rule, t) })
	})
}

func namesTool(pattern string, t *tool.Tool) bool {
	matches := func(name string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	}
	return matches(t.Name) || t.Group != "" && matches(t.Group) || slices.ContainsFunc(t.Aliases, matches)
}

// tool returns the rule that names a tool, or "".
func (l ruleList) tool(t *tool.Tool) string {
	if i := slices.IndexFunc(l.tools, func(rule string) bool { return namesTool(rule, t) }); i >= 0 {
		return l.tools[i]
	}
	return ""
}

// command returns the rule that describes one of the commands best.
func (l ruleList) command(commands []shell.Command) (rule shell.Phrase, match shell.Match) {
	for _, command := range commands {
		for _, phrase := range l.commands {
			if found := phrase.Describes(command); found > match {
				rule, match = phrase, found
			}
		}
	}
	return rule, match
}

func deniedByRule(what string, rule any) error {
	return fault.New(fault.Denied, "the user's rule `%s` forbids %s, and nothing was done. Do not look for another way; tell the user.", rule, what)
}

func askedByRule(rule any) string { return fmt.Sprintf("The rule `%s` asks every time.", rule) }
