package app

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"tend/internal/config"
	"tend/internal/files/change"
	"tend/internal/store/artifact"
	"tend/internal/store/memory"
	"tend/internal/store/session"
	"tend/internal/tool/state"
)

// stateNeeds is what the agent-state tools get. Who is there is looked up at
// each use, as a front end and a model come after the tools.
func (p *Project) stateNeeds(root string, artifacts *artifact.Store) state.Needs {
	return state.Needs{
		Notes: p.Notes(), Artifacts: artifacts, Sessions: sessionStore(p.folders, root),
		HasPerson: func() bool { return p.front.Inquirer != nil },
		HasModel:  func() bool { return p.model != nil },
	}
}

// Notes returns the store of what the agent remembers.
func (p *Project) Notes() memory.Store {
	return memory.Store{Dir: filepath.Join(p.folders.State, "memory"), Root: p.Workspace.Root}
}

// DeleteNotes returns the notes that it deleted. It deletes nothing unless every name is right.
func (p *Project) DeleteNotes(scope memory.Scope, names []string) ([]memory.Note, error) {
	store := p.Notes()
	var notes []memory.Note
	for _, name := range names {
		note, err := store.Find(scope, name)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(notes, func(n memory.Note) bool { return n.Name == note.Name }) {
			notes = append(notes, note)
		}
	}
	for _, note := range notes {
		if err := store.Delete(note); err != nil {
			return nil, err
		}
	}
	return notes, nil
}

// Sessions returns the store of conversations.
func (p *Project) Sessions() *session.Store { return sessionStore(p.folders, p.Workspace.Root) }

// SessionsAt returns the conversations as seen from a folder, without opening it as a project.
func SessionsAt(ctx context.Context, root string) *session.Store {
	folders := config.FindFolders(os.Getenv)
	_ = newTracker(folders, func(string) {}).Follow(ctx, root, false) // opening the project reports a failure
	return sessionStore(folders, root)
}

func sessionStore(folders config.Folders, root string) *session.Store {
	return &session.Store{Dir: filepath.Join(folders.State, "sessions"), Project: root}
}

// MessagesFile keeps what the person typed in this project.
func (p *Project) MessagesFile() string {
	return filepath.Join(p.folders.State, "messages", change.Key(p.Workspace.Root)+".jsonl")
}

// ShareFolder holds the sockets of shared conversations.
func ShareFolder() string { return filepath.Join(config.FindFolders(os.Getenv).State, "share") }
