package journal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"tend/internal/base/fault"
	"tend/internal/base/volume"
	"tend/internal/files/change"
	"tend/internal/files/workspace"
)

// Request is a change to make.
type Request struct {
	Author
	Items []change.Item
	Parts []change.Part
	// AcceptLoss lets through deletions that the store cannot keep.
	AcceptLoss bool
	// Progress is told how many of the bytes to copy are done. It may be nil.
	Progress func(done, total int64)

	metadata map[string]*lostMetadata
	ignored  []string
	only     []string
	rows     openRows
	// unlock lets the items change the user's own read-only folders.
	unlock bool
}

// Commit applies the items wholly or not at all. It fills in their states with
// what it learns, such as the digests of copies.
func (j *Journal) Commit(ctx context.Context, request Request) error {
	j.RecordJobs()
	if isGone(j.root) {
		return fault.New(fault.NotFound, "the project's folder %s was moved or deleted, so nothing was changed. Start tend again where it is now.", j.root)
	}
	return j.locked(ctx, func() error {
		items, err := j.verify(request.Items)
		if err != nil || len(items) == 0 {
			return err
		}
		request.Items = items
		return j.apply(ctx, Do, request)
	})
}

// transaction is one entry on its way to the disk, or back.
type transaction struct {
	*Journal
	*Entry
	name  entryName
	dirty unsynced
	// rewritten and placed count the steps that may have been carried out.
	// After a crash that is all of them, and only the disk tells.
	rewritten, placed int
	recovering        bool
	// left describes what a rollback could not put back.
	left []string

	ctx       context.Context
	layout    *change.Layout
	keep      []keeping
	metadata  map[string]*lostMetadata
	databases openRows
	copier
}

const (
	intentSuffix = ".intent"
	// The placing record is the finished entry. While it is in the pending
	// folder, all that leaves is aside, and names may hold their new owners.
	placingSuffix = ".placing"
)

func (t *transaction) intentPath() string  { return t.path(pendingDir, t.name.String()+intentSuffix) }
func (t *transaction) placingPath() string { return t.path(pendingDir, t.name.String()+placingSuffix) }
func (t *transaction) entryPath() string   { return t.path(entriesDir, t.name.String()) }

// apply carries out verified items. The lock is held.
func (j *Journal) apply(ctx context.Context, action Action, request Request) error {
	name, err := j.nextName(request.Turn, action)
	if err != nil {
		return err
	}
	t := &transaction{
		Journal: j, Entry: &Entry{Version: formatVersion, Author: request.Author, Action: action, Time: time.Now(), Rows: request.rows.made, Ignored: request.ignored, Only: request.only},
		name: name, dirty: unsynced{}, ctx: ctx, layout: change.NewLayout(request.Items), metadata: request.metadata, databases: request.rows,
	}
	if request.unlock {
		t.Locked = t.layout.Unlock()
	}
	t.compile(request.Items)
	t.recordParts(request.Parts)
	t.startProgress(request.Progress)
	if err := t.refuseLoss(); err != nil && !request.AcceptLoss {
		return err
	}
	if err := t.save(); err != nil {
		return t.explain(err, "nothing was changed, as the undo store could not save what is there")
	}
	if err := t.run(); err != nil {
		if rollbackErr := t.rollBack(); rollbackErr != nil {
			return fault.New(fault.Failed, "the change failed (%v), and so did taking it back (%v). Fix the cause; the next tend command here puts everything back.", err, rollbackErr)
		}
		t.reportLeft()
		return t.explain(err, "nothing was changed")
	}
	if err := t.cleanUp(); err != nil {
		t.reportLeftovers(err)
	}
	j.pruneIfDue(t.weight())
	return nil
}

func (t *transaction) run() error {
	for _, phase := range []func() error{
		func() error { return t.publish(t.intentPath(), t.encode) },
		t.unlock,
		t.stage, t.flush,
		t.rewrite,
		t.carry, t.flush,
		t.ctx.Err, // the rest is quick, and is not interrupted
		t.vacate, t.flush, t.checkAside,
		func() error { return t.publish(t.placingPath(), t.encode) },
		t.place, t.flush,
		t.databases.commit,
		t.commit,
	} {
		if err := phase(); err != nil {
			return err
		}
	}
	return nil
}

