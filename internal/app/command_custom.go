package app

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"tend/internal/agent"
	"tend/internal/base/text"
	"tend/internal/config"
)

// shadowedPrefix goes before the name of a custom command that one of tend's own has too.
const shadowedPrefix = "custom:"

// customCommand is a command from a Markdown file.
type customCommand struct {
	config.Template
	name, path string
	isSkill    bool
}

// commandFolder is a folder of a source that holds commands.
type commandFolder struct {
	source config.Source
	name   string
}

// commandFolders returns a trusted project's, then the user's.
func (p *Project) commandFolders() []commandFolder {
	var folders []commandFolder
	for _, source := range p.sources {
		folders = append(folders, commandFolder{source, "commands"})
	}
	if p.shared.content != nil {
		folders = slices.Insert(folders, len(folders)-1, commandFolder{p.shared.content, config.ClaudeCommands})
	}
	if p.options.Home != "" {
		folders = append(folders, commandFolder{config.Own(p.options.Home), config.ClaudeCommands})
	}
	return folders
}

// readCommands returns the custom commands. Of two with one name, the first wins.
func (p *Project) readCommands(notify func(string, ...any)) []customCommand {
	var found []customCommand
	for _, folder := range p.commandFolders() {
		for _, file := range folder.source.Tree(folder.name) {
			name := strings.TrimSuffix(strings.TrimPrefix(file, folder.name+"/"), ".md")
			name = strings.Join(strings.Fields(strings.ReplaceAll(name, "/", ":")), "-")
			taken := slices.ContainsFunc(found, func(c customCommand) bool { return strings.EqualFold(c.name, name) })
			if taken || path.Ext(file) != ".md" || strings.HasPrefix(path.Base(file), ".") {
				continue
			}
			command := customCommand{name: name, path: folder.source.Path(file)}
			data, err := folder.source.File(file)
			if err == nil {
				command.Template, err = config.ParseTemplate(data)
			}
			switch {
			case err != nil:
				notify("The command %s was left out: %s.", command.path, strings.TrimSuffix(err.Error(), "."))
			case command.Body == "":
				notify("The command %s was left out: it has no text.", command.path)
			default:
				found = append(found, command)
			}
		}
	}
	return found
}

// CustomCommands returns the custom commands, then the skills. It starts nothing.
func (p *Project) CustomCommands() []Command {
	var problems []string
	found := p.readCommands(func(format string, args ...any) { problems = append(problems, fmt.Sprintf(format, args...)) })
	p.commandsNoted.Do(func() {
		for _, problem := range problems {
			p.Notify(problem)
		}
	})
	for _, skill := range p.skills().Load(func(string, ...any) {}) { // the first turn reports the broken ones
		found = append(found, customCommand{Template: skill.Template, name: skill.Name, isSkill: true})
	}
	var list []Command
	for _, custom := range found {
		name := custom.typedName()
		if _, taken := FindCommand(list, name); !taken {
			list = append(list, custom.command(name))
		}
	}
	return list
}

// typedName is what a person types after the slash.
func (c customCommand) typedName() string {
	name := text.VisibleLine(c.name)
	if _, shadowed := FindCommand(commands(), name); shadowed {
		return shadowedPrefix + name
	}
	return name
}

func (c customCommand) command(name string) Command {
	firstLine, _, _ := strings.Cut(c.Body, "\n")
	return Command{
		Name: name, anyArgument: true, Usage: text.VisibleLine(c.ArgumentHint),
		Summary: text.VisibleLine(text.Clip(cmp.Or(c.Description, strings.TrimLeft(firstLine, "# ")), 100)),
		Run: func(_ context.Context, _ *Conversation, typed string) (Reply, error) {
			if c.isSkill { // whose $1 is more likely a script's
				return Prompt(fmt.Sprintf("Follow this skill. Its other files are at %s://%s/FILE.\n\n%s", agent.SkillScheme, c.name, c.Fill(typed, false))), nil
			}
			return Prompt(c.Fill(typed, true)), nil
		},
	}
}

// ExpandCommand returns a task that names a custom command or a skill as that one's text, and any other as it is.
func (c *Conversation) ExpandCommand(ctx context.Context, task agent.Message) agent.Message {
	name, argument, isCommand := SplitCommand(strings.TrimSpace(task.Text))
	if !isCommand {
		return task
	}
	list := c.project.CustomCommands()
	for _, name := range []string{name, shadowedPrefix + name} {
		if command, found := FindCommand(list, name); found {
			reply, _ := command.Run(ctx, c, argument) // filling in cannot fail
			expanded := Prompt(reply.String()).Message()
			task.Text = expanded.Text
			task.Literal = expanded.Literal
			break
		}
	}
	return task
}

// skills returns those of a trusted project, then the user's own.
func (p *Project) skills() agent.Skills {
	skills := agent.Skills{Private: p.settings.Private}
	for _, source := range p.sources {
		skills.Folders = append(skills.Folders, source.Path("skills"))
	}
	for _, name := range []string{config.AgentsSkills, config.ClaudeSkills} {
		if shared := p.shared.content; shared != nil && len(shared.Tree(name)) > 0 {
			skills.Folders = slices.Insert(skills.Folders, slices.Index(skills.Folders, config.Own(p.folders.Config).Path("skills")), shared.Path(name))
		}
		if p.options.Home != "" {
			skills.Folders = append(skills.Folders, config.Own(p.options.Home).Path(name))
		}
	}
	return skills
}

// ownInstructions returns where the user's own may be.
func (p *Project) ownInstructions() []string {
	names := []string{filepath.Join(p.folders.Config, "AGENTS.md")}
	if home := p.options.Home; home != "" {
		names = append(names, filepath.Join(home, ".claude", "CLAUDE.md"), filepath.Join(home, ".codex", "AGENTS.md"))
	}
	return names
}
