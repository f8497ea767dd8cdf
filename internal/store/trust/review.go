package trust

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"tend/internal/config"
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
}

// Review describes the content. Variables stay as written, so that no secret is shown.
func (c *Content) Review(standing Standing) Review {
	r := Review{Standing: standing, Folder: c.dir}
	r.addSettings(c)
	r.addServers(c)
	described := []string{config.SettingsName, config.ServersFile}
	for _, m := range config.LoadManifests(c) {
		described = append(described, m.File)
		if m.Problem != nil {
			r.Problems = append(r.Problems, m.Problem.Error())
		} else {
			r.Starts = append(r.Starts, fmt.Sprintf("the tool %s, when it is called and approved: %s", m.Name, m.Command.Script+commandLine(m.Command.Words)))
		}
	}
	for _, name := range c.Names() {
		if isSkill, _ := path.Match("skills/*/SKILL.md", name); isSkill {
			r.Skills = append(r.Skills, name)
		} else if !slices.Contains(described, name) {
			r.Others = append(r.Others, name)
		}
	}
	return r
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
		case a.Key == "provider", a.Key == "model", a.Key == "api", strings.HasSuffix(last, "url"):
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

func (r *Review) addServers(c *Content) {
	servers, err := config.LoadServers(c)
	if err != nil {
		r.Problems = append(r.Problems, err.Error())
	}
	for _, s := range servers {
		switch {
		case s.Disabled:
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
