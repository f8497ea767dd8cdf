// Package relocate makes what tend stores about a project follow the project's
// folder when that is moved on its drive.
//
// Every store files a project under its path. A record for each folder, named by
// the folder's [volume.FolderID], says which path that is. When a folder turns up
// at another path, its items are taken out of each store into a transit folder,
// and then put in under the new path. The record says how far that has got, and
// both steps can be repeated, so the next start finishes what a kill cut short.
//
// A folder that finds another's items at its path inherits them, as the other may
// have been deleted. The other's record lists them, in case it was only moved.
package relocate

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"tend/internal/base/volume"
)

// Store is one kind of thing that is kept for each project.
type Store interface {
	// Items names what the project has.
	Items(root string) ([]string, error)
	// Take moves the wanted items, or all if that is nil, into the named transit folder.
	Take(ctx context.Context, root, transit string, wanted func(item string) bool) error
	// Put adds what Take took to the items of the project's new root.
	Put(ctx context.Context, transit, from, to string) error
}

// Tracker knows which folder is at which path.
type Tracker struct {
	// Dir holds the records. It is made when it is first needed.
	Dir string
	// Stores are named as the records list them.
	Stores map[string]Store
	Notify func(message string)
}

// Follow brings to root what was stored for its folder at another path. Unless
// record is set, it writes nothing about a folder that has no past.
func (t Tracker) Follow(ctx context.Context, root string, record bool) error {
	id, ok := volume.Identify(root)
	if !ok {
		return nil
	}
	own := t.read(fileName(id))
	if own != nil && own.settled() && own.Root == root {
		return nil
	}
	if own == nil && !record && len(t.load().at(root)) == 0 {
		return nil
	}
	err := t.update(ctx, func(r *registry) error { return r.arrive(root, id) })
	if own == nil && err != nil && len(t.load().at(root)) == 0 {
		return nil // nothing is there to follow, and a store that cannot be written says so when it is used
	}
	return err
}

// FollowNearby follows the folders that have left these roots, where they are nearby.
func (t Tracker) FollowNearby(ctx context.Context, roots ...string) error {
	absent := func(r *record) bool { return slices.Contains(roots, r.Root) && (!r.settled() || !isAt(r.Root, r.ID)) }
	if !slices.ContainsFunc(t.load().records, absent) {
		return nil
	}
	return t.update(ctx, func(r *registry) error {
		for _, rec := range r.records {
			if absent(rec) {
				if err := r.seek(rec); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// NoteVanished records that root's folder went away while tend worked in it.
func (t Tracker) NoteVanished(ctx context.Context, root string) error {
	if len(t.load().at(root)) == 0 {
		return nil
	}
	return t.update(ctx, func(r *registry) error {
		for _, rec := range r.at(root) {
			if rec.settled() {
				rec.Vanished = true
				return t.save(ctx, rec)
			}
		}
		return nil
	})
}

// Vanished reports whether root's folder went away while tend worked in it.
func (t Tracker) Vanished(root string) bool {
	return slices.ContainsFunc(t.load().at(root), func(r *record) bool { return r.Vanished && r.settled() })
}

// update lets plan mark folders as moving, and moves their items, under the lock.
func (t Tracker) update(ctx context.Context, plan func(*registry) error) error {
	if err := os.MkdirAll(t.Dir, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(t.Dir, ".moving"), flock.SetPermissions(0o600))
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	r := t.load()
	r.ctx = ctx
	if err := r.finishMoves(); err != nil {
		return err
	}
	if err := plan(r); err != nil {
		return err
	}
	return r.finishMoves()
}

// arrive records that the folder with this id is at root.
func (r *registry) arrive(root string, id volume.FolderID) error {
	own := r.find(id)
	if own != nil && !strings.EqualFold(own.Root, root) && isAt(own.Root, id) {
		return nil // a snapshot or a second mount, which is a copy
	}
	if err := r.displace(root, own); err != nil {
		return err
	}
	others := slices.DeleteFunc(r.at(root), func(other *record) bool { return other == own })
	var sources []string
	switch {
	case own == nil:
		own = &record{Version: version, ID: id, Root: root}
		r.records = append(r.records, own)
	case own.Root == root:
		own.settle(root)
	default:
		own.To = root
		sources = append(sources, own.Root) // the two may have swapped
	}
	for _, other := range others {
		if err := r.seek(other, sources...); err != nil {
			return err
		}
	}
	// This comes last, as it lets later starts skip all of the above.
	return r.save(r.ctx, own)
}

// seek looks for a record's folder at the likely paths and near its root.
func (r *registry) seek(rec *record, likely ...string) error {
	if rec.To != "" {
		return nil
	}
	for _, path := range append(likely, r.nearby.find(rec.Root, rec.ID)) {
		if path != "" && path != rec.Root && isAt(path, rec.ID) {
			return r.arrive(path, rec.ID)
		}
	}
	return nil
}

// displace lists the items of the folder that was at root before the arriving one, which may be nil.
func (r *registry) displace(root string, arriving *record) error {
	for _, rec := range r.at(root) {
		if rec == arriving || !rec.settled() {
			continue
		}
		rec.Left, rec.Items = time.Now(), map[string][]string{}
		for name, store := range r.Stores {
			items, err := store.Items(root)
			if err != nil {
				return err
			}
			if arriving != nil && arriving.Root == root {
				items = slices.DeleteFunc(items, among(arriving.Items[name]))
			}
			rec.Items[name] = items
		}
		if err := r.save(r.ctx, rec); err != nil {
			return err
		}
	}
	return r.forgetOldest(root, arriving)
}

// finishMoves takes out all that moves before it puts anything in, so that projects can swap paths.
func (r *registry) finishMoves() error {
	moving := slices.DeleteFunc(slices.Clone(r.records), func(rec *record) bool { return rec.To == "" })
	slices.SortFunc(moving, byDeparture)
	for _, rec := range moving {
		if err := r.take(rec); err != nil {
			return fmt.Errorf("moving it from %s: %w", rec.Root, err)
		}
	}
	if err := r.redirectEarlier(moving); err != nil {
		return err
	}
	for _, rec := range moving {
		if err := r.put(rec); err != nil {
			return fmt.Errorf("moving it to %s: %w", rec.To, err)
		}
	}
	return nil
}

func (r *registry) take(rec *record) error {
	if rec.Taken {
		return nil
	}
	for name, store := range r.Stores {
		var wanted func(string) bool
		if !rec.Left.IsZero() {
			wanted = among(rec.Items[name])
		}
		if err := store.Take(r.ctx, rec.Root, rec.transit(), wanted); err != nil {
			return err
		}
	}
	rec.Taken = true
	return r.save(r.ctx, rec)
}

// redirectEarlier tells the folders whose items a moving one inherited where those go.
func (r *registry) redirectEarlier(moving []*record) error {
	for _, rec := range r.records {
		heir := slices.IndexFunc(moving, func(m *record) bool { return m.Root == rec.Root && byDeparture(rec, m) < 0 })
		if heir >= 0 && rec.To == "" {
			rec.Root = moving[heir].To
			if err := r.save(r.ctx, rec); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *registry) put(rec *record) error {
	from, to := rec.Root, rec.To
	for _, store := range r.Stores {
		if err := store.Put(r.ctx, rec.transit(), from, to); err != nil {
			return err
		}
	}
	rec.settle(to)
	if err := r.save(r.ctx, rec); err != nil {
		return err
	}
	r.Notify(fmt.Sprintf("The project at %s has moved to %s. Its history, conversations and memory went with it.", from, to))
	return nil
}

func among(items []string) func(string) bool {
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return func(item string) bool { return set[item] }
}
