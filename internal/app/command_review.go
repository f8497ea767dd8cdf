package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tend/internal/base/text"
	"tend/internal/files/change"
	"tend/internal/journal"
)

var reviewCommand = Command{
	Name: "review", Summary: "keep or take back each change, hunk by hunk", Run: review,
	Offered: func(front FrontEnd) bool { return front.Reviewer != nil },
}

// Reviewer puts the questions of /review. One that the person closes fails with [ErrDismissed].
type Reviewer interface {
	// Judge returns one of the question's keys.
	Judge(ctx context.Context, question ReviewQuestion) (ReviewKey, error)
	// Comment returns a line that the person types.
	Comment(ctx context.Context) (string, error)
}

// ReviewKey answers a [ReviewQuestion]. The letters are those of git add -p, where yes accepts a change.
type ReviewKey string

// The keys.
const (
	KeepPiece    ReviewKey = "y"
	RejectPiece  ReviewKey = "n"
	KeepFile     ReviewKey = "a"
	RejectFile   ReviewKey = "d"
	SplitPiece   ReviewKey = "s"
	CommentOn    ReviewKey = "c"
	GoBack       ReviewKey = "k"
	FinishReview ReviewKey = "q"
)

// Label says what the key does.
func (k ReviewKey) Label() string {
	return map[ReviewKey]string{
		KeepPiece: "keep it", RejectPiece: "take it back", KeepFile: "keep the rest of this file", RejectFile: "take back the rest of this file",
		SplitPiece: "split it", CommentOn: "comment on it", GoBack: "go back one", FinishReview: "finish, and keep all the rest",
	}[k]
}

// ReviewQuestion asks about one piece of a change.
type ReviewQuestion struct {
	// Preview is empty if the piece was shown just before.
	Preview change.Preview
	// Place says how far the review has come.
	Place string
	Keys  []ReviewKey
}

// Reviewed is the reply to /review.
type Reviewed struct {
	Headline string
	// Preview is what taking back did to the files.
	Preview change.Preview
}

func (r Reviewed) String() string { return r.Headline + "\n" + r.Preview.String() }

func review(ctx context.Context, c *Conversation, _ string) (Reply, error) {
	history := c.project.Journal
	changes, err := history.Review(c.Owns, c.project.Showable)
	if err != nil {
		return nil, err
	}
	reply := Reviewed{Headline: "This conversation has no changes to review.", Preview: change.Preview{Notes: changes.Notes}}
	if len(changes.Files) == 0 {
		return reply, nil
	}
	walk := reviewWalk{reviewer: c.project.front.Reviewer, files: changes.Files, preview: c.ShowPiece}
	err = walk.run(ctx)
	if errors.Is(err, ErrDismissed) {
		return Text("Left the review. Nothing was taken back, and no comment is sent."), nil
	} else if err != nil {
		return nil, err
	}
	comments := c.PassOnComments(changes)
	kept, rejected := walk.count()
	reply.Headline = fmt.Sprintf("Kept %s.", text.Count(kept, "change"))
	if rejected > 0 {
		reversed, err := c.TakeBack(ctx, changes)
		if err != nil {
			return nil, err
		}
		reply.Preview.Table = history.Describe(reversed.Items, func(string) bool { return false }).Table
		reply.Preview.Notes = slices.Concat(changes.Notes, reversed.Notes)
		if reversed.DryRun {
			reply.Headline += fmt.Sprintf(" Outside plan mode, this would take back %d.", rejected)
		} else {
			reply.Headline += fmt.Sprintf(" Took back %d, which /undo restores.", rejected)
		}
	}
	if comments > 0 {
		reply.Headline += fmt.Sprintf(" Your next message carries %s.", text.Count(comments, "comment"))
	}
	return reply, nil
}

// reviewWalk goes through the pieces of a review, and marks them with the answers.
type reviewWalk struct {
	reviewer    Reviewer
	preview     func(*journal.ReviewFile, *journal.Piece) change.Preview
	files       []*journal.ReviewFile
	file, piece int
}

func (w *reviewWalk) run(ctx context.Context) error {
	var shown *journal.Piece
	for w.file < len(w.files) {
		file := w.files[w.file]
		piece := file.Pieces[w.piece]
		question := w.question()
		if piece != shown {
			question.Preview = w.preview(file, piece)
			if file.Conflict != "" {
				question.Preview.Warnings = append(question.Preview.Warnings, "this cannot be taken back here, as "+file.Conflict)
			}
		}
		shown = piece
		key, err := w.reviewer.Judge(ctx, question)
		if err != nil {
			return err
		}
		if key != CommentOn {
			w.answer(key)
			continue
		}
		comment, err := w.reviewer.Comment(ctx)
		if err != nil && !errors.Is(err, ErrDismissed) {
			return err
		}
		piece.Comment = strings.TrimSpace(piece.Comment + "\n" + comment)
	}
	return nil
}

func (w *reviewWalk) question() ReviewQuestion {
	file := w.files[w.file]
	piece := file.Pieces[w.piece]
	place := fmt.Sprintf("change %d of %d in file %d of %d", w.piece+1, len(file.Pieces), w.file+1, len(w.files))
	if piece.Comment != "" {
		place += ", with your comment"
	}
	keys := []ReviewKey{KeepPiece, RejectPiece, KeepFile, RejectFile, SplitPiece, CommentOn, GoBack, FinishReview}
	unavailable := map[ReviewKey]bool{
		RejectPiece: file.Conflict != "",
		RejectFile:  file.Conflict != "",
		SplitPiece:  !piece.CanSplit(),
		GoBack:      w.file+w.piece == 0,
	}
	return ReviewQuestion{Place: place, Keys: slices.DeleteFunc(keys, func(key ReviewKey) bool { return unavailable[key] })}
}

func (w *reviewWalk) answer(key ReviewKey) {
	file := w.files[w.file]
	switch key {
	case KeepPiece, RejectPiece:
		file.Pieces[w.piece].Rejected = key == RejectPiece
		w.piece++
	case KeepFile, RejectFile:
		for ; w.piece < len(file.Pieces); w.piece++ {
			file.Pieces[w.piece].Rejected = key == RejectFile
		}
	case SplitPiece:
		file.Split(w.piece)
	case GoBack:
		if w.piece == 0 {
			w.file--
			w.piece = len(w.files[w.file].Pieces)
		}
		w.piece--
		w.files[w.file].Pieces[w.piece].Rejected = false
		return
	default:
		w.file = len(w.files)
		return
	}
	if w.piece == len(file.Pieces) {
		w.file++
		w.piece = 0
	}
}

func (w *reviewWalk) count() (kept, rejected int) {
	for _, file := range w.files {
		for _, piece := range file.Pieces {
			if piece.Rejected {
				rejected++
			} else {
				kept++
			}
		}
	}
	return kept, rejected
}
