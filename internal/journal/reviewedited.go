package journal

import (
	"bytes"
	"fmt"
	"slices"

	"tend/internal/base/text"
	"tend/internal/files/change"
)

// dropEditedLines takes out of an entry the runs of lines that were edited again
// since, so that they stay and the rest of their files can be taken back.
func (u *undoing) dropEditedLines(entry *Entry) {
	for i, s := range entry.Steps {
		if s.Lost || !s.Rewritten() || u.holds(s.To, s.After) {
			continue
		}
		data := u.beforeWithEditedLines(s.Item)
		if data == nil {
			continue
		}
		before := *s.Before
		before.Data = data
		before.Hash = change.Digest(data)
		before.Size = int64(len(data))
		entry.Steps[i].Before = &before
		reason := fmt.Sprintf("the lines of %s that were edited again since", u.Name(s.To))
		if !slices.Contains(u.reasons, reason) {
			u.reasons = append(u.reasons, reason)
		}
	}
}

// beforeWithEditedLines returns what an item replaced, with those of its edits
// made that overlap later ones. It returns nil if there is none, or no text to compare.
func (u *undoing) beforeWithEditedLines(item change.Item) []byte {
	node, _ := u.Find(item.To)
	if node == nil || node.State().Kind != change.File || max(node.State().Size, item.Before.Size, item.After.Size) > maxReviewedText {
		return nil
	}
	before, beforeErr := u.read(item.Before)
	after, afterErr := u.read(item.After)
	current, currentErr := u.Content(node)
	if beforeErr != nil || afterErr != nil || currentErr != nil {
		return nil
	}
	var docs [3]text.Doc
	for i, content := range [][]byte{before, after, current} {
		doc, err := text.Decode(content, "")
		docs[i] = doc
		if err != nil || doc.Form.Mark != docs[0].Form.Mark || doc.Form.CR != docs[0].Form.CR {
			return nil
		}
	}
	body := revertUnedited(docs[0].Body, docs[1].Body, docs[2].Body)
	if bytes.Equal(body, docs[0].Body) {
		return nil
	}
	data, err := docs[0].Form.Encode(body)
	if err != nil {
		return nil
	}
	return data
}

// revertUnedited returns after with the lines of before, except where current has others again.
func revertUnedited(before, after, current []byte) []byte {
	later := text.DiffBytes(after, current)
	var body []byte
	copied := 0
	for _, back := range text.DiffBytes(after, before) {
		for len(later) > 0 && later[0].Old.End < back.Old.Start {
			later = later[1:]
		}
		earlier := before[back.New.Start:back.New.End]
		contested := false
		for _, edit := range later {
			if edit.Old.Start > back.Old.End {
				break
			}
			if edit.Old == back.Old {
				contested = !bytes.Equal(current[edit.New.Start:edit.New.End], earlier)
			} else if edit.Old.Start < back.Old.End && back.Old.Start < edit.Old.End {
				contested = true
			}
		}
		if !contested {
			body = append(append(body, after[copied:back.Old.Start]...), earlier...)
			copied = back.Old.End
		}
	}
	return append(body, after[copied:]...)
}
