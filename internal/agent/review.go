package agent

import (
	"context"
	"fmt"
	"strings"

	"tend/internal/base/text"
	"tend/internal/files/change"
	"tend/internal/journal"
	"tend/internal/tool"
)

const (
	// maxQuoted bounds each piece of a review that the model is shown.
	maxQuoted = 1500
	// mostQuoted is how many of the pieces that were taken back it is shown.
	mostQuoted = 5
)

// TakeBack reverts what the person rejected in a review, between turns. The
// model is told with the next message. Plan mode only reports.
func (a *Agent) TakeBack(ctx context.Context, review *journal.Review) (journal.Reversed, error) {
	e := a.Executor
	author := journal.Author{Turn: journal.NewID(), By: a.FrontEnd, Title: "/review", Session: a.Session}
	reversed, err := e.Journal.TakeBack(ctx, review, author, e.Policy.Mode().Plan)
	if err != nil || reversed.DryRun {
		return reversed, err
	}
	e.Revisions.Reverted(reversed.Items)
	var quoted []string
	for _, file := range review.Files {
		for _, piece := range file.Pieces {
			if piece.Rejected && len(quoted) < mostQuoted {
				quoted = append(quoted, a.quote(file, piece))
			}
		}
	}
	a.news = append(a.news, fmt.Sprintf("The user reviewed your changes and took some back, which did this: %s. Do not make them again unless asked, and read files again before changing them. Among those taken back:\n%s",
		text.Clip(reversed.Summary(e.Journal), 400), strings.Join(quoted, "\n")))
	return reversed, nil
}

// PassOnComments gives the model a review's comments with the next message, and returns how many there are.
func (a *Agent) PassOnComments(review *journal.Review) int {
	count := 0
	for _, file := range review.Files {
		for _, piece := range file.Pieces {
			if piece.Comment != "" {
				a.news = append(a.news, fmt.Sprintf("In a review, the user commented on this change:\n%s\nThe comment: %s", a.quote(file, piece), piece.Comment))
				count++
			}
		}
	}
	return count
}

// ShowPiece returns a piece of a review with its secrets replaced.
func (a *Agent) ShowPiece(file *journal.ReviewFile, piece *journal.Piece) change.Preview {
	preview := file.Preview(piece)
	// The text may lead to secrets that no single line does.
	return *a.Executor.Redact(tool.Result{Text: preview.String(), Change: &preview}).Change
}

func (a *Agent) quote(file *journal.ReviewFile, piece *journal.Piece) string {
	shown := text.Valid(a.ShowPiece(file, piece).String())
	return text.Clip(strings.TrimSuffix(shown, "\n"), maxQuoted)
}
