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

	"go.yaml.in/yaml/v3"

	"tend/internal/base/fault"
	"tend/internal/base/text"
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

// describeSkill returns the description in a skill's front matter, on one line.
func (a *Agent) describeSkill(folder string) (string, error) {
	const longestFront, longestDescription = 16 << 10, 1024
	if strings.ContainsAny(filepath.Base(folder), ":#") {
		return "", errors.New("its folder's name has a : or a #. Rename the folder")
	}
	view, err := a.Skills.view(folder)
	if err != nil {
		return "", err
	}
	content, err := a.readInstructions(view, skillFile, filepath.Join(folder, skillFile), longestFront)
	if err != nil {
		return "", err
	}
	var front struct{ Description string }
	if rest, ok := strings.CutPrefix(strings.TrimSpace(content), "---"); ok {
		rest, _, _ = strings.Cut(rest, "\n---")
		if err := yaml.Unmarshal([]byte(rest), &front); err != nil {
			return "", fmt.Errorf("its front matter is not YAML (%w). Put a description that has a colon in quotes", err)
		}
	}
	description := text.OneLine(front.Description)
	if description == "" {
		return "", errors.New("it has no description. Begin the file with the lines `---`, `description: when to use it` and `---`")
	}
	return text.Clip(description, longestDescription), nil
}

// skillList returns the prompt's section on skills, if there are any. Once the
// list takes half of what a result may, the others get only their names.
func (a *Agent) skillList() []string {
	folders := a.Skills.byName()
	var lines, used []string
	budget := a.Executor.Budget() / 2
	for _, name := range slices.Sorted(maps.Keys(folders)) {
		description, err := a.describeSkill(folders[name])
		if err != nil {
			a.notify("The skill %s was left out: %s.", filepath.Join(folders[name], skillFile), strings.TrimSuffix(err.Error(), "."))
			continue
		}
		line := "- " + text.VisibleLine(name)
		budget -= len(line) + len(description)
		if budget >= 0 {
			line += ": " + description
		}
		if parent := filepath.Dir(folders[name]); !slices.Contains(used, parent) {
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
