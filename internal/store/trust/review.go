package trust

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"tend/internal/config"
	"tend/internal/files/workspace"
	"tend/internal/process/shell"
)

// Review is what some content would do, for a person to read before they accept it.
type Review struct {
	Standing
	Folder string `json:"folder"`
	// Starts are programs and connections, Grants what would pass without a
	// question, and Redirects where the conversation would go.
	Starts    []string `json:"starts,omitempty"`
	Grants    []string `json:"grants,omitempty"`
	Redirects []string `json:"redirects,omitempty"`
	Sets      []string `json:"sets,omitempty"`
	// Skills are instructions for the model.
	Skills []string `json:"skills,omitempty"`
	// Others are the files that tend does not read itself.
	Others   []string `json:"other_files,omitempty"`
	Problems []string `json:"problems,omitempty"`
	// Scripts are the project's files that a hook or server names.
	Scripts []string `json:"scripts,omitempty"`
	// Unused is what other agents understand and tend does not.
	Unused []string `json:"not_understood,omitempty"`
}

// Describe reviews the folder and the shared set-up. Variables stay as written, so that no secret is shown.
func Describe(folder, shared *Content, standing Standing) Review {
	r := Review{Standing: standing, Folder: folder.dir}
	if !shared.Empty() {
		r.Folder = shared.dir
	}
	r.addFolder(folder)
	disabled := r.addShared(shared)
	r.addServers(folder, nil)
	r.addServers(shared, disabled)
	for _, c := range []*Content{folder, shared} {
		for _, h := range c.hooks() {
			r.Starts = append(r.Starts, fmt.Sprintf("a hook at %s, without a question: %s", strings.TrimSpace(h.event+" "+h.matcher), h.command))
		}
		r.Scripts = append(r.Scripts, slices.Sorted(maps.Keys(c.scripts))...)
	}
	return r
}

// addShared returns the names of the servers that its settings switch off.
func (r *Review) addShared(c *Content) (disabled []string) {
	files, problems := config.LoadClaudeSettings(c)
	for _, problem := range slices.Concat(c.Problems, problems) {
		r.Problems = append(r.Problems, problem.Error())
	}
	for _, file := range files {
		p := c.Permissions(file)
		r.Grants = append(r.Grants, describeRules("allow", p.Rules.Allow)...)
		r.Sets = slices.Concat(r.Sets, describeRules("ask", p.Rules.Ask), describeRules("deny", p.Rules.Deny), describeList("private", p.Private))
		r.Unused = append(r.Unused, c.NotUnderstood(file)...)
		disabled = append(disabled, file.DisabledServers...)
	}
	for _, name := range c.Names() {
		if path.Base(name) == "SKILL.md" || strings.HasPrefix(name, config.ClaudeCommands+"/") {
			r.Skills = append(r.Skills, name)
		} else if !slices.Contains(sharedFiles, name) {
			r.Others = append(r.Others, name)
		}
	}
	return disabled
}

// NotUnderstood names the rules and the keys of a file that have no effect.
func (c *Content) NotUnderstood(file config.ClaudeSettings) []string {
	lines := c.Permissions(file).Untranslated
	if len(file.Unused) > 0 {
		lines = append(lines, "tend does not use "+strings.Join(file.Unused, ", "))
	}
	for i, line := range lines {
		lines[i] = workspace.Name(c.root, file.Path) + ": " + line
	}
	return lines
}

func describeRules(answer string, list config.RuleList) []string {
	key := "rules." + answer
	return slices.Concat(describeList(key+".commands", list.Commands), describeList(key+".paths", list.Paths),
		describeList(key+".hosts", list.Hosts), describeList(key+".tools", list.Tools))
}

func describeList(key string, values []string) []string {
	if len(values) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%s = %q", key, values)}
}

func (r *Review) addFolder(c *Content) {
	r.addSettings(c)
	if _, err := config.ReadJSON(c, config.HooksFile); err != nil {
		r.Problems = append(r.Problems, err.Error())
	}
	described := []string{config.SettingsName, config.ServersFile, config.HooksFile}
	for _, m := range config.LoadManifests(c) {
		described = append(described, m.File)
		if m.Problem != nil {
			r.Problems = append(r.Problems, m.Problem.Error())
		} else {
			r.Starts = append(r.Starts, fmt.Sprintf("the tool %s, when it is called and approved: %s", m.Name, m.Command.Script+commandLine(m.Command.Words)))
		}
	}
	for _, name := range c.Names() {
		if isSkill, _ := path.Match("skills/*/SKILL.md", name); isSkill || strings.HasPrefix(name, "commands/") {
			r.Skills = append(r.Skills, name)
		} else if !slices.Contains(described, name) {
			r.Others = append(r.Others, name)
		}
	}
}

func (r *Review) addSettings(c *Content) {
	assignments, err := config.Assignments(c)
	if err != nil {
		r.Problems = append(r.Problems, err.Error())
	}
	for _, a := range assignments {
		line := a.Key + " = " + a.Value
		switch last := a.Key[strings.LastIndexByte(a.Key, '.')+1:]; {
		case a.Key == "base_url":
			r.Redirects = append(r.Redirects, line+": your messages, your files and your key go there")
		case a.Key == "provider", a.Key == "model", a.Key == "api", strings.HasPrefix(a.Key, "headers."), strings.HasSuffix(last, "url"):
			r.Redirects = append(r.Redirects, line)
		case strings.HasPrefix(a.Key, "rules.allow."), strings.HasPrefix(a.Key, "sandbox."), a.Key == "private" && strings.Contains(a.Value, `"!`):
			r.Grants = append(r.Grants, line)
		case last == "command":
			r.Starts = append(r.Starts, line)
		default:
			r.Sets = append(r.Sets, line)
		}
	}
}

func (r *Review) addServers(c *Content, disabled []string) {
	servers, err := config.LoadServers(c.Servers())
	if err != nil {
		r.Problems = append(r.Problems, err.Error())
	}
	for _, s := range servers {
		switch {
		case s.Disabled || slices.Contains(disabled, s.Name):
			r.Sets = append(r.Sets, "the MCP server "+s.Name+" is switched off")
		case s.Problem != nil:
			r.Problems = append(r.Problems, s.Problem.Error())
		default:
			r.Starts = append(r.Starts, "the MCP server "+s.Name+", without a question: "+describeServer(s))
		}
	}
}

func describeServer(s config.Server) string {
	var parts []string
	if s.Type == config.Stdio {
		for _, name := range slices.Sorted(maps.Keys(s.Env)) {
			parts = append(parts, name+"="+shell.Quote(string(s.Env[name])))
		}
		parts = append(parts, commandLine(slices.Concat([]config.Word{config.Word(s.Command)}, s.Args)))
		if s.Cwd != "" {
			parts = append(parts, "(in "+s.Cwd+")")
		}
		return strings.Join(parts, " ")
	}
	parts = append(parts, s.URL)
	for _, name := range slices.Sorted(maps.Keys(s.Headers)) {
		parts = append(parts, fmt.Sprintf("(sending %s: %s)", name, s.Headers[name]))
	}
	if client := strings.TrimSpace(s.OAuth.ClientID + " " + s.OAuth.ClientSecret); client != "" {
		parts = append(parts, "(signing in as "+client+")")
	}
	return strings.Join(parts, " ")
}

func commandLine(words []config.Word) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = shell.Quote(string(word))
	}
	return strings.Join(quoted, " ")
}
