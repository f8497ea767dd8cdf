package app

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/base/volume"
	"tend/internal/config"
	"tend/internal/files/workspace"
	"tend/internal/journal"
	"tend/internal/store/relocate"
)

// newTracker lists all that follows a project whose folder is moved. Trust does not.
func newTracker(folders config.Folders, notify func(string)) relocate.Tracker {
	inState := func(name string) string { return filepath.Join(folders.State, name) }
	return relocate.Tracker{
		Dir: inState("projects"), Notify: notify,
		Stores: map[string]relocate.Store{
			"journal":   journal.Mover{Options: journal.Options{Store: inState("journal"), Notify: notify}},
			"sessions":  relocate.Folders{Dir: inState("sessions"), Arriving: func(root string) error { return sessionStore(folders, root).Adopt() }},
			"memory":    relocate.Folders{Dir: inState("memory")},
			"browser":   relocate.Folders{Dir: inState("browser")},
			"messages":  relocate.Logs{Dir: inState("messages")},
			"rules":     relocate.Folders{Dir: savedRulesFolder(folders)},
			"artifacts": relocate.Folders{Dir: filepath.Join(folders.Cache, "artifacts")},
		},
	}
}

func (p *Project) tracker() relocate.Tracker { return newTracker(p.folders, p.Notify) }

// follow brings to root what was stored for its folder elsewhere. What fails stays in the store for the next start.
func (p *Project) follow(ctx context.Context, root string) {
	if err := p.tracker().Follow(ctx, root, !p.DryRun); err != nil {
		p.Notify("What tend keeps for this project could not follow its folder, and waits for the next start: " + err.Error())
	}
}

// noteFolder records what became of the project's folder while tend worked in it.
func (p *Project) noteFolder(ctx context.Context) {
	ctx = context.WithoutCancel(ctx)
	tracker := newTracker(p.folders, func(string) {})
	// The next start makes up for a failure.
	root := p.Workspace.Root
	if volume.IsFolder(root) {
		_ = tracker.Follow(ctx, root, false)
		return
	}
	// A process stays in its folder when that is moved.
	if here, err := os.Getwd(); err == nil {
		_ = tracker.Follow(ctx, workspace.Physical(here), false)
	}
	_ = tracker.NoteVanished(ctx, root)
}

// FindTurn returns a turn of any project, after following that project if it was renamed.
func (p *Project) FindTurn(ctx context.Context, prefix string) (*journal.Turn, error) {
	turn, err := journal.Find(p.journalOptions(), prefix)
	if err != nil {
		return nil, err
	}
	if err := p.tracker().FollowNearby(ctx, turn.Journal.Root()); err != nil {
		return nil, err
	}
	return journal.Find(p.journalOptions(), turn.ID)
}

// checkFolder refuses to reverse a turn whose project is gone, unless the turn itself deleted it.
func (p *Project) checkFolder(turn *journal.Turn) error {
	root := turn.Journal.Root()
	if volume.IsFolder(root) || turn.MayHaveDeletedRoot() && p.tracker().Vanished(root) {
		return nil
	}
	return fault.New(fault.NotFound, "nothing was changed, as the project of turn %s is gone from %s. If it was moved, run tend in it, and its history follows. If its drive is not connected, connect it. If it was deleted, make that folder again first.", turn.ID, root)
}

// allJournals returns the history of every project, after following those that were renamed.
func (p *Project) allJournals(ctx context.Context) ([]*journal.Journal, error) {
	journals, err := journal.Projects(p.journalOptions())
	if err != nil {
		return nil, err
	}
	if err := p.tracker().FollowNearby(ctx, rootsWithTurns(journals)...); err != nil {
		p.Notify("A project's history could not follow its folder: " + err.Error())
	}
	journals, err = journal.Projects(p.journalOptions())
	if gone := slices.DeleteFunc(rootsWithTurns(journals), volume.IsFolder); len(gone) > 0 {
		p.Notify(fmt.Sprintf("Gone or moved: %s. Run tend in a moved project, and its history follows.", text.SomeOf(gone, 3)))
	}
	return journals, err
}

func rootsWithTurns(journals []*journal.Journal) []string {
	var roots []string
	for _, j := range journals {
		if turns, _ := j.Turns(); len(turns) > 0 {
			roots = append(roots, j.Root())
		}
	}
	return roots
}
