package journal

import (
	"slices"

	"tend/internal/files/change"
)

// maxReviewedText is the size of the largest file whose lines a review shows.
const maxReviewedText = 8 << 20

// ReviewFile is a file's change, or that of several which go together.
type ReviewFile struct {
	Name   string
	Pieces []*Piece
	// Conflict is the later work, if any, for whose sake nothing of it can be taken back.
	Conflict string

	items []change.Item
	// hidden is set if no content may be shown.
	hidden bool
	edits  *change.Edits
	name   func(abs string) string
}

// aspect is which part of a file's change a piece is.
type aspect int

const (
	wholeChange aspect = iota
	newName
	newMode
	newContent
	someLines
)

// Piece is what one answer keeps or takes back.
type Piece struct {
	Rejected bool
	Comment  string

	aspect aspect
	lines  change.EditRange
}

// CanSplit reports whether the piece has several runs of changed lines.
func (p *Piece) CanSplit() bool { return p.lines.End-p.lines.Start > 1 }

func (j *Journal) newReviewFile(items []change.Item, showable func(abs string) bool, contested map[string]string) *ReviewFile {
	change.Sort(items)
	f := &ReviewFile{Name: j.Name(pathOf(items[0])), items: items, name: j.Name}
	visible := len(items) <= 2
	for _, item := range items {
		for _, path := range []string{item.From, item.To} {
			if conflict := contested[path]; conflict != "" {
				f.Conflict = conflict
			}
			visible = visible && (path == "" || showable(path))
		}
	}
	if visible {
		j.loadContent(items)
		f.items = joinReplacement(items)
	}
	f.hidden = !visible
	f.divide()
	return f
}

// loadContent reads both sides of the items. What cannot be read is shown without its lines.
func (j *Journal) loadContent(items []change.Item) {
	disk := change.NewDraft(j.Name)
	readable := func(state *change.State) bool {
		return state != nil && state.Kind == change.File && state.Size <= maxReviewedText && state.Data == nil
	}
	for _, item := range items {
		if !item.Created() && !item.Removed() && !item.Rewritten() {
			continue
		}
		if readable(item.Before) && item.Before.Source == "" {
			if data, err := j.read(item.Before); err == nil {
				item.Before.Data = data
			}
		}
		if readable(item.After) {
			if node, _ := disk.Find(item.To); node != nil && node.State().Kind == change.File {
				data, err := disk.Content(node)
				if err == nil && (item.After.Hash == "" || item.After.Hash == change.Digest(data)) {
					item.After.Data = data
				}
			}
		}
	}
}

// joinReplacement makes an edit of a file that was deleted and written anew.
func joinReplacement(items []change.Item) []change.Item {
	if len(items) != 2 || !items[0].Removed() || !items[1].Created() || items[0].From != items[1].To {
		return items
	}
	before, after := *items[0].Before, *items[1].After
	if before.Data == nil || after.Data == nil {
		return items
	}
	before.Hash = change.Digest(before.Data)
	after.Hash = change.Digest(after.Data)
	return []change.Item{{From: items[0].From, To: items[1].To, Before: &before, After: &after}}
}

func (f *ReviewFile) divide() {
	item := f.items[0]
	if len(f.items) > 1 || item.Created() || item.Removed() {
		f.Pieces = []*Piece{{aspect: wholeChange}}
		return
	}
	if item.Moved {
		f.Pieces = append(f.Pieces, &Piece{aspect: newName})
	}
	if item.Before.Mode != item.After.Mode {
		f.Pieces = append(f.Pieces, &Piece{aspect: newMode})
	}
	if !item.Rewritten() {
		return
	}
	if !f.hidden && item.Before.Data != nil && item.After.Data != nil {
		f.edits = change.NewEdits(item.Before.Data, item.After.Data)
	}
	if f.edits == nil {
		f.Pieces = append(f.Pieces, &Piece{aspect: newContent})
		return
	}
	for _, hunk := range f.edits.Hunks() {
		f.Pieces = append(f.Pieces, &Piece{aspect: someLines, lines: hunk})
	}
}

// Split puts a piece for each run of changed lines in the place of one.
func (f *ReviewFile) Split(at int) {
	whole := f.Pieces[at]
	var pieces []*Piece
	for i := whole.lines.Start; i < whole.lines.End; i++ {
		pieces = append(pieces, &Piece{aspect: someLines, lines: change.EditRange{Start: i, End: i + 1}})
	}
	pieces[0].Comment = whole.Comment
	f.Pieces = slices.Replace(f.Pieces, at, at+1, pieces...)
}

// Preview shows one of the file's pieces.
func (f *ReviewFile) Preview(piece *Piece) change.Preview {
	if piece.aspect == someLines {
		diff := f.edits.Diff(piece.lines)
		diff.From, diff.To = f.Name, f.Name
		return change.Preview{Diffs: []change.FileDiff{diff}}
	}
	items := slices.Clone(f.items)
	if piece.aspect != wholeChange {
		items = []change.Item{f.itemOf(piece.aspect)}
	}
	if f.hidden {
		for i, item := range items {
			items[i].Before, items[i].After = withoutData(item.Before), withoutData(item.After)
		}
	}
	preview := change.Describe(change.Plan{Items: items}, f.name)
	// Warnings are for a change that is still to come, and judge by folders that may be gone.
	preview.Warnings = nil
	for i := range preview.Table.Rows {
		preview.Table.Rows[i].Warnings = nil
	}
	return preview
}

func withoutData(state *change.State) *change.State {
	if state == nil {
		return nil
	}
	bare := *state
	bare.Data = nil
	return &bare
}

// itemOf returns the item that has only some aspects of the file's change.
func (f *ReviewFile) itemOf(aspects ...aspect) change.Item {
	whole := f.items[0]
	before := *whole.After
	if slices.Contains(aspects, newContent) {
		before = *whole.Before
		before.Mode = whole.After.Mode
	}
	if slices.Contains(aspects, newMode) {
		before.Mode = whole.Before.Mode
	}
	item := change.Item{From: whole.To, To: whole.To, Before: &before, After: whole.After}
	if slices.Contains(aspects, newName) {
		item.From = whole.From
		item.Moved = true
	}
	return item
}

// rejected returns the items that did what is to be taken back.
func (f *ReviewFile) rejected() ([]change.Item, error) {
	var aspects []aspect
	var lines []change.EditRange
	keepsLines := false
	for _, piece := range f.Pieces {
		if piece.Rejected {
			aspects = append(aspects, piece.aspect)
			lines = append(lines, piece.lines)
		}
		keepsLines = keepsLines || piece.aspect == someLines && !piece.Rejected
	}
	switch {
	case len(aspects) == 0 || f.Conflict != "":
		return nil, nil
	case aspects[0] == wholeChange:
		return f.items, nil
	case !slices.Contains(aspects, someLines):
		return []change.Item{f.itemOf(aspects...)}, nil
	case !keepsLines:
		return []change.Item{f.itemOf(append(aspects, newContent)...)}, nil
	}
	data, err := f.edits.Without(lines)
	if err != nil {
		return nil, err
	}
	item := f.itemOf(aspects...)
	item.Before.Data = data
	item.Before.Hash = change.Digest(data)
	item.Before.Size = int64(len(data))
	item.Before.Modified = 0
	return []change.Item{item}, nil
}
