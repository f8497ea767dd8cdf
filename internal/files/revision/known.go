package revision

import (
	"maps"
	"slices"

	"tend/internal/base/text"
)

// Known is a ledger's knowledge of one file, in the form that a conversation's
// log stores. The zero value says that the file is not known.
type Known struct {
	Digest string `json:"sha256,omitempty"`
	// Unseen are the bytes never shown, out of Whole, as pairs of start and end.
	Whole   [2]int   `json:"whole,omitzero"`
	Unseen  [][2]int `json:"unseen,omitempty"`
	Lineage []string `json:"lineage,omitempty"`
}

// Since returns what the ledger knows differently from earlier, by absolute path.
// earlier is nil, or what the calls so far add up to.
func (l *Ledger) Since(earlier map[string]Known) map[string]Known {
	l.mu.Lock()
	defer l.mu.Unlock()
	changed, paths := map[string]Known{}, maps.Keys(l.files)
	if earlier != nil && l.onlyRead != nil {
		paths = maps.Keys(l.onlyRead)
	} else {
		for path, was := range earlier {
			if l.files[path] == nil && was.Digest != "" {
				changed[path] = Known{}
			}
		}
	}
	l.onlyRead = map[string]bool{}
	for path := range paths {
		r := l.files[path]
		now := Known{Digest: r.digest, Whole: [2]int{r.whole.Start, r.whole.End}, Lineage: slices.Clip(r.lineage)}
		for _, span := range r.unseen {
			now.Unseen = append(now.Unseen, [2]int{span.Start, span.End})
		}
		if was := earlier[path]; now.Digest != was.Digest || now.Whole != was.Whole || !slices.Equal(now.Unseen, was.Unseen) || !slices.Equal(now.Lineage, was.Lineage) {
			changed[path] = now
		}
	}
	return changed
}

// Restore replaces all that the ledger knows. With nil, it knows nothing.
func (l *Ledger) Restore(files map[string]Known) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.files = map[string]*record{}
	l.kept = nil
	l.keptSize = 0
	l.onlyRead = nil
	for path, known := range files {
		if known.Digest == "" {
			continue
		}
		r := l.record(path)
		r.digest, r.lineage = known.Digest, slices.Clone(known.Lineage)
		r.whole = text.Span{Start: known.Whole[0], End: known.Whole[1]}
		for _, span := range known.Unseen {
			r.unseen = append(r.unseen, text.Span{Start: span[0], End: span[1]})
		}
	}
}
