package trust

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"tend/internal/config"
	"tend/internal/process/shell"
)

// Permissions are Claude Code's, in tend's terms. None allows more than it did there.
type Permissions struct {
	Rules   config.Rules
	Private []string
	// Untranslated names each entry that has no effect, and why.
	Untranslated []string

	root, home string
}

var toolNames = map[string][]string{
	"Read": {"read"}, "Grep": {"grep"}, "Glob": {"find"}, "LS": {"ls"}, "WebSearch": {"web_search"},
	"Task": {"delegate"}, "Agent": {"delegate"}, "TodoWrite": {"todo"},
}

// Permissions translates those of one of the content's files.
func (c *Content) Permissions(settings config.ClaudeSettings) Permissions {
	p := Permissions{root: c.root, home: c.home}
	translate := func(answer string, entries []string, list *config.RuleList) {
		for _, entry := range entries {
			if why := p.add(answer, strings.TrimSpace(entry), list); why != "" {
				p.Untranslated = append(p.Untranslated, answer+" "+entry+": "+why)
			}
		}
	}
	translate("deny", settings.Permissions.Deny, &p.Rules.Deny)
	translate("ask", settings.Permissions.Ask, &p.Rules.Ask)
	translate("allow", settings.Permissions.Allow, &p.Rules.Allow)
	return p
}

// add returns why an entry does not translate, or "".
func (p *Permissions) add(answer, entry string, list *config.RuleList) string {
	name, rest, opened := strings.Cut(entry, "(")
	pattern, closed := strings.CutSuffix(rest, ")")
	pattern = strings.TrimSpace(pattern)
	whole := pattern == "" || pattern == "*"
	_, badGlob := path.Match(name, "")
	switch {
	case opened && !closed:
		return "its bracket is not closed"
	case name == "Bash" && whole && answer == "allow":
		list.Tools = append(list.Tools, "bash")
	case name == "Bash" && whole:
		list.Tools = append(list.Tools, "bash", "pty", "package_script")
	case name == "Bash":
		return addCommand(list, pattern, answer == "allow")
	case slices.Contains([]string{"Edit", "Write", "MultiEdit", "NotebookEdit"}, name):
		return addPath(list, name, pattern)
	case name == "WebFetch":
		return addHost(list, pattern)
	case slices.Contains([]string{"Read", "Grep", "Glob", "LS"}, name) && answer == "allow":
		// Reading in the roots needs no rule.
	case name == "Read" && !whole && answer == "deny":
		return p.addPrivate(pattern)
	case whole && toolNames[name] != nil:
		list.Tools = append(list.Tools, toolNames[name]...)
	case whole && strings.HasPrefix(name, "mcp__") && badGlob == nil:
		list.Tools = append(list.Tools, name)
	default:
		return "tend has no such rule"
	}
	return ""
}

func addCommand(list *config.RuleList, pattern string, allows bool) string {
	start, open := strings.CutSuffix(pattern, "*")
	midWord := open && !strings.HasSuffix(start, ":") && !strings.HasSuffix(start, " ")
	start = strings.TrimSpace(strings.TrimSuffix(start, ":"))
	if allows && !open && !strings.Contains(start, "*") {
		return "tend's rule would allow further arguments too. End it with :* if that is fine"
	}
	if !allows { // ask and deny rules find their words among others
		start = strings.ReplaceAll(start, " * ", " ")
	}
	phrase, ok := shell.ParsePhrase(start)
	if !ok || strings.Contains(start, "*") || allows && midWord && strings.TrimRight(start, "/-_.=") != start {
		return "tend's rules take the first words of one command, without wildcards"
	}
	if midWord && !allows {
		phrase[len(phrase)-1] += "*"
		start = phrase.String()
	}
	list.Commands = append(list.Commands, start)
	// Scripts are named in families, such as deploy and deploy:prod.
	namesScript := slices.Contains(phrase, "run") || slices.Contains([]string{"yarn", "pnpm", "rake"}, phrase[0])
	if !allows && namesScript && strings.HasSuffix(pattern, ":*") {
		phrase[len(phrase)-1] += ":*"
		list.Commands = append(list.Commands, phrase.String())
	}
	return ""
}

func addPath(list *config.RuleList, tool, pattern string) string {
	switch {
	case pattern == "" && tool == "NotebookEdit":
		pattern = "*.ipynb"
	case pattern == "":
		pattern = "**"
	case strings.HasPrefix(pattern, "//"):
		pattern = pattern[1:]
	case strings.HasPrefix(pattern, "/"):
		pattern = "." + pattern
	}
	if strings.HasPrefix(pattern, "!") || strings.Trim(pattern, "/") == "" || !doublestar.ValidatePattern(pattern) {
		return "it is not a glob"
	}
	list.Paths = append(list.Paths, pattern)
	return ""
}

func addHost(list *config.RuleList, pattern string) string {
	host, named := strings.CutPrefix(strings.ToLower(pattern), "domain:")
	host = strings.TrimSpace(host)
	labels := strings.Split(strings.TrimPrefix(host, "*."), ".")
	isBad := func(label string) bool {
		return label == "" || strings.Trim(label, "abcdefghijklmnopqrstuvwxyz0123456789-") != ""
	}
	switch {
	case pattern == "" || host == "*":
		host = "*"
	case !named || slices.ContainsFunc(labels, isBad):
		return "it names no host, as domain:example.com does"
	}
	list.Hosts = append(list.Hosts, host)
	return ""
}

// addPrivate spells out the folder that a pattern starts in, as a private pattern matches at any depth.
func (p *Permissions) addPrivate(pattern string) string {
	folder, glob := p.root, strings.TrimPrefix(pattern, "./")
	if rest, ok := strings.CutPrefix(pattern, "//"); ok {
		folder, glob = "", rest
	} else if rest, ok := strings.CutPrefix(pattern, "~/"); ok {
		folder, glob = p.home, rest
	} else if !strings.Contains(strings.TrimSuffix(pattern, "/"), "/") {
		folder = ""
	}
	glob = strings.Trim(glob, "/")
	if rest, ok := strings.CutPrefix(glob, "**/"); ok && rest != "*" {
		folder, glob = "", rest
	}
	glob = strings.TrimSuffix(strings.TrimSuffix(glob, "/**/*"), "/**")
	if _, err := path.Match(glob, ""); err != nil || strings.Trim(glob, "./") == "" || strings.Contains(glob, "**") || strings.ContainsAny(glob, "{!~") {
		return "a private pattern has ** only at its start or end, and no braces"
	}
	literal := strings.NewReplacer(`\`, `\\`, "[", `\[`, "*", `\*`, "?", `\?`)
	if folder != "" || strings.HasPrefix(pattern, "//") || !namesPartOf(p.root, glob) {
		p.Private = append(p.Private, path.Join(literal.Replace(filepath.ToSlash(folder)), glob))
		return ""
	}
	// By itself, "tmp" would hide all of a project in /tmp.
	const levels = 8
	for depth := range levels {
		p.Private = append(p.Private, path.Join(literal.Replace(filepath.ToSlash(p.root)), strings.Repeat("*/", depth), glob))
	}
	return ""
}

func namesPartOf(folder, glob string) bool {
	return doublestar.MatchUnvalidated("**/"+strings.ToLower(glob)+"/**", strings.ToLower(filepath.ToSlash(folder))+"/x")
}