func (t *transaction) rewrite() error {
	for i, s := range t.Steps {
		if !s.Altered() {
			continue
		}
		// The last look: another program can now slip in only before the next system call.
		if s.Rewritten() && !holds(s.From, s.Before) {
			if s.Before.Links > 1 && holds(s.From, s.After) {
				continue // an earlier step wrote it under another of its names
			}
			return t.stale(s.From, s.Before)
		}
		t.rewritten = i + 1
		if err := t.alter(s.From, s.Temp, s.Before, s.After); err != nil {
			return err
		}
	}
	return nil
}

func (t *transaction) vacate() error {
	for _, s := range t.vacating() {
		if err := t.rename(s.From, s.Aside); err != nil {
			return err
		}
	}
	return nil
}

// checkAside makes sure that what will be deleted is what was saved or copied.
// Under its temporary name, nobody else finds it any more.
func (t *transaction) checkAside() error {
	for _, s := range t.Steps {
		if !s.discarded() {
			continue
		}
		if s.Moved {
			if now, err := fingerprint(s.Aside, nil); err != nil || now != t.carried[s.From] {
				return t.stale(s.From, &change.State{})
			}
			continue
		}
		err := change.Walk(s.Aside, func(path string, now *change.State) error {
			was := s.From + path[len(s.Aside):]
			if item, planned := t.layout.Leaving(was); !planned || !matches(path, now, item.Before) && !t.rewroteTwinOf(path) {
				return t.stale(was, now)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// rewroteTwinOf reports whether a step gave the file its present content under another of its names.
func (t *transaction) rewroteTwinOf(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && slices.ContainsFunc(t.Steps, func(s step) bool {
		if !s.Rewritten() || s.Before.Links < 2 {
			return false
		}
		twin, err := os.Lstat(cmp.Or(s.Aside, s.From))
		return err == nil && os.SameFile(info, twin) && holds(path, s.After)
	})
}

func (t *transaction) place() error {
	for i, s := range t.Steps {
		if !s.Arrives() {
			continue
		}
		var err error
		if from := t.waiting(s); from != "" {
			err = t.rename(from, s.To)
		} else {
			err = t.mkdir(s.To, s.After)
		}
		if errors.Is(err, fs.ErrExist) {
			return t.taken(s.To)
		} else if err != nil {
			return err
		}
		t.placed = i + 1
	}
	// Folders get their modes and times last, as filling them needs the one and alters the other.
	locked := t.lockedPaths()
	for _, s := range slices.Backward(t.Steps) {
		if s.After != nil && s.After.Kind == change.Folder && !s.After.Fresh && !locked[s.From] {
			if err := t.dress(s.To, s.After, s.Created()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *transaction) commit() error {
	if err := t.FS.Rename(t.placingPath(), t.entryPath()); err != nil {
		return err
	}
	return t.FS.Sync(t.path(entriesDir), t.path(pendingDir))
}

// cleanUp deletes what a committed change set aside.
func (t *transaction) cleanUp() error {
	for _, s := range t.Steps {
		if s.discarded() {
			if err := t.removeTree(s.Aside); err != nil {
				return err
			}
		}
	}
	if err := t.lockAsAfter(); err != nil {
		return err
	}
	return t.forget()
}

func (t *transaction) reportLeftovers(err error) {
	t.Notify(fmt.Sprintf("The change of turn %s was made, but its temporary files could not be removed (%v). You may delete them; each tend command here tries again.", t.name.turn, err))
}

// forget ends the transaction, once its work is on the disk.
func (t *transaction) forget() error {
	if err := t.flush(); err != nil {
		return err
	}
	if err := t.remove(t.intentPath()); err != nil {
		return err
	}
	return t.flush()
}

// explain words a failure for people, with real names in place of temporary ones.
func (t *transaction) explain(err error, outcome string) error {
	pathErr, ok := errors.AsType[*fs.PathError](err)
	if !ok {
		return err
	}
	path, advice := pathErr.Path, "Fix the cause and try again."
	for _, s := range t.Steps {
		for _, temporary := range []string{s.Temp, s.Staged, s.Aside} {
			if temporary != "" && workspace.Within(temporary, path) {
				path = cmp.Or(s.To, s.From) + path[len(temporary):]
			}
		}
	}
	switch {
	case volume.IsFull(err):
		advice = "Free some space and try again."
	case errors.Is(err, fs.ErrPermission):
		advice = "Check the owner and the permissions."
	}
	return fault.New(fault.Failed, "%s: %s %s: %v. %s", outcome, pathErr.Op, t.Name(path), pathErr.Err, advice)
}
