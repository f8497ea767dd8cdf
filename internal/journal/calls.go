package journal

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"tend/internal/files/workspace"
	"tend/internal/process/watch"
)

// calls is the [watch.Handler] of a command. A person is asked without the
// watch's lock, so that an open question keeps nothing else waiting.
type calls struct{ *Watch }

var (
	errOwnFolder = errors.New("it is one of tend's own folders")
	errEnded     = errors.New("tend is exiting")
)

// Change implements [watch.Handler].
func (w calls) Change(c watch.Change) error {
	if err := w.holdPush(c); err != nil {
		return err
	}
	w.recordOverlapping(c)
	request, err := w.save(c, false)
	if loss, ok := errors.AsType[unsavable](err); ok {
		if err := request.AcceptLoss(loss.what); err != nil {
			return err
		}
		_, err = w.save(c, true)
	}
	return err
}

// holdPush takes a push to a repository on this disk for one to a server, as undo leaves both.
func (w calls) holdPush(c watch.Change) error {
	repository := bareRepositoryOf(c.To)
	if repository == "" {
		return nil
	}
	w.mu.Lock()
	hold := w.request.Hold
	head := filepath.Join(repository, "HEAD")
	was, isTouched := w.touched.first[head]
	stays := w.touched.coverage.covers(head) && (!isTouched || was != nil)
	w.mu.Unlock()
	if hold == nil || !stays {
		return nil
	}
	return hold(watch.Reach{Kind: watch.Service, Target: func() string { return "the repository " + w.j.Name(repository) }})
}

func (w calls) save(c watch.Change, acceptLoss bool) (WatchRequest, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.ended {
		return w.request, errEnded
	}
	if path := w.j.ownPathIn(c); path != "" {
		if w.request.Refused != nil {
			w.request.Refused(path)
		}
		return w.request, errOwnFolder
	}
	w.touched.acceptsLoss = w.touched.acceptsLoss || acceptLoss
	err := w.touched.before(c)
	w.lastCall = time.Now()
	return w.request, err
}

// ownPathIn returns the path by which a call would change tend's own folders, or "".
func (j *Journal) ownPathIn(c watch.Change) string {
	moves := c.Kind == watch.Rename || c.Kind == watch.Exchange
	for _, path := range []string{c.Path, c.To} {
		reaches := func(own string) bool { return workspace.Within(own, path) || moves && workspace.Within(path, own) }
		// A project may lie in one of them.
		inProject := workspace.Within(j.root, path) && workspace.WithinAny(j.ownFolders(), j.root) && !workspace.Within(j.Store, path)
		// `mkdir -p` tries to make each folder on its way.
		if path != "" && slices.ContainsFunc(j.ownFolders(), reaches) && !inProject && (c.Kind != watch.Create || !exists(path)) {
			return path
		}
	}
	return ""
}

// Reach implements [watch.Handler]. What a service does for a command passes no
// filter, so the project is scanned from the first call to one.
func (w calls) Reach(reach watch.Reach) error {
	w.mu.Lock()
	request := w.request
	w.mu.Unlock()
	if request.Hold != nil {
		if err := request.Hold(reach); err != nil {
			return err
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.usesService = w.usesService || reach.Kind == watch.Service || reach.Kind == watch.Unseen
	w.scanForServices()
	return nil
}

// scanForServices starts a scan for this call, if one is needed. A connection
// outlasts a call, but a scan sees everybody's changes, so none is kept up between calls.
func (w *Watch) scanForServices() {
	if !w.usesService || w.scanned != nil || !w.inCall || w.ended {
		return
	}
	if _, err := w.takeScan(context.Background()); err != nil {
		w.scanned.failure = err.Error()
	}
}
