package policy

import (
	"path/filepath"
	"slices"
	"strings"

	"tend/internal/change"
	"tend/internal/workspace"
)

// hardStop is what was denied or refused since the user's last message.
type hardStop struct {
	root, home   string
	personSaidNo bool
	// denied are the paths of changes that a person said no to, and holding the folders above them.
	denied, holding map[string]bool
	unread          []string
	refused         []refusedPath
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
			if path = change.Parent(path); !yield(path) {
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

// namedBy returns the refused path that a command names, or "". It looks at
// every word, also inside quotes and scripts, and errs on the side of finding one.
func (s *hardStop) namedBy(script string) string {
	if len(s.refused) == 0 {
		return ""
	}
	unquoted := strings.NewReplacer(`"`, "", "'", "", `\`, "", "${HOME}", "~", "$HOME", "~", "${PWD}", ".", "$PWD", ".").Replace(script)
	words := strings.FieldsFunc(unquoted, func(r rune) bool { return strings.ContainsRune(" \t\r\n;&|<>()`=,:@{}", r) })
	for _, refused := range s.refused {
		name := workspace.Name(s.root, refused.abs)
		spansWords := strings.ContainsAny(name, " &(),=@")
		if spansWords && strings.Contains(unquoted, name) || slices.ContainsFunc(words, func(word string) bool { return s.names(word, refused) }) {
			return name
		}
	}
	return ""
}

func (s *hardStop) names(word string, refused refusedPath) bool {
	if rest, ok := strings.CutPrefix(word, "~"); ok {
		word = s.home + rest
	}
	if !filepath.IsAbs(word) {
		word = filepath.Join(s.root, word)
	}
	word = filepath.Clean(word)
	base, refusedBase := filepath.Base(word), filepath.Base(refused.abs)
	// As in the shell, a wildcard stands for no leading dot.
	globbed, _ := filepath.Match(word, refused.abs)
	globbed = globbed && (base[0] == '.' || refusedBase[0] != '.')
	// A private file is known by its name alone, as the command may change folder first.
	return globbed || workspace.Within(refused.abs, workspace.Physical(word)) || word == refused.abs || refused.private && base == refusedBase
}
