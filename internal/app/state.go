package cli

import (
	"path/filepath"

	"tend/internal/store/artifact"
	"tend/internal/store/memory"
	"tend/internal/tool/state"
)

// stateNeeds is what the agent-state tools get. Who is there is looked up at
// each use, as a front end and a model come after the tools.
func (p *project) stateNeeds(root string, artifacts *artifact.Store) state.Needs {
	return state.Needs{
		Notes: p.notes(root), Artifacts: artifacts, Sessions: sessionStore(p.folders, root),
		HasPerson: func() bool { return p.Inquirer != nil },
		HasModel:  func() bool { return p.Delegate != nil },
	}
}

func (p *project) notes(root string) memory.Store {
	return memory.Store{Dir: filepath.Join(p.folders.State, "memory"), Root: root}
}
