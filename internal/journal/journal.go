// Package journal is the only code that changes a user's files. It makes a
// list of items happen wholly or not at all, and keeps what is needed to take
// them back.
//
// Three rules give the order of its writes:
//
//  1. Nothing in the project is touched until what it replaces is in the store
//     and an intent record names every path, both synced.
//  2. Until the entry is committed, each step can be reversed from what the
//     disk shows: new things wait under temporary names, and old things are
//     only renamed aside.
//  3. Nothing is destroyed before the commit is synced.
//
// So a change without an entry is rolled back, and one with an entry only needs
// its leftovers removed. A failure and a crash take the same path.
package journal

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"tend/internal/files/change"
	"tend/internal/files/workspace"
	"tend/internal/process/watch"
)

// Options configure a journal.
type Options struct {
	// Store is the folder that holds every project's history.
	Store string
	// Own are tend's other folders, which a scan of the project leaves out.
	Own []string
	// Scope says which paths undo covers of commands. It is called when first needed, and may be nil.
	Scope func() Scope
	// Watcher is nil where the settings ask for scans.
	Watcher *watch.Watcher
	// MaxSize and MaxAge bound what the store keeps of one project.
	MaxSize int64
	MaxAge  time.Duration
	// FS is the real disk if nil.
	FS FS
	// Notify is told what recovery and pruning did. It may be nil.
	Notify func(message string)
}

// Journal is one project's history. Opening it touches nothing.
type Journal struct {
	Options
	root string
	dir  string
	// session marks this process's entries, which pruning spares while live is held.
	session string

	mu   sync.Mutex
	live *flock.Flock

	// ownFolders returns tend's folders, with their links resolved.
	ownFolders func() []string
	scope      func() *Scope
	// jobs are the watches that outlast their calls, by their trees.
	jobs sync.Map
	// watches has the watched commands that have not ended, as its keys.
	watches sync.Map
	scans   scanState
}

// The parts of a project's folder in the store.
const (
	rootFile   = "root"
	lockFile   = "lock"
	growthFile = "growth"
	entriesDir = "entries"
	pendingDir = "pending"
	blobsDir   = "blobs"
	heldDir    = "held"
	liveDir    = "live"
)

const (
	privateFile   = 0o600
	privateFolder = 0o700
)

// Open returns the journal of the project at a resolved root.
func Open(root string, o Options) *Journal {
	o.FS, o.Store = cmp.Or(o.FS, FS(Disk{})), workspace.Physical(o.Store)
	if o.Notify == nil {
		o.Notify = func(string) {}
	}
	ownFolders := sync.OnceValue(func() []string {
		folders := []string{o.Store}
		for _, folder := range o.Own {
			folders = append(folders, workspace.Physical(folder))
		}
		return folders
	})
	scope := sync.OnceValue(func() *Scope {
		if o.Scope == nil {
			return &Scope{}
		}
		return new(o.Scope())
	})
	return &Journal{Options: o, scope: scope, root: root, dir: filepath.Join(o.Store, change.Key(root)), session: NewID(), ownFolders: ownFolders}
}

// Projects returns the journal of every project in the store.
func Projects(o Options) ([]*Journal, error) {
	folders, err := readNames(o.Store)
	var journals []*Journal
	for _, folder := range folders {
		if root, err := os.ReadFile(filepath.Join(o.Store, folder, rootFile)); err == nil {
			journals = append(journals, Open(string(root), o))
		}
	}
	return journals, err
}

// Root returns the project's root.
func (j *Journal) Root() string { return j.root }

// Name formats a path as this project's results show it.
func (j *Journal) Name(abs string) string { return workspace.Name(j.root, abs) }

// Close ends the session, whose turns may then be pruned.
func (j *Journal) Close() error {
	j.eachJob(func(w *Watch) { w.recordJob(ending) })
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.live == nil {
		return nil
	}
	live := j.live
	j.live = nil
	return errors.Join(live.Close(), os.Remove(live.Path()))
}

// NewID returns a fresh id for a turn.
func NewID() string {
	var id [4]byte
	_, _ = rand.Read(id[:]) // never fails
	return hex.EncodeToString(id[:])
}

func (j *Journal) path(parts ...string) string {
	return filepath.Join(append([]string{j.dir}, parts...)...)
}

// locked runs work under the project's lock, after settling what a crash left.
func (j *Journal) locked(ctx context.Context, work func() error) error {
	return j.lockedWithoutRecovery(ctx, func() error {
		if j.live == nil {
			live := flock.New(j.path(liveDir, j.session))
			if err := live.Lock(); err != nil {
				return err
			}
			j.live = live
		}
		if err := j.settlePending(); err != nil {
			return err
		}
		j.settleCommands()
		j.noteUnrecorded()
		return work()
	})
}

func (j *Journal) lockedWithoutRecovery(ctx context.Context, work func() error) error {
	const retry, patience = 2 * time.Millisecond, time.Second
	j.mu.Lock()
	defer j.mu.Unlock()
	if err := j.prepare(); err != nil {
		return fmt.Errorf("nothing was changed, as the undo store cannot be written: %w", err)
	}
	lock := flock.New(j.path(lockFile))
	notice := time.AfterFunc(patience, func() { j.Notify("Waiting for another tend, which is changing files in this project.") })
	_, err := lock.TryLockContext(ctx, retry)
	notice.Stop()
	if err != nil {
		return err
	}
	defer lock.Close()
	return work()
}

// prepare makes the project's folder in the store. The root file comes last, so
// that it vouches for the rest.
func (j *Journal) prepare() error {
	folders := []string{j.path(entriesDir), j.path(pendingDir), j.path(blobsDir), j.path(heldDir), j.path(liveDir)}
	for _, folder := range folders {
		if err := os.MkdirAll(folder, privateFolder); err != nil {
			return err
		}
	}
	if exists(j.path(rootFile)) {
		return nil
	}
	if err := j.FS.Sync(j.dir, j.Store, filepath.Dir(j.Store)); err != nil {
		return err
	}
	return j.publish(j.path(rootFile), bytesWriter([]byte(j.root)))
}

// publish makes a file in the store appear whole and durably, or not at all.
func (j *Journal) publish(path string, fill func(io.Writer) error) error {
	temp := path + "." + NewID() + tempSuffix
	err := j.writeNew(temp, privateFile, fill)
	if err == nil {
		err = j.FS.Sync(temp)
	}
	if err == nil {
		err = j.FS.Replace(temp, path)
	}
	if err != nil {
		_ = j.FS.Remove(temp) // pruning sweeps up what this misses
		return err
	}
	return j.FS.Sync(filepath.Dir(path))
}

// readNames lists a folder in order. A missing folder is empty.
func readNames(folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names, err
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
