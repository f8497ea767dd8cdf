package app

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tend/internal/base/text"
	"tend/internal/config"
	"tend/internal/executor/hook"
)

// unreadFiles are parts of other agents' set-ups that tend has no use for.
var unreadFiles = []string{"CLAUDE.local.md", ".claude/agents", ".claude/rules", ".codex/config.toml", "opencode.json", "opencode.jsonc", ".opencode"}

// inventory lists what was loaded from where, then what was not. It is safe during a turn.
func (p *Project) inventory() []Check {
	var loaded, problems []Check
	add := func(kind, format string, args ...any) { loaded = append(loaded, passed(kind, format, args...)) }
	note := func(format string, args ...any) { problems = append(problems, limited("left out", format, args...)) }
	for _, name := range p.Conversation().InstructionFiles(note) {
		add("instructions", "%s", name)
	}
	for _, skill := range p.skills().Load(note) {
		add("skill", "%s, from %s", skill.Name, p.Workspace.Name(skill.Folder))
	}
	for _, command := range p.readCommands(note) {
		add("command", "/%s, from %s", command.typedName(), p.Workspace.Name(command.path))
		if strings.Contains(command.Body, "!`") {
			note("%s: tend does not run its !`…` commands; the model gets them as text.", p.Workspace.Name(command.path))
		}
	}
	for _, server := range p.servers {
		if server.Config.Problem != nil {
			note("%v", server.Config.Problem)
			continue
		}
		add("MCP server", "%s, from %s", server.Config.Name, p.Workspace.Name(server.Config.Source.Path(config.ServersFile)))
	}
	for _, file := range p.readHookFiles(func(notice string) { note("%s", notice) }) {
		hooks, err := hook.Parse(p.Workspace.Name(file.Path), file.Content)
		if err != nil {
			note("%v.", err)
		}
		for _, h := range hooks {
			add("hooks", "%s, from %s", p.Secrets.Text(h.String()), h.Path)
		}
	}
	for _, source := range p.ruleSources {
		if len(ruleLines(source.rules)) > 0 {
			add("rules", "%s", p.Workspace.Name(source.name))
		}
	}
	for _, notice := range slices.Concat(p.leftOut, p.notUnderstood()) {
		note("%s", notice)
	}
	checks := slices.Concat(loaded, problems)
	for i := range checks {
		checks[i].Detail = text.VisibleLine(checks[i].Detail)
	}
	return checks
}

func (p *Project) notUnderstood() []string {
	var lines []string
	for _, file := range p.shared.settings {
		lines = append(lines, p.shared.content.NotUnderstood(file)...)
	}
	for _, name := range unreadFiles {
		if _, err := os.Lstat(filepath.Join(p.Workspace.Root, name)); err == nil {
			lines = append(lines, fmt.Sprintf("%s: tend does not read it.", name))
		}
	}
	return lines
}
