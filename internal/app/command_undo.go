package app

import (
	"context"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/files/change"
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
		reversed, err := c.Reverse(ctx, reverse)
		if err != nil {
			return nil, err
		}
		return Reversed{reversed, c.project.Journal}, nil
	}
	return Command{Name: string(action), Usage: "[--force] [ID]", Summary: summary, Run: run}
}

func parseReverse(action journal.Action, argument string) (journal.Reverse, error) {
	// "/undo 3" may mean three turns, and must not take back one whose id starts so.
	const shortestID = 4
	reverse := journal.Reverse{Action: action}
	for word := range strings.FieldsSeq(strings.ToLower(argument)) {
		switch {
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
