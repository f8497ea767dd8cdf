package journal

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/change"
	"tend/internal/files/workspace"
	"tend/internal/format/gitdir"
)

// scanState is what one command's scans leave for the next.
type scanState struct {
	mu sync.Mutex
	// latest is the last snapshot, foreseen when it was taken if no command has used it yet.
	latest   snapshot
	foreseen time.Time
	tooMany  bool
}

// scanNow scans the project. reuse accepts a snapshot that Foresee has only just taken.
func (j *Journal) scanNow(ctx context.Context, reuse bool) (snapshot, error) {
	const fresh = 100 * time.Millisecond
	s := &j.scans
	s.mu.Lock()
	defer s.mu.Unlock()
	isFresh := time.Since(s.foreseen) < fresh
	s.foreseen = time.Time{}
	if s.tooMany {
		return nil, errTooMany
	}
	if reuse && isFresh {
		return s.latest, nil
	}
	// Another process may have pruned since, so only the cache on disk vouches for blobs.
	now, err := j.scan(ctx, j.loadStatCache, nil)
	s.latest = now
	s.tooMany = errors.Is(err, errTooMany)
	return now, err
}

// Foresee returns warnings about what undo would not cover of a command that ran now.
func (j *Journal) Foresee(ctx context.Context) []string {
	now, err := j.scanNow(ctx, false)
	if err != nil {
		return []string{"undo will not cover this command: " + whyUnwatched(err)}
	}
	past := j.budget(now).pastLimit
	j.scans.mu.Lock()
	defer j.scans.mu.Unlock()
	j.scans.foreseen = time.Now()
	if len(past) == 0 {
		return nil
	}
	return []string{"undo will not cover the content of " + j.describeFiles(now, past) + ", past its size budget"}
}

func (j *Journal) describeFiles(now snapshot, paths []string) string {
	var size int64
	for _, path := range paths {
		size += now[path].size
	}
	return fmt.Sprintf("%s (%s: %s)", text.Count(len(paths), "file"), text.Size(size), text.SomeOf(j.names(paths), 3))
}

func whyUnwatched(err error) string {
	if errors.Is(err, errTooMany) {
		return fmt.Sprintf("the project has more than %d files and folders that are not ignored", maxScanned)
	}
	return err.Error()
}

// WatchRequest describes a command that is about to run.
type WatchRequest struct {
	Author
	Script string
	// JustForeseen says that nothing, such as a question, has come between Foresee and now.
	JustForeseen bool
	// AcceptLoss is told what the store cannot keep, and returns nil if a person lets the command go on.
	AcceptLoss func(what string) error
	// Progress is told how many of the bytes to save are done. It may be nil.
	Progress func(done, total int64)
}

// Watch is a command that is running between two scans of the project. It holds
// no lock that keeps other changes out.
type Watch struct {
	WatchRequest
	j   *Journal
	log *commandLog
	// root is the project's folder, wherever it goes.
	root     *os.File
	before   snapshot
	began    time.Time
	head     string
	triggers [len(triggers)]string
	stored   int64
	// unwatched says why the project was not scanned.
	unwatched string
}

// Watch saves whatever the store lacks of the project, ahead of a command.
func (j *Journal) Watch(ctx context.Context, request WatchRequest) (*Watch, error) {
	w := &Watch{WatchRequest: request, j: j, began: time.Now(), head: j.head(readSmall), triggers: triggerStamps(j.root)}
	unsaved, err := w.prepare(ctx)
	if isDiskFull(err) {
		unsaved, err = "the project", nil
		w.unwatched = "the undo store's disk was full"
	}
	if err != nil {
		w.log.remove()
		return nil, fault.New(fault.From(err).Code, "the command was not run, as the project could not be saved for undo first: %v", fault.From(err))
	}
	if unsaved != "" {
		if err := w.AcceptLoss("the undo store's disk is too full to keep " + unsaved); err != nil {
			w.log.remove()
			return nil, err
		}
	}
	w.root, _ = os.Open(j.root)
	return w, nil
}

// rootWasMoved tells a project that is elsewhere from one that was deleted, which is empty.
func (w *Watch) rootWasMoved() bool {
	if w.root == nil {
		return false
	}
	was, err := w.root.Stat()
	now, _ := os.Lstat(w.j.root)
	names, _ := w.root.Readdirnames(1)
	return err == nil && !os.SameFile(was, now) && len(names) > 0
}

func isDiskFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

// prepare takes the first snapshot, and describes the files that the disk had no room for.
func (w *Watch) prepare(ctx context.Context) (unsaved string, err error) {
	j := w.j
	err = j.locked(ctx, func() (err error) {
		w.log, err = j.openCommandLog(commandHeader{Version: formatVersion, Author: w.Author, Script: text.Clip(w.Script, maxScript)})
		return err
	})
	if err != nil {
		return "", err
	}
	w.before, err = j.scanNow(ctx, w.JustForeseen)
	if errors.Is(err, errTooMany) {
		w.unwatched = whyUnwatched(err)
		return "", nil
	}
	if err != nil {
		return "", err
	}
	budget := j.budget(w.before)
	if len(budget.noRoom) > 0 {
		unsaved = j.describeFiles(w.before, budget.noRoom)
	}
	return unsaved, w.save(ctx, w.before, budget.save, w.Progress)
}

func (w *Watch) save(ctx context.Context, now snapshot, paths []string, progress func(done, total int64)) error {
	stored, err := w.j.saveContents(ctx, now, paths, progress)
	w.stored += stored
	if err != nil || !slices.ContainsFunc(paths, func(path string) bool { return now[path].hash != "" }) {
		return err
	}
	return w.j.storeStatCache(now)
}

// head returns the commit that is checked out in the project, or "".
func (j *Journal) head(read gitdir.Reader) string {
	own, common := workspace.GitFolders(j.root)
	return gitdir.Head(own, common, read)
}

// Observed is what changed while a command ran.
type Observed struct {
	// Items are the changes to list. Summary stands for the others.
	Items   []change.Item
	Summary []string
	// Uncovered describes the changes that undo cannot take back.
	Uncovered []string
	Warnings  []string
}

// Finish scans again and records the difference as part of the author's turn.
// It runs to its end also after an interrupt.
func (w *Watch) Finish(ctx context.Context) (Observed, error) {
	defer w.log.remove()
	defer w.root.Close()
	ctx = context.WithoutCancel(ctx)
	j := w.j
	var seen Observed
	for i, stamp := range triggerStamps(j.root) {
		if stamp != w.triggers[i] {
			seen.Warnings = append(seen.Warnings, "the command changed "+triggers[i]+", which can make programs run later")
		}
	}
	command := &Command{Script: w.Script, Head: &w.head}
	c := w.compare(ctx, command)
	err := j.locked(ctx, func() error {
		if len(c.items) > 0 {
			c.disown(j.othersSince(w.began))
		}
		ignored := c.ignoredTops()
		command.Summary = j.summarise(c.items, ignored, true)
		seen.Items = listed(c.items, ignored)
		seen.Summary = command.Summary
		seen.Uncovered = command.Uncovered
		err := j.record(w.Author, command, c.items, ignored)
		w.log.remove() // from here on, the entry names what it needs
		if len(c.items) > 0 || w.stored > 0 {
			j.pruneIfDue(w.stored)
		}
		return err
	})
	return seen, err
}

// compare takes the second snapshot, and finds what the command did.
func (w *Watch) compare(ctx context.Context, command *Command) *comparison {
	j := w.j
	var after snapshot
	if w.rootWasMoved() {
		command.Uncovered = []string{"all that it changed, as the project's folder was moved while it ran"}
		return &comparison{}
	}
	if w.unwatched == "" {
		var err error
		after, err = j.scan(ctx, func() snapshot { return w.before }, w.before)
		if err != nil {
			w.unwatched = whyUnwatched(err)
		}
	}
	headMoved := j.head(readSmall) != w.head
	if w.unwatched != "" {
		command.Uncovered = []string{"all that it changed, as " + w.unwatched}
		command.HeadMoved = headMoved
		command.lose(Unknown, "whatever `"+command.shortScript()+"` destroyed")
		return &comparison{}
	}
	// Without the new content, undo still works; it only cannot merge later edits.
	_ = w.save(ctx, after, j.budget(after).save, nil)
	c := j.compare(w.before, after, w.began, command)
	c.dropOpenDatabases()
	c.reduceGit()
	c.dropHollowFolders()
	command.HeadMoved = headMoved && !slices.ContainsFunc(c.items, isRef)
	slices.Sort(command.Uncovered)
	return c
}
