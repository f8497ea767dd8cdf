package journal

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"tend/internal/change"
	"tend/internal/fault"
	"tend/internal/text"
	"tend/internal/workspace"
)

// watchState is what one command's scans leave for the next.
type watchState struct {
	mu  sync.Mutex
	own []string
	// known is the latest survey, foreseen when it was taken if no command has used it yet.
	known    survey
	foreseen time.Time
	tooMany  bool
}

// surveyNow scans the project. reuse accepts a survey that Foresee has only just taken.
func (j *Journal) surveyNow(ctx context.Context, reuse bool) (survey, error) {
	const fresh = 100 * time.Millisecond
	w := &j.watching
	w.mu.Lock()
	defer w.mu.Unlock()
	isFresh := time.Since(w.foreseen) < fresh
	if w.foreseen = (time.Time{}); w.tooMany {
		return nil, errTooMany
	} else if reuse && isFresh {
		return w.known, nil
	}
	if w.own == nil {
		for _, folder := range append(slices.Clone(j.Own), j.Store) {
			w.own = append(w.own, workspace.Physical(folder))
		}
	}
	// Another process may have pruned since, so only the survey on disk vouches for blobs.
	now, err := j.scan(ctx, j.loadSurvey)
	w.known, w.tooMany = now, errors.Is(err, errTooMany)
	return now, err
}

// Foresee returns warnings about what undo would not cover of a command that ran now.
func (j *Journal) Foresee(ctx context.Context) []string {
	now, err := j.surveyNow(ctx, false)
	if err != nil {
		return []string{"undo will not cover this command: " + whyUnwatched(err)}
	}
	_, past := j.budget(now)
	j.watching.mu.Lock()
	defer j.watching.mu.Unlock()
	if j.watching.foreseen = time.Now(); len(past) == 0 {
		return nil
	}
	var size int64
	for _, name := range past {
		size += now[name].size
	}
	return []string{fmt.Sprintf("undo will not cover the content of %s (%s), past its size budget: %s", text.Count(len(past), "file"), text.Size(size), text.SomeOf(past, 3))}
}

func whyUnwatched(err error) string {
	if errors.Is(err, errTooMany) {
		return fmt.Sprintf("the project has more than %d files and folders that are not ignored", maxSurveyed)
	}
	return err.Error()
}

// Watch is a command that is running between two scans of the project. It holds
// no lock that keeps other changes out.
type Watch struct {
	j        *Journal
	lock     *flock.Flock
	before   survey
	began    time.Time
	head     string
	triggers [len(triggers)]string
	stored   int64
	// unwatched says why the project was not scanned.
	unwatched string
}

// Watch saves whatever the store lacks of the project, ahead of a command.
// justForeseen says that nothing, such as a question, has come between Foresee and now.
func (j *Journal) Watch(ctx context.Context, justForeseen bool, progress func(done, total int64)) (*Watch, error) {
	w := &Watch{j: j, began: time.Now(), lock: flock.New(j.path(commandsFile)), head: findRepository(j.root).head(), triggers: triggerStamps(j.root)}
	if err := j.locked(ctx, w.lock.RLock); err != nil {
		return nil, err
	}
	var err error
	if w.before, err = j.surveyNow(ctx, justForeseen); errors.Is(err, errTooMany) {
		w.unwatched = whyUnwatched(err)
		return w, nil
	}
	if err == nil {
		err = w.save(ctx, w.before, progress)
	}
	if err != nil {
		_ = w.lock.Close()
		return nil, fault.New(fault.From(err).Code, "the command was not run, as the project could not be saved for undo first: %v", fault.From(err))
	}
	return w, nil
}

func (w *Watch) save(ctx context.Context, now survey, progress func(done, total int64)) error {
	names, _ := w.j.budget(now)
	stored, err := w.j.snapshot(ctx, now, names, progress)
	w.stored += stored
	if err != nil || !slices.ContainsFunc(names, func(name string) bool { return now[name].hash != "" }) {
		return err
	}
	return w.j.storeSurvey(now)
}

// Observed is what changed while a command ran.
type Observed struct {
	Items []change.Item
	// Uncovered describes the changes that undo cannot take back.
	Uncovered []string
	Warnings  []string
}

// Finish scans again and records the difference as part of the author's turn.
// It runs to its end also after an interrupt.
func (w *Watch) Finish(ctx context.Context, author Author, script string) (Observed, error) {
	defer w.lock.Close()
	ctx, j := context.WithoutCancel(ctx), w.j
	var seen Observed
	for i, stamp := range triggerStamps(j.root) {
		if stamp != w.triggers[i] {
			seen.Warnings = append(seen.Warnings, "the command changed "+triggers[i]+", which can make programs run later")
		}
	}
	if w.unwatched == "" {
		if after, err := j.scan(ctx, func() survey { return w.before }); err != nil {
			w.unwatched = whyUnwatched(err)
		} else {
			// Without the new content, undo still works; it only cannot merge later edits.
			_ = w.save(ctx, after, nil)
			seen.Items, seen.Uncovered = j.compare(w.before, after, w.began)
		}
	}
	if w.unwatched != "" {
		seen.Uncovered = []string{"all that it changed, as " + w.unwatched}
	}
	command := &Command{Script: script, Head: &w.head, Uncovered: seen.Uncovered, HeadMoved: findRepository(j.root).head() != w.head}
	worthRecording := len(seen.Items)+len(seen.Uncovered) > 0 || command.HeadMoved
	if !worthRecording && w.stored == 0 {
		return seen, nil
	}
	return seen, j.locked(ctx, func() (err error) {
		if worthRecording {
			err = j.record(author, command, seen.Items)
		}
		_ = w.lock.Close() // from here on, the entry names what it needs
		j.pruneIfDue(w.stored)
		return err
	})
}

// NoteUnwatched records a command, such as a background job, that undo does not cover.
func (j *Journal) NoteUnwatched(ctx context.Context, author Author, script string) error {
	return j.locked(ctx, func() error {
		return j.record(author, &Command{Script: script, Uncovered: []string{"all that it changed, as it ran in the background"}}, nil)
	})
}

// NoteAction records something done outside the project, which undo does not cover.
func (j *Journal) NoteAction(ctx context.Context, author Author, summary string) error {
	return j.locked(ctx, func() error {
		return j.record(author, &Command{Script: summary, Uncovered: []string{"what it did outside the project"}}, nil)
	})
}

// record writes the entry of a command. The lock is held.
func (j *Journal) record(author Author, command *Command, items []change.Item) error {
	const maxScript, maxUncovered = 1000, 100
	command.Script = text.Clip(command.Script, maxScript)
	if more := len(command.Uncovered) - maxUncovered; more > 0 {
		command.Uncovered = append(slices.Clone(command.Uncovered[:maxUncovered]), fmt.Sprintf("%d more", more))
	}
	entry := &Entry{Version: formatVersion, Author: author, Action: Note, Time: time.Now(), Command: command, Steps: []step{}}
	for _, item := range items {
		entry.Action, entry.Steps = Do, append(entry.Steps, step{Item: item})
	}
	name, err := j.nextName(author.Turn, entry.Action)
	if err != nil {
		return err
	}
	return j.publish(j.path(entriesDir, name.String()), entry.encode())
}
