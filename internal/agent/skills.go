package agent

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/config"
	"tend/internal/files/workspace"
)

const (
	// SkillScheme is what a skill's address starts with, before "://".
	SkillScheme = "skill"
	skillFile   = "SKILL.md"
)

// Skills are instructions that a model reads when it needs them. Each is a
// folder with a SKILL.md, and goes by the name of that folder.
type Skills struct {
	// Folders hold skills. Of two with one name, the first wins.
	Folders []string
	// Private adds to the patterns of the files that cannot be read.
	Private []string
}

// Find resolves NAME or NAME/FILE, and is the reader of skill:// addresses. The
// skill's folder is a root of its own, so no name or link leads out of it.
func (s Skills) Find(address string) (workspace.Path, error) {
	name, file, _ := strings.Cut(address, "/")
	folders := s.byName()
	if folders[name] == "" {
		return workspace.Path{}, fault.New(fault.NotFound, "there is no skill %q. Use a name from the list of skills.", text.Clip(name, 80))
	}
	view, err := s.view(folders[name])
	if err != nil {
		return workspace.Path{}, err
	}
	path, err := view.Existing(cmp.Or(file, skillFile), workspace.Read)
	path.Name = SkillScheme + "://" + name + "/" + path.Name
	return path, err
}

func (s Skills) view(folder string) (*workspace.View, error) {
	files, err := workspace.Open(workspace.Options{Root: folder, Private: s.Private})
	if err != nil {
		return nil, err
	}
	return files.View(), nil
}

// byName returns the folder of each skill.
func (s Skills) byName() map[string]string {
	folders := map[string]string{}
	for _, parent := range slices.Backward(s.Folders) {
		entries, _ := os.ReadDir(parent) // most people have no such folder
		for _, entry := range entries {
			folder := filepath.Join(parent, entry.Name())
			if _, err := os.Lstat(filepath.Join(folder, skillFile)); err == nil {
				folders[entry.Name()] = folder
			}
		}
	}
	return folders
}

// Skill is one that could be read.
type Skill struct {
	config.Template
	Name, Folder string
}

// Load reads the skills, in the order of their names, and tells of those that are broken.
func (s Skills) Load(notify func(format string, args ...any)) []Skill {
	folders := s.byName()
	var skills []Skill
	for _, name := range slices.Sorted(maps.Keys(folders)) {
		template, err := s.read(folders[name], notify)
		if err != nil {
			notify("The skill %s was left out: %s.", filepath.Join(folders[name], skillFile), strings.TrimSuffix(err.Error(), "."))
			continue
		}
		skills = append(skills, Skill{template, name, folders[name]})
	}
	return skills
}

func (s Skills) read(folder string, notify func(string, ...any)) (config.Template, error) {
	const longest = 1 << 20
	if strings.ContainsAny(filepath.Base(folder), ":#") {
		return config.Template{}, errors.New("its folder's name has a : or a #. Rename the folder")
	}
	view, err := s.view(folder)
	if err != nil {
		return config.Template{}, err
	}
	content, err := readText(view, skillFile, filepath.Join(folder, skillFile), longest, notify)
	if err != nil {
		return config.Template{}, err
	}
	template, err := config.ParseTemplate([]byte(content))
	if err == nil && template.Description == "" {
		err = errors.New("it has no description. Begin the file with the lines `---`, `description: when to use it` and `---`")
	}
	return template, err
}

// skillList returns the prompt's section on skills, if there are any. Once the
// list takes half of what a result may, the others get only their names.
func (a *Agent) skillList() []string {
	const longestDescription = 1024
	var lines, used []string
	budget := a.Executor.Budget() / 2
	for _, skill := range a.Skills.Load(a.notify) {
		if skill.PersonOnly {
			continue
		}
		description := text.Clip(skill.Description, longestDescription)
		line := "- " + text.VisibleLine(skill.Name)
		budget -= len(line) + len(description)
		if budget >= 0 {
			line += ": " + description
		}
		if parent := filepath.Dir(skill.Folder); !slices.Contains(used, parent) {
			used = append(used, parent)
		}
		lines = append(lines, line)
	}
	if len(lines) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("The user has these skills. When one fits the task, first read skill://NAME and follow it. Its other files are at skill://NAME/FILE, and for commands under %s.\n%s",
		strings.Join(used, " or "), strings.Join(lines, "\n"))}
}
