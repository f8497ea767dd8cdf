// Package revision remembers which state of each file a conversation has seen,
// and decides whether a change may replace the state that is there now.
package revision

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"tend/internal/base/text"
	"tend/internal/files/change"
)

const (
	// MaxKept is the size of the largest file whose content is kept, to show
	// later what changed in it.
	MaxKept = 1 << 20
	// keptBudget bounds all the content that a ledger keeps.
	keptBudget = 16 << 20
)

// Ledger is one conversation's knowledge of files. It is safe for concurrent use.
type Ledger struct {
	saved func(digestOrTag string) []byte

	mu       sync.Mutex
	files    map[string]*record
	kept     []keptContent
	keptSize int
	// onlyRead holds the paths read since the last call of Since. Any other change to files sets it to nil.
	onlyRead map[string]bool
	// undelivered holds the paths whose reads the model has yet to get. It is nil between responses.
	undelivered map[string]bool
}

type record struct {
	digest string
	// unseen are the bytes of that revision that were never shown, out of whole.
	whole  text.Span
	unseen []text.Span
	// lineage is the latest run of revisions that only this conversation made.
	lineage []string
}

type keptContent struct {
	digest string
	data   []byte
}

// NewLedger returns an empty ledger. saved finds content in the undo store, or
// returns nil.
func NewLedger(saved func(digestOrTag string) []byte) *Ledger {
	return &Ledger{saved: saved, files: map[string]*record{}}
}

// Reading is what one read showed of a file.
type Reading struct {
	Digest string
	// Whole spans the bytes of the file's text, and Shown those that the read
	// showed. Leave both out for a file that was shown whole.
	Whole text.Span
	Shown []text.Span
	// Data is the content, or nil if it is larger than MaxKept.
	Data []byte
}

// Saw records a read. Reads of one revision add up, so paging through a file
// counts as having read it whole.
func (l *Ledger) Saw(abs string, reading Reading) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.onlyRead != nil {
		l.onlyRead[abs] = true
	}
	r := l.record(abs)
	if l.undelivered != nil && (r.digest != reading.Digest || len(r.unseen) > 0) {
		l.undelivered[abs] = true
	}
	if r.digest != reading.Digest {
		l.keep(reading.Digest, reading.Data)
	}
	// Another encoding counts other bytes, so its pages do not add up with these.
	if r.digest != reading.Digest || r.whole != reading.Whole && len(r.unseen) > 0 {
		r.digest = reading.Digest
		r.whole = reading.Whole
		r.unseen = nil
		if r.whole.Start < r.whole.End {
			r.unseen = []text.Span{r.whole}
		}
	}
	for _, shown := range reading.Shown {
		r.unseen = without(r.unseen, shown)
	}
}

// BeginResponse marks the start of one response's calls, and end the point where the model gets their results.
// The model wrote them all at once, so a read among them does not stand in for a write.
func (l *Ledger) BeginResponse() (end func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.undelivered = map[string]bool{}
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.undelivered = nil
	}
}

func without(spans []text.Span, cut text.Span) []text.Span {
	var rest []text.Span
	for _, span := range spans {
		for _, part := range []text.Span{{Start: span.Start, End: min(span.End, cut.Start)}, {Start: max(span.Start, cut.End), End: span.End}} {
			if part.Start < part.End {
				rest = append(rest, part)
			}
		}
	}
	return rest
}

// Forget records that the conversation knows the file to be gone.
func (l *Ledger) Forget(abs string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.onlyRead = nil
	delete(l.files, abs)
}

// Applied records the conversation's own change.
func (l *Ledger) Applied(items []change.Item) {
	l.mu.Lock()
	defer l.mu.Unlock()
	layout := change.NewLayout(items)
	files := make(map[string]*record, len(l.files))
	for path, r := range l.files {
		if to := layout.Follow(path); to != "" {
			files[to] = r
		}
	}
	l.files = files
	l.onlyRead = nil
	for _, item := range items {
		if item.Created() {
			delete(l.files, item.To)
		}
		if item.Rewritten() {
			l.record(item.To).extend(item.Before.Hash, item.After.Hash)
		}
		if item.Rewritten() || item.Created() && item.After.Data != nil {
			r := l.record(item.To)
			r.digest, r.unseen = item.After.Hash, nil
			l.keep(item.After.Hash, item.After.Data)
		}
	}
}

// AppliedParts records the conversation's own change to entries, cells or rows.
func (l *Ledger) AppliedParts(parts []change.Part) {
	for _, part := range parts {
		l.Forget(part.Key())
		if part.Revision != "" {
			l.Saw(part.Key(), Reading{Digest: part.Revision, Data: part.After})
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, part := range parts {
		delete(l.undelivered, part.Key()) // the model knows what it wrote
	}
}

// Reverted forgets the files that an undo took away, so that they can be made
// anew. The ones that it rewrote are stale until they are read again.
func (l *Ledger) Reverted(items []change.Item) {
	l.mu.Lock()
	defer l.mu.Unlock()
	layout := change.NewLayout(items)
	l.onlyRead = nil
	maps.DeleteFunc(l.files, func(path string, _ *record) bool { return layout.Follow(path) != path })
}

// During runs a command, and counts what happens to known files meanwhile as
// the conversation's own doing.
func (l *Ledger) During(run func()) {
	before := l.digestsOnDisk()
	run()
	after := l.digestsOnDisk()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.onlyRead = nil
	for path, was := range before {
		if now, ok := after[path]; !ok {
			delete(l.files, path)
		} else if r := l.files[path]; r != nil && now != was {
			r.extend(was, now)
		}
	}
}

func (l *Ledger) digestsOnDisk() map[string]string {
	l.mu.Lock()
	paths := slices.Collect(maps.Keys(l.files))
	l.mu.Unlock()
	digests := make(map[string]string, len(paths))
	for _, path := range paths {
		if state, err := change.Stat(path); err == nil && state.Kind == change.File && state.Size <= change.MaxEditable {
			digests[path], _ = change.DigestFile(path)
		}
	}
	return digests
}

func (l *Ledger) record(abs string) *record {
	if l.files[abs] == nil {
		l.files[abs] = &record{}
	}
	return l.files[abs]
}

func (r *record) extend(from, to string) {
	if len(r.lineage) == 0 || r.lineage[len(r.lineage)-1] != from {
		r.lineage = []string{from}
	}
	r.lineage = append(r.lineage, to)
}

func (l *Ledger) keep(digest string, data []byte) {
	if data == nil || len(data) > MaxKept {
		return
	}
	l.kept, l.keptSize = append(l.kept, keptContent{digest, data}), l.keptSize+len(data)
	for l.keptSize > keptBudget {
		l.keptSize -= len(l.kept[0].data)
		l.kept = slices.Delete(l.kept, 0, 1)
	}
}

func (l *Ledger) content(digestOrTag string) []byte {
	for _, kept := range l.kept {
		if strings.HasPrefix(kept.digest, digestOrTag) {
			return kept.data
		}
	}
	return l.saved(digestOrTag)
}
