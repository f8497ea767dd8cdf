package relocate

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"tend/internal/base/ownfiles"
	"tend/internal/base/volume"
)

const (
	version = 1
	// maxDeparted is how many earlier folders of one path can still claim their items.
	maxDeparted = 8
)

// record says under which path a folder's items are stored.
type record struct {
	Version int
	ID      volume.FolderID
	Root    string
	// Vanished is set if the folder went away under a running tend.
	Vanished bool
	// Left is when another folder was found at Root. Items is what each store held then.
	Left  time.Time
	Items map[string][]string
	// To is the path that the items are moving to. Taken is set once all are in transit.
	To    string
	Taken bool
}

// storedRecord is a record's file. Paths are bytes, as JSON would alter a name that is not UTF-8.
type storedRecord struct {
	Version  int                 `json:"version"`
	ID       volume.FolderID     `json:"id"`
	Root     []byte              `json:"root"`
	Vanished bool                `json:"vanished,omitempty"`
	Left     time.Time           `json:"left,omitzero"`
	Items    map[string][]string `json:"items,omitempty"`
	To       []byte              `json:"to,omitempty"`
	Taken    bool                `json:"taken,omitempty"`
}

// settled reports whether all that is stored under Root is this folder's, and stays there.
func (r *record) settled() bool { return r.Left.IsZero() && r.To == "" }

func (r *record) settle(root string) { *r = record{Version: version, ID: r.ID, Root: root} }

func (r *record) transit() string { return fmt.Sprintf("moving-%x-%x", r.ID.Number, r.ID.Born) }

func fileName(id volume.FolderID) string { return fmt.Sprintf("%x-%x.json", id.Number, id.Born) }

// byDeparture orders folders by when they were displaced, with those that never were last.
func byDeparture(a, b *record) int {
	if a.Left.IsZero() || b.Left.IsZero() {
		return b.Left.Compare(a.Left)
	}
	return a.Left.Compare(b.Left)
}

func (t Tracker) folder() ownfiles.Folder {
	return ownfiles.Folder{Dir: t.Dir, Noun: "project record", Limit: math.MaxInt}
}

// read returns nil for a record that is missing, damaged or of a later version. Its items then stay with their path.
func (t Tracker) read(name string) *record {
	var s storedRecord
	data, err := os.ReadFile(filepath.Join(t.Dir, name))
	if err != nil || json.Unmarshal(data, &s) != nil || s.Version != version || name != fileName(s.ID) || len(s.Root) == 0 {
		return nil
	}
	return &record{Version: s.Version, ID: s.ID, Root: string(s.Root), Vanished: s.Vanished, Left: s.Left, Items: s.Items, To: string(s.To), Taken: s.Taken}
}

func (t Tracker) save(ctx context.Context, r *record) error {
	data, err := json.Marshal(storedRecord{Version: r.Version, ID: r.ID, Root: []byte(r.Root), Vanished: r.Vanished, Left: r.Left, Items: r.Items, To: []byte(r.To), Taken: r.Taken})
	if err != nil {
		return err
	}
	return t.folder().Put(ctx, fileName(r.ID), bytes.NewReader(data), true)
}

// registry is all the records, for the length of one operation.
type registry struct {
	Tracker
	ctx     context.Context
	records []*record
	nearby  neighbours
}

func (t Tracker) load() *registry {
	r := &registry{Tracker: t, nearby: neighbours{}}
	files, _ := os.ReadDir(t.Dir) // a folder that cannot be read fails the next save
	for _, file := range files {
		if rec := t.read(file.Name()); rec != nil {
			r.records = append(r.records, rec)
		}
	}
	return r
}

func (r *registry) find(id volume.FolderID) *record {
	if i := slices.IndexFunc(r.records, func(rec *record) bool { return rec.ID == id }); i >= 0 {
		return r.records[i]
	}
	return nil
}

func (r *registry) at(root string) []*record {
	return slices.DeleteFunc(slices.Clone(r.records), func(rec *record) bool { return rec.Root != root })
}

// forgetOldest bounds the records of a path whose folder is made anew time after time.
func (r *registry) forgetOldest(root string, except *record) error {
	departed := slices.DeleteFunc(r.at(root), func(rec *record) bool { return rec == except || rec.To != "" })
	slices.SortFunc(departed, byDeparture)
	oldest := departed[:max(len(departed)-maxDeparted, 0)]
	for _, rec := range oldest {
		if err := r.folder().Delete(fileName(rec.ID)); err != nil {
			return err
		}
	}
	r.records = slices.DeleteFunc(slices.Clone(r.records), func(rec *record) bool { return slices.Contains(oldest, rec) })
	return nil
}
