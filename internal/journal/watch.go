package journal

import (
	"context"
	"os"
	"sync"
	"time"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/base/volume"
	"tend/internal/files/workspace"
	"tend/internal/format/gitdir"
	"tend/internal/process/watch"
)

// WatchRequest describes a command that is about to run, or to be given input.
type WatchRequest struct {
	Author
	Script string
	// TurnBegan tells the files that the turn made from older ones.
	TurnBegan time.Time
	// Scan compares the project before and after, even where commands can be watched.
	Scan bool
	// Cover is not nil for a command that is known to destroy. A scan then keeps
	// large files too, and all that lies in these paths of the project.
	Cover []string
	// JustForeseen says that nothing, such as a question, has come between Foresee and now.
	JustForeseen bool
	// Outward asks for all that the command reaches to be put to Hold.
	Outward bool
	// Hold is called while the command waits, and returns nil if it may go on. It may be nil.
	Hold func(watch.Reach) error
	// AcceptLoss is told what the store cannot keep, and returns nil if a person lets the command go on.
	AcceptLoss func(what string) error
	// Refused is told of a call that was failed, as it would have changed tend's own folders. It may be nil.
	Refused func(path string)
	// Progress is told how many of the bytes to save are done. It may be nil.
	Progress func(done, total int64)
}

// Watch follows one command with all that it starts, by its system calls or
// between two scans. It holds no lock that keeps other changes out.
type Watch struct {
	// Tree is what the command must be started under. It is nil for one that is scanned.
	Tree *watch.Tree

	j      *Journal
	log    *commandLog
	holder *holder
	// root is the project's folder, wherever it goes. It is nil for a command that is scanned.
	root *os.File

	// mu keeps the command's calls waiting while its changes are recorded.
	mu      sync.Mutex
	request WatchRequest
	// inCall is set while a call waits for the command, and ended once nothing more is recorded.
	inCall, ended bool
	// usesService is set once changes may be made for the command that pass no filter.
	usesService bool
	// earlier is what has been recorded during the present call.
	earlier Observed
	// touched and scanned hold what was there when the changes were last recorded. Either may be nil.
	touched  *touched
	scanned  *scanned
	began    time.Time
	lastCall time.Time
	head     string
	triggers [len(triggers)]string
}

// WhyScanned says why commands are scanned and not watched here, or returns "".
func (j *Journal) WhyScanned() string {
	if j.Watcher == nil {
		return "undo.watch is off in the settings"
	}
	return watch.Unsupported()
}

// Watch prepares for a command. An error means that it must not run.
func (j *Journal) Watch(ctx context.Context, request WatchRequest) (*Watch, error) {
	j.RecordJobs()
	id := NewID()
	w := &Watch{j: j, request: request, inCall: true, holder: j.newHolder(id)}
	w.begin()
	watched := !request.Scan && j.WhyScanned() == ""
	err := j.locked(ctx, func() (err error) {
		w.log, err = j.openCommandLog(id, w.header(watched))
		return err
	})
	if watched && (err == nil || volume.IsFull(err)) {
		w.touched = &touched{Journal: j, coverage: j.newCoverage(), holder: w.holder, log: w.log, turnBegan: request.TurnBegan}
		w.touched.reset()
		w.root, _ = os.Open(j.root)
		w.Tree = j.Watcher.NewTree(calls{w}, request.Outward)
		j.watches.Store(w, nil)
		return w, nil
	}
	var unsaved string
	if err == nil {
		unsaved, err = w.takeScan(ctx)
	}
	if volume.IsFull(err) {
		unsaved, err = "the project", nil
		w.scanned = &scanned{failure: "the undo store's disk was full"}
	}
	if err != nil {
		err = fault.New(fault.From(err).Code, "the command was not run, as the project could not be saved for undo first: %v", fault.From(err))
	} else if unsaved != "" {
		err = request.AcceptLoss("the undo store has no room to keep " + unsaved)
	}
	if err != nil {
		w.end()
		return nil, err
	}
	return w, nil
}

// begin notes the start of the changes that go into the next entry.
func (w *Watch) begin() {
	w.began = time.Now()
	w.head = w.j.head(readSmall)
	w.triggers = triggerStamps(w.j.root)
}

func (w *Watch) header(watched bool) commandHeader {
	return commandHeader{
		Version: formatVersion, Author: w.request.Author, Script: text.Clip(w.request.Script, maxScript),
		Watched: watched, Job: !w.inCall, Began: w.began, Head: w.head,
	}
}

func (w *Watch) end() {
	w.ended = true
	w.holder.reset()
	w.log.remove()
	_ = w.root.Close()
	if w.Tree != nil {
		w.j.jobs.Delete(w.Tree)
		w.j.watches.Delete(w)
	}
}

// head returns the commit that is checked out in the project, or "".
func (j *Journal) head(read gitdir.Reader) string {
	own, common := workspace.GitFolders(j.root)
	return gitdir.Head(own, common, read)
}

// Finish records the changes so far as part of the author's turn. It runs to its
// end also after an interrupt. What the command left running stays watched.
func (w *Watch) Finish(ctx context.Context) (Observed, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.Tree == nil || !w.Tree.Running() {
		defer w.end()
		seen, err := w.record(context.WithoutCancel(ctx), ending)
		return w.earlier.then(seen), err
	}
	seen, err := w.record(context.WithoutCancel(ctx), everything)
	seen = w.earlier.then(seen)
	w.earlier = Observed{}
	w.inCall = false
	w.log.restart(w.header(true), w.touched)
	if _, known := w.j.jobs.Swap(w.Tree, w); !known {
		go func() {
			<-w.Tree.Done()
			w.recordJob(ending)
		}()
	}
	return seen, err
}

// Resume gives a job's further changes to the call that gives it input. It returns nil if the job is not watched.
func (j *Journal) Resume(tree *watch.Tree, request WatchRequest) *Watch {
	found, ok := j.jobs.Load(tree)
	if !ok {
		return nil
	}
	j.RecordJobs()
	w := found.(*Watch)
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.ended {
		return nil
	}
	w.request = request
	w.inCall = true
	w.touched.acceptsLoss = false
	w.log.restart(w.header(true), w.touched)
	w.scanForServices()
	return w
}

// RecordJobs records what running jobs have changed, so that it has its place in the history.
func (j *Journal) RecordJobs() { j.eachJob(func(w *Watch) { w.recordJob(closedFiles) }) }

func (j *Journal) eachJob(do func(*Watch)) {
	j.jobs.Range(func(_, w any) bool {
		do(w.(*Watch))
		return true
	})
}

func (w *Watch) recordJob(how extent) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.ended || w.inCall {
		return
	}
	if how == ending {
		defer w.end()
	}
	w.recordUnasked(how)
}
