package app

import (
	"context"
	"path/filepath"
	"regexp"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/files/change"
	"tend/internal/files/workspace"
	"tend/internal/journal"
)

var (
	undoCommand = reverseCommand(journal.Undo, "take back the last turn that changed files")
	redoCommand = reverseCommand(journal.Redo, "put back what was undone")
)

// Reversed is what an undo or a redo did, and in which project.
type Reversed struct {
	journal.Reversed
	Journal *journal.Journal
}

func (r Reversed) String() string {
	lines := append([]string{r.Headline()}, r.Listing(r.Journal)...)
	return strings.Join(lines, "\n") + "\n" + change.Preview{Notes: r.Notes}.Remarks()
}

func reverseCommand(action journal.Action, summary string) Command {
	run := func(ctx context.Context, c *Conversation, argument string) (Reply, error) {
		reverse, err := parseReverse(action, argument)
		if err != nil {
			return nil, err
		}
		if reverse.Turn != "" {
			reverse.Turn, err = c.project.ownTurn(ctx, action, reverse.Turn)
			if err != nil {
				return nil, err
			}
		}
		reverse.Only = c.project.undoPaths(c.project.Journal, reverse.Only)
		reversed, err := c.Reverse(ctx, reverse)
		if err != nil {
			return nil, err
		}
		return Reversed{reversed, c.project.Journal}, nil
	}
	usage := "[--force] [ID]"
	if action == journal.Undo {
		usage = "[--force] [--only PATH] [ID]"
	}
	return Command{Name: string(action), Usage: usage, Summary: summary, Run: run}
}

func parseReverse(action journal.Action, argument string) (journal.Reverse, error) {
	// "/undo 3" may mean three turns, and must not take back one whose id starts so.
	const shortestID = 4
	reverse := journal.Reverse{Action: action}
	words := argumentWords.FindAllString(strings.ReplaceAll(argument, "--only=", "--only "), -1)
	for i := 0; i < len(words); i++ {
		switch word := strings.ToLower(words[i]); {
		case word == "--only" && action == journal.Undo:
			i++
			if i == len(words) || unquoted(words[i]) == "" {
				return journal.Reverse{}, fault.New(fault.Invalid, "--only needs a path, so nothing was done. Put one that has spaces in quotes.")
			}
			reverse.Only = append(reverse.Only, unquoted(words[i]))
		case word == "--force":
			reverse.Force = true
		case reverse.Turn == "" && len(word) >= shortestID && !strings.HasPrefix(word, "-"):
			reverse.Turn = word
		default:
			return journal.Reverse{}, fault.New(fault.Invalid, "/%s takes --force and one turn's id, of %d characters or more, so nothing was done. /history lists the ids.", action, shortestID)
		}
	}
	return reverse, nil
}

// argumentWords matches a word, or several in quotes. A backslash is part of a path.
var argumentWords = regexp.MustCompile(`"[^"]*"|'[^']*'|\S+`)

func unquoted(word string) string {
	if last := len(word) - 1; last > 0 && word[0] == word[last] && strings.ContainsAny(word[:1], `"'`) {
		return word[1:last]
	}
	return word
}

// undoPaths makes typed paths absolute, as a journal records them. They start at
// the present folder or, if that is outside the journal's project, at its root.
func (p *Project) undoPaths(history *journal.Journal, typed []string) []string {
	start := p.Workspace.Root
	if !workspace.Within(history.Root(), start) {
		start = history.Root()
	}
	var paths []string
	for _, path := range typed {
		if rest, ok := strings.CutPrefix(path, "~/"); ok {
			path = filepath.Join(p.Workspace.Home(), rest)
		} else if !filepath.IsAbs(path) {
			path = filepath.Join(start, path)
		}
		paths = append(paths, resolveAbove(filepath.Clean(path)))
	}
	return paths
}

// resolveAbove follows the links in the folders above a path, as far as those exist.
func resolveAbove(path string) string {
	folder := filepath.Dir(path)
	if folder == path {
		return path
	}
	resolved, err := filepath.EvalSymlinks(folder)
	if err != nil {
		resolved = resolveAbove(folder)
	}
	return filepath.Join(resolved, filepath.Base(path))
}

// ownTurn returns the whole id of a turn of this project.
func (p *Project) ownTurn(ctx context.Context, action journal.Action, prefix string) (string, error) {
	turn, err := p.FindTurn(ctx, prefix)
	if err != nil {
		return "", err
	}
	if root := turn.Journal.Root(); root != p.Journal.Root() {
		return "", fault.New(fault.Invalid, "turn %s is of another project, %s, so nothing was done. Run `tend %s %[1]s` in a terminal.", turn.ID, root, action)
	}
	return turn.ID, nil
}
