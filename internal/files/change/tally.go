package change

import (
	"cmp"
	"fmt"

	"tend/internal/base/text"
)

// Tally adds up file changes. A file that changes twice counts once.
type Tally struct {
	// Added and Removed count lines.
	Added, Removed int
	// files holds how many files each name stands for, which is not 1 for a folder.
	files map[string]int
}

// Add counts a change.
func (t *Tally) Add(preview Preview) {
	if t.files == nil {
		t.files = map[string]int{}
	}
	arriving := map[string]int{}
	for _, diff := range preview.Diffs {
		delete(t.files, diff.From)
		arriving[cmp.Or(diff.To, diff.From)] = 1
		t.Added += diff.Added
		t.Removed += diff.Removed
	}
	for _, row := range preview.Table.Rows {
		if row.Action != Copy {
			delete(t.files, row.From)
		}
		arriving[cmp.Or(row.To, row.From)] = row.Files
	}
	for name, files := range arriving {
		t.files[name] = files
	}
}

// Empty reports whether nothing changed.
func (t *Tally) Empty() bool { return len(t.files) == 0 }

// Amount says how many files changed or, if none did, how many folders.
func (t *Tally) Amount() string {
	total := 0
	for _, files := range t.files {
		total += files
	}
	if total == 0 && !t.Empty() {
		return text.Count(len(t.files), "folder")
	}
	return text.Count(total, "file")
}

func (t *Tally) String() string {
	return fmt.Sprintf("%s changed (+%d -%d)", t.Amount(), t.Added, t.Removed)
}
