package policy

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"tend/internal/files/change"
	"tend/internal/files/workspace"
	"tend/internal/process/shell"
)

// hardStop is what was denied or refused since the user's last message.
type hardStop struct {
	root, home   string
	personSaidNo bool
	// denied are the paths of changes that a person said no to, and holding the folders above them.
	denied, holding map[string]bool
	// unread are the folders, and unused the tools, that a person said no to.
	unread, unused []string
	// hosts are those that a person said no to.
	hosts []string
	// targets are the files elsewhere whose change a person said no to.
	targets []string
	refused []refusedPath
}

type refusedPath struct {
	abs     string
	private bool
}

func (s *hardStop) deny(effect Effect) {
	s.personSaidNo = true
	switch effect := effect.(type) {
	case OutsideRead:
		s.unread = append(s.unread, effect.Folder)
	case Action:
		s.targets = append(s.targets, effect.Proposed.Target)
	case Host:
		s.hosts = append(s.hosts, effect.Name)
	case ToolUse:
		s.unused = append(s.unused, effect.Name)
	case FileChange:
		if s.denied == nil {
			s.denied, s.holding = map[string]bool{}, map[string]bool{}
		}
		// Backwards, a new file comes before the folders that are only made to hold it.
		for _, item := range slices.Backward(effect.Items) {
			for _, path := range []string{item.From, item.To} {
				if path != "" && (!item.Created() || !s.holding[path]) {
					s.denied[path] = true
					for above := range ancestors(path) {
						s.holding[above] = true
					}
				}
			}
		}
	}
}

func ancestors(path string) func(func(string) bool) {
	return func(yield func(string) bool) {
		for path != change.Parent(path) {
			path = change.Parent(path)
			if !yield(path) {
				return
			}
		}
	}
}

func (s *hardStop) deniesChanging(items []change.Item) bool {
	isDenied := func(path string) bool {
		for above := range ancestors(path) {
			if s.denied[above] {
				return true
			}
		}
		return s.denied[path]
	}
	return s.denied != nil && slices.ContainsFunc(items, func(item change.Item) bool {
		return isDenied(item.From) || isDenied(item.To) || item.Moved && (s.holding[item.From] || s.holding[item.To])
	})
}

func (s *hardStop) deniesReading(folder string) bool {
	return slices.ContainsFunc(s.unread, func(denied string) bool { return workspace.Within(denied, folder) })
}

// namedBy returns the refused path that a script names, or "". It looks at every
// word, also at the parts of one that may be code, and errs on the side of finding one.
func (s *hardStop) namedBy(script shell.Script) string {
	if len(s.refused) == 0 {
		return ""
	}
	words := slices.Clone(script.Words)
	for _, word := range script.Words {
		spelled := strings.NewReplacer(`\`, "", "${HOME}", "~", "$HOME", "~").Replace(word.Text)
		for part := range strings.FieldsFuncSeq(spelled, func(r rune) bool { return strings.ContainsRune(" \t\r\n;&|<>()`=,:@{}[]'\"", r) }) {
			if part != word.Text {
				words = append(words, shell.Word{Text: part})
			}
		}
	}
	slices.SortFunc(words, func(a, b shell.Word) int { return cmp.Compare(a.Text, b.Text) })
	paths := s.resolveAll(script, slices.Compact(words))
	for _, refused := range s.refused {
		name := workspace.Name(s.root, refused.abs)
		spansParts := func(word shell.Word) bool {
			return strings.ContainsAny(name, " &(),=@'[") && strings.Contains(word.Text, name)
		}
		if slices.ContainsFunc(script.Words, spansParts) || slices.ContainsFunc(paths, refused.isNamedBy) {
			return name
		}
	}
	return ""
}

// resolveAll returns the paths that words may stand for, as written and behind
// their links, in the root and in each folder that the script changes to.
func (s *hardStop) resolveAll(script shell.Script, words []shell.Word) []string {
	const maxFolders = 16
	folders := []string{s.root}
	for _, command := range script.Commands {
		if program := command.Program(); (program == "cd" || program == "pushd") && len(folders) < maxFolders {
			target := "~"
			if len(command.Words) > 1 {
				target = command.Words[len(command.Words)-1].Text
			}
			folders = append(folders, s.resolve(folders[len(folders)-1], target))
		}
	}
	const maxPath = 4096
	var paths []string
	for _, word := range words {
		for _, folder := range folders {
			if word.Text != "" && len(word.Text) < maxPath {
				path := s.resolve(folder, word.Text)
				paths = append(paths, path, workspace.Physical(path))
			}
		}
	}
	return paths
}

func (s *hardStop) resolve(folder, word string) string {
	if rest, ok := strings.CutPrefix(word, "~"); ok {
		word = s.home + rest
	}
	if filepath.IsAbs(word) {
		return filepath.Clean(word)
	}
	return filepath.Join(folder, word)
}

func (r refusedPath) isNamedBy(path string) bool {
	base, refusedBase := filepath.Base(path), filepath.Base(r.abs)
	// As in the shell, a wildcard stands for no leading dot.
	globbed, _ := filepath.Match(path, r.abs)
	globbed = globbed && (base[0] == '.' || refusedBase[0] != '.')
	// A private file is known by its name alone, as a program may change folder first.
	return globbed || workspace.Within(r.abs, path) || r.private && base == refusedBase
}
